#pragma once

#include <cstdint>

/// Past these, input is refused. docs/limits.md lists them for users.
namespace kernlathe::limits {

constexpr uint64_t KiB = 1024;
constexpr uint64_t MiB = 1024 * KiB;
constexpr uint64_t GiB = 1024 * MiB;

constexpr uint64_t sourceBytes = 32 * MiB; ///< With its includes.
constexpr uint64_t projectBytes = 8 * MiB;
constexpr uint64_t dataBytes = 256 * GiB;
constexpr uint64_t elementBytes = 16 * MiB;
constexpr uint64_t imageSide = 1'000'000;
constexpr uint64_t imagePixels = uint64_t{1} << 30;
constexpr uint64_t printedBytes = 16 * MiB;
constexpr uint64_t messageBytes = 256 * MiB;
constexpr uint64_t hostMessageBytes = 64 * MiB; ///< From another machine.
constexpr uint64_t workItems = uint64_t{1} << 48;
constexpr uint64_t tuningCombinations = 1'000'000'000;
constexpr uint64_t repetitions = 1'000'000; ///< Of a benchmark.
constexpr uint64_t programs = 256;
constexpr int includeDepth = 64;
constexpr int includes = 20'000; ///< A file without a guard counts each time that it is included.
constexpr int projectDepth = 128;
constexpr int expressionDepth = 200;
constexpr int expressionTerms = 10'000;
constexpr int dependencyDepth = 64; ///< Parameters and data that are defined by each other.
constexpr int structDepth = 64;
constexpr int structFields = 65'536; ///< With those of nested structs.

constexpr uint64_t captureEventBytes = GiB; ///< For the list of one process, at about 50 bytes a launch.
constexpr uint64_t listedLaunches = 100'000;
constexpr uint64_t listedCommands = 10'000; ///< On the timeline of a capture.

constexpr uint64_t savedFrames = 100'000;

} // namespace kernlathe::limits
