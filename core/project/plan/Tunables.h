#pragma once

#include "core/project/plan/Planner.h"

namespace kernlathe {

/// A parameter that has a `tune` list.
struct Tunable {
    std::string name;
    Number value; ///< As the project has it.
    std::vector<Number> candidates;
};

/// What a project lets the tuner do.
struct TuningTerms {
    enum class Goal : uint8_t { Kernel, Total };

    std::vector<Tunable> tunables;
    Goal goal = Goal::Kernel;
    std::optional<Tolerance> tolerance; ///< For outputs that have no expectation.
    /// Holds all that a winner was verified with and may depend on: the program's text, the shapes of the data, the
    /// steps, and these terms. Contents and other parameters are not in it.
    std::string identity;
    /// Those of `require` that can be tested without planning. The variables are the tunables, by their index.
    std::vector<Formula> rules;
};

/// For a choice that `require` rules out.
class BrokenRule : public Error {
public:
    explicit BrokenRule(const std::string& rule) : Error(Status::BadInput, "it breaks the rule " + rule + ".") {}
};

/// The first gives only the goal and the tolerance. Both throw an Error if the project has a mistake.
TuningTerms tuningTableOf(const Project& project, Scope& scope);
TuningTerms tuningTermsOf(const Project& project, Scope& scope);

/// See TuningTerms::rules. A rule is left out if it names the size of data or of a type, which a choice may change.
std::vector<Formula> rulesOver(const std::vector<Tunable>& tunables, const Project& project, Scope& scope);

/// The project with the choice's parameters.
Project withChoice(Project project, const Choice& choice);

/// The job, which was planned with the choice's parameters, with its local sizes and rewrites too.
Job withChoice(Job job, const Choice& choice);

/// The first rule of `[tune] require` that is not met; empty if all are.
std::string brokenRule(const Project& project, Scope& scope);

/// One for each such rule, for a run whose parameters were not chosen by the tuner.
Diagnostics warningsOfBrokenRules(const Project& project, Scope& scope);

} // namespace kernlathe
