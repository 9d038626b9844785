#include "core/project/plan/Tunables.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/model/Programs.h"
#include "core/project/plan/Pack.h"
#include "core/toml/Toml.h"

#include <algorithm>

namespace kernlathe {

TuningTerms tuningTableOf(const Project& project, Scope& scope)
{
    TuningTerms terms;
    if (const Value* table = project.root.find(key::tune)) {
        if (const Value* goal = table->find(key::goal))
            terms.goal = static_cast<TuningTerms::Goal>(goal->asChoice(goalNames));
        if (table->find(key::abs) || table->find(key::rel) || table->find(key::ulp))
            terms.tolerance = toleranceOf(*table, scope.names());
    }
    return terms;
}

TuningTerms tuningTermsOf(const Project& project, Scope& scope)
{
    TuningTerms terms = tuningTableOf(project, scope);
    const auto note = [&](std::string_view text) { terms.identity += fmt::format("{}:{}", text.size(), text); };
    for (const Program* program : partsOf(scope.program())) {
        note(program->code.text);
        note(program->code.options);
        for (const Binary& binary : program->binaries)
            note(binary.code.text);
    }
    for (size_t i = 0; i < scope.data().size(); ++i)
        note(fmt::format("{} {} {}", scope.data()[i].name, toString(scope.shapeOf(i)), scope.shapeOf(i).bytes()));
    for (const Value& step : project.steps())
        note(formatValue(step));

    for (const Value& parameter : project.root.membersOf(key::params)) {
        const Value* list = parameter.isTable() ? parameter.find(key::tune) : nullptr;
        if (!list)
            continue;
        note(parameter.name + formatValue(parameter));
        const std::string subject = fmt::format("parameter '{}'", parameter.name);
        Tunable& tunable = terms.tunables.emplace_back(
            Tunable{parameter.name, numberOf(*parameter.find(key::value), scope.names(), subject)});
        for (const Value& each : list->asList()) {
            if (const Number number = numberOf(each, scope.names(), subject);
                std::ranges::count(tunable.candidates, number) == 0)
                tunable.candidates.push_back(number);
        }
    }
    if (const Value* table = project.root.find(key::tune))
        note(formatValue(*table));
    return terms;
}

std::vector<Formula> rulesOver(const std::vector<Tunable>& tunables, const Project& project, Scope& scope)
{
    int depth = 0;
    std::map<std::string, Formula, std::less<>> known;
    Names names;
    names.sizeOf = [](std::string_view) -> uint64_t { refuse({}, "it needs the program."); };
    names.value = [&](std::string_view name) {
        if (const auto found = known.find(name); found != known.end())
            return found->second;
        const Value* parameter = project.root.find(Path{key::params, std::string(name)});
        if (!parameter && name.starts_with("device.") && !project.root.find(Path{key::data, "device"}))
            return scope.names().value(name);
        if (!parameter || ++depth > limits::dependencyDepth)
            refuse({}, "it needs a plan.");
        const Formula formula =
            formulaOf(parameter->isTable() ? *parameter->find(key::value) : *parameter, names, name);
        --depth;
        return known[std::string(name)] = formula;
    };
    for (size_t i = 0; i < tunables.size(); ++i) {
        const Number::Kind kind = tunables[i].value.kind;
        // A variable has one kind, and the kind decides what a division gives.
        if (std::ranges::count(tunables[i].candidates, kind, &Number::kind) != std::ssize(tunables[i].candidates))
            return {};
        known[tunables[i].name] = Formula::ofVariable(i, kind);
    }
    std::vector<Formula> formulas;
    const Value* rules = project.root.find(Path{key::tune, key::require});
    for (const Value& rule : rules ? rules->asList() : std::span<const Value>()) {
        try {
            formulas.push_back(formulaOf(rule, names, "require"));
        } catch (const Error&) {
            depth = 0; // The planner tests this rule, and reports any mistake in it.
        }
    }
    return formulas;
}

Project withChoice(Project project, const Choice& choice)
{
    for (const auto& [name, value] : choice.parameters)
        setParameter(project, name, Value::ofNumber(value));
    return project;
}

Job withChoice(Job job, const Choice& choice)
{
    job.tuned = choice;
    changeLaunches(job.plan.steps, [&](Launch& launch) {
        if (const auto local = choice.locals.find(launch.kernel); local != choice.locals.end())
            launch.tunedLocal = local->second;
        if (const auto recipe = choice.rewrites.find(launch.kernel); recipe != choice.rewrites.end())
            launch.recipe = recipe->second;
    });
    return job;
}

std::string brokenRule(const Project& project, Scope& scope)
{
    const Value* rules = project.root.find(Path{key::tune, key::require});
    for (const Value& rule : rules ? rules->asList() : std::span<const Value>()) {
        if (!numberOf(rule, scope.names(), "require").isTrue())
            return rule.isText() ? rule.text : formatValue(rule);
    }
    return "";
}

Diagnostics warningsOfBrokenRules(const Project& project, Scope& scope)
{
    Diagnostics warnings;
    const Value* rules = project.root.find(Path{key::tune, key::require});
    for (const Value& rule : rules ? rules->asList() : std::span<const Value>()) {
        try {
            if (!numberOf(rule, scope.names(), "require").isTrue())
                warnings.push_back({rule.place(), Severity::Warning,
                                    fmt::format("the parameters of this run break the rule {} of [tune], so its "
                                                "results may be wrong.",
                                                rule.isText() ? rule.text : formatValue(rule))});
        } catch (const Error& error) {
            if (error.status() == Status::Cancelled)
                throw;
            warnings.push_back({rule.place(), Severity::Warning, error.what()});
        }
    }
    return warnings;
}

} // namespace kernlathe
