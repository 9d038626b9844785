#pragma once

#include "core/tasks/Task.h"
#include "core/tasks/export/HostText.h"

namespace kernlathe {

struct ExportRequest {
    Project project;
    Device device;
    HostLanguage language = HostLanguage::Cpp;
    std::string folder;
    bool overwrites = false; ///< Otherwise a file that is in the way is an error, and nothing is written.
};

struct ExportResult {
    Report report;                  ///< Its workarounds are those that the program carries.
    std::vector<std::string> files; ///< Within the folder.
};

/// Writes a host program that does what a run on that device would, and needs nothing of Kernlathe's. The project is
/// not run, so one that crashes the driver can be exported too.
ExportResult runTask(const ExportRequest& request, const TaskContext& context);
Json toJson(const ExportResult& result);

} // namespace kernlathe
