#pragma once

#include <spdlog/logger.h>

#include <memory>
#include <string>

namespace kernlathe {

/// Kernlathe's own logger. It writes nowhere until a sink is added, so a program that links the library stays quiet.
spdlog::logger& log();

void addLogSink(const spdlog::sink_ptr& sink);
void removeLogSink(const spdlog::sink_ptr& sink);

/// Adds a log file that rotates at 1 MiB and keeps three older ones. Throws an Error if it cannot be written.
void logToFile(const std::string& path);

} // namespace kernlathe
