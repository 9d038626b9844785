#pragma once

#include "core/model/Choice.h"
#include "core/model/Device.h"
#include "core/project/plan/Expectation.h"
#include "core/project/plan/Scope.h"

namespace kernlathe {

/// Which data is brought back from the device, beside what has an expectation.
struct Wanted {
    std::set<std::string> names;
    bool allWritten = false;
    bool allOutputs = false; ///< See Usage::isOutput.
};

/// A Plan, with what to make of its results.
struct Job {
    Plan plan;
    std::shared_ptr<const Program> program; ///< Without it, no workaround changes the plan's code.
    Switches switches;
    std::vector<Expectation> expectations;
    std::map<std::string, Array> outputs; ///< Their memory holds the results once the plan has run.
    Diagnostics warnings;
    Choice tuned;
    std::map<size_t, size_t> carries; ///< By the index of data in the plan: the data whose contents it takes over.
};

/// Resolves the project for that device. All that can be wrong with its sizes is found before contents are made.
/// `checkFit` then takes the place of checkPlan(), if it is given.
Job planProject(const Project& project, const Device& device, const Wanted& wanted, Scope& scope, DataCache& cache,
                const std::function<void(const Job&)>& checkFit = {});

/// What `abs`, `rel` and `ulp` of that table say.
Tolerance toleranceOf(const Value& table, const Names& names);

/// The pin that the table of some data asks for; 0 for all of the data. Throws an Error if it exceeds the data.
Bytes pinOf(const Value& table, const Shape& shape, const Names& names);

} // namespace kernlathe
