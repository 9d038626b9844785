#pragma once

#include "core/project/plan/Planner.h"

namespace kernlathe {

/// What of a winner differs from `start`, and can stand in the project. A local size cannot if its kernel's launches
/// have ranges that it may not divide, as those of a split step do. `job` is the winner's.
Choice writablePart(const Choice& winner, const Choice& start, const Project& project, const Job& job);

/// Gives the project those values and local sizes. The `tune` lists stay.
void applyWinner(Project& project, const Choice& writable);

/// The same in the project's file, as it is now. All its other text stays.
void writeWinner(const std::string& path, const Choice& writable);

/// "-DTILE=16 -DSTEP=2", quoted for a shell.
std::string flagsOf(const std::vector<Define>& defines);

} // namespace kernlathe
