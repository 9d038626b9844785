#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

struct DoctorRequest {
    Device device;
    bool forgets = false; ///< Also drops what was learnt from failed runs.
};

struct DoctorResult {
    struct Need {
        Workaround workaround;
        Decision decision;
    };

    Report report;
    Diagnosis diagnosis;
    std::vector<Need> needed;
    std::vector<Need> inReserve; ///< Rules switch these on, but they only act on sizes that few runs reach.
};

/// Runs all probes that are safe for the device, and says which workarounds its driver needs.
DoctorResult runTask(const DoctorRequest& request, const TaskContext& context);
Json toJson(const DoctorResult& result);

} // namespace kernlathe
