#pragma once

#include <string_view>

namespace kernlathe {

/// Starts the program's rotating log file. Where that cannot be written, the log says so to its other sinks.
void startLogFile(std::string_view program);

} // namespace kernlathe
