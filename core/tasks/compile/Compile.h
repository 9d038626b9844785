#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

struct CompileRequest {
    Project project;
    Device device; ///< Gives the address width, the macros and the extensions. Its driver is not asked.
    Code::Form form = Code::Form::Spir;
    std::string path; ///< The file to write.
};

struct CompileResult {
    Report report;
    Binary binary;
};

/// Compiles the project's sources to SPIR or SPIR-V.
CompileResult runTask(const CompileRequest& request, const TaskContext& context);
Json toJson(const CompileResult& result);

} // namespace kernlathe
