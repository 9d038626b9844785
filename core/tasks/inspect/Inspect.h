#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

struct InspectRequest {
    Project project;
    std::optional<Device> device; ///< Without one, Clang alone reads the program, as a typical device would.
};

struct InspectResult {
    Report report;
    std::vector<Kernel> kernels;
    std::vector<Type> records; ///< The program's structs and unions, each once, named without its keyword.
};

/// Reads the project's kernels, types and mistakes. Nothing is launched but probes.
InspectResult runTask(const InspectRequest& request, const TaskContext& context);
Json toJson(const InspectResult& result);

/// "none", "read", "write" or "read-write".
std::string_view accessName(Access access);

} // namespace kernlathe
