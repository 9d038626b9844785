#pragma once

#include "core/model/Plan.h"
#include "core/runner/Control.h"

namespace kernlathe {

/// Oclgrind, whether or not the loader knows it. Throws an Error that says how to get it.
Device findSimulator(const Control& control);

/// What to look for beside invalid accesses and divergent barriers, and where.
struct Scrutiny {
    bool races = true;
    bool uninitialised = true;
    bool endsOnly = false; ///< Of each launch, only the first and the last work-group run.
};

struct Simulated {
    Report report;
    std::string log; ///< Oclgrind's reports, between LaunchMarks. They are there even if the run failed.
};

/// Runs the plan in a worker of its own, on a simulator that has at least the limits of `like`.
Simulated simulate(Plan plan, const Device& simulator, const Device& like, const Scrutiny& scrutiny,
                   const Control& control);

/// After so many, Oclgrind makes no more.
constexpr uint64_t mostSimulatorReports = 20'000;

} // namespace kernlathe
