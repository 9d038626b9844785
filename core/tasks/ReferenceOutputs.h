#pragma once

#include "core/project/plan/Planner.h"

namespace kernlathe {

/// Integers must be equal, and reals within 1e-5 of their value.
Tolerance usualToleranceOf(const Type& element);

/// Expects the results of a job that has run to come again. Those with an expectation of their own are left to it.
std::vector<Expectation> expectationsFrom(const Job& job, const std::optional<Tolerance>& tolerance);

/// Holds the variants of a project to the outputs of one that is trusted.
class ReferenceOutputs {
public:
    bool hasReference() const { return m_hasReference; }

    void trust(const Job& job, const std::optional<Tolerance>& tolerance)
    {
        m_references = expectationsFrom(job, tolerance);
        m_hasReference = true;
    }

    /// The job with expectations for those results. Data that it promises to overwrite starts as rubbish, so that
    /// what the last run left there cannot pass for its own. Throws a Mismatch if a result has another shape.
    Job onTrial(Job job);

private:
    bool m_hasReference = false;
    std::vector<Expectation> m_references;
    std::map<std::string, MemoryPtr> m_rubbish;
};

} // namespace kernlathe
