#pragma once

#include "core/tasks/capture/CapturedLaunch.h"

// The folders that Intel's Intercept Layer for OpenCL writes with CaptureReplay.

namespace kernlathe {

/// The path itself, or the captures at most three folders below it. Throws an Error if there is none.
std::vector<std::string> findInterceptCaptures(const std::string& path);

/// Throws an Error that names the file at fault. The launch has its index and its kernel's name by then.
void readInterceptCapture(const std::string& folder, CapturedLaunch& captured);

} // namespace kernlathe
