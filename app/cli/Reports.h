#pragma once

#include "app/cli/Console.h"
#include "core/tasks/capture/Capture.h"

namespace kernlathe::cli {

/// Shows what the kernels printed, the diagnostics, the workarounds and the tuned choice.
void showRemarks(const Report& report, Console& console);
void showWorkarounds(const Report& report, Console& console);
void showMetExpectations(const std::vector<std::string>& names, Console& console);

/// The report's diagnostics without the first `shown`, for a command that shows them as they come.
Diagnostics diagnosticsAfter(size_t shown, const Report& report);

/// The projects that were written, and the launches that were skipped.
void sayProjects(const CapturedProjects& projects, Console& console);

} // namespace kernlathe::cli
