#pragma once

#include "core/tasks/check/SimulatorLog.h"

namespace kernlathe {

/// When a kernel stores a whole struct, Oclgrind mistakes the fourth lane of a float3, the padding within an array and
/// the rest of a union for uninitialised values. It does keep track of each byte, so a further kernel that reads every
/// field of the data tells which of those reports are true.
class StructAudit {
public:
    /// Adds those launches to the end of the plan.
    explicit StructAudit(Plan& plan);

    /// Removes the audit's own reports from the faults, and the false ones. Returns those that it cannot decide, which
    /// are removed too.
    std::vector<Fault> removeFalseReports(std::vector<Fault>& faults) const;

private:
    struct Audited {
        std::string data;
        std::string sink; ///< The data that the audit copies the fields to, one element for each.
        std::vector<std::string> fields;
        std::set<std::string> writers; ///< Kernels.
    };

    std::vector<Audited> m_audited;
};

} // namespace kernlathe
