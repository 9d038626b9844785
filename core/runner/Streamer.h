#pragma once

#include "core/runner/RewrittenPlan.h"

namespace kernlathe {

/// Has a plan of one launch done in pieces, where the analysis proves that they give the same result.
class Streamer {
public:
    explicit Streamer(Frontend& frontend) : m_frontend(frontend) {}

    /// The rewritten plan with a StreamPlan, unless it is to run whole. If that is not as the step asks, it gets a
    /// note. Call it for each job that is executed, since it follows what is on the device.
    std::optional<Plan> stream(const Job& job, RewrittenPlan& rewritten, const Device& device,
                               const RunOptions& runOptions);

    /// Throws an Error unless the job suits the device, whole or streamed.
    void checkFit(const Job& job, const Device& device, const RunOptions& runOptions);

private:
    Frontend& m_frontend;
    Device m_device;
    std::map<std::string, uint64_t> m_uploaded; ///< The revisions of the last plan's inputs, by the data's name.
};

} // namespace kernlathe
