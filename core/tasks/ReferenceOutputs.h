#pragma once

#include "core/project/plan/Planner.h"

namespace kernlathe {

/// Integers must be equal, and floats within 1e-5 of their value.
Tolerance usualToleranceOf(const Type& element);

/// Turns the results of a job that has run into expectations for later runs. Results that have one already are skipped.
std::vector<Expectation> expectationsFrom(const Job& job, const std::optional<Tolerance>& tolerance);

/// The outputs of a trusted variant of a project, which all other variants must reproduce.
class ReferenceOutputs {
public:
    explicit ReferenceOutputs(Allocator allocate) : m_allocate(std::move(allocate)) {}

    bool hasReference() const { return m_hasReference; }

    void trust(const Job& job, const std::optional<Tolerance>& tolerance)
    {
        m_references = expectationsFrom(job, tolerance);
        m_hasReference = true;
    }

    /// The job with expectations for those results. Data that it promises to overwrite starts with a pattern, so that
    /// what the last run left there cannot be mistaken for a result. Throws a Mismatch if a result has another shape.
    Job checkedJob(Job job);

private:
    Allocator m_allocate;
    bool m_hasReference = false;
    std::vector<Expectation> m_references;
    std::map<std::string, MemoryPtr> m_patterns;
};

} // namespace kernlathe
