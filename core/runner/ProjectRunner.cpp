#include "core/runner/ProjectRunner.h"

#include "core/base/Log.h"
#include "core/base/Refuse.h"
#include "core/compat/PatchedPlan.h"
#include "core/project/edit/Editing.h"
#include "core/project/plan/ProgramSpec.h"
#include "core/runner/ProgramReader.h"
#include "core/runner/TuningCache.h"

namespace kernlathe {
namespace {

void addValues(const Value& value, const Names& names, std::map<std::string, Number>& values)
{
    // No form shows all of a long list.
    constexpr size_t mostItems = 64;
    for (size_t i = 0; i < value.items.size() && (value.isTable() || i < mostItems); ++i)
        addValues(value.items[i], names, values);
    if (!value.isText() || values.contains(value.text))
        return;
    try {
        if (const Formula formula = parseExpression(value.text, names); !formula.usesVariables())
            values[value.text] = formula.evaluate();
    } catch (const Error& error) {
        // Most such texts are names and paths. A mistake in a real expression is reported where it is used.
        if (error.status() == Status::Cancelled)
            throw;
    }
}

void outlineNames(const Project& project, Scope& scope, Outline& outline)
{
    addValues(project.root, scope.names(), outline.values);
    for (const char* table : {key::data, key::params}) {
        for (const Value& each : project.root.membersOf(table)) {
            if (!isMentioned(project, each.name))
                outline.unused.insert(each.name);
        }
    }
}

void outlineData(Scope& scope, Outline& outline)
{
    // A mistake in one piece of data must not hide the others.
    const auto noting = [&](const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            if (error.status() == Status::Cancelled)
                throw;
            outline.report.status = outline.report.status == Status::Ok ? error.status() : outline.report.status;
            merge(outline.report.diagnostics, {error.diagnostic()});
        }
    };
    for (size_t i = 0; i < scope.data().size(); ++i) {
        const Value& table = scope.data()[i];
        noting([&] {
            const Shape& shape = outline.shapes[table.name] = scope.shapeOf(i);
            if (scope.isInput(i))
                outline.report.inputs[table.name] = scope.contentsOf(i);
            outline.pins[table.name] = pinOf(table, shape, scope.names());
        });
    }
    noting([&] { outline.ranges = scope.checkParameters(); });
    noting([&] { outline.frameRate = scope.frameRate(); });
    merge(outline.report.diagnostics, scope.warnings);
}

} // namespace

Analyser ProjectRunner::analyser(const Device& device, Report& report, const RunOptions& runOptions)
{
    return [this, &device, &report, runOptions](const Sources& sources) {
        return m_runner.compile(sources, device, report, runOptions);
    };
}

Outline ProjectRunner::outline(Project& project, const OutlineRequest& request, const RunOptions& given)
{
    Outline outline;
    Report& report = outline.report;
    RunOptions runOptions;
    reporting(report, [&] { runOptions = given.withDefaults(switchesOf(project)); });
    if (report.status != Status::Ok)
        return outline;
    const Analyser analyse = [&](const Sources& sources) {
        if (request.mayBuild && request.device)
            return outline.program = analyser(*request.device, report, runOptions)(sources);
        const Decisions decisions = request.device ? m_runner.diagnose(*request.device).decisions : Decisions();
        outline.program =
            m_runner.read(withReadingOptions(sources, decisions, runOptions.switches), request.device, runOptions);
        report.diagnostics = outline.program->diagnostics;
        report.status = hasErrors(report.diagnostics) ? Status::BuildFailed : Status::Ok;
        return outline.program;
    };
    std::optional<Scope> scope(std::in_place, project, request.device.value_or(typicalDevice()), analyse, m_cache,
                               runOptions.stop);
    reporting(report, [&] {
        const Program& program = scope->program();
        if (request.infer && report.status == Status::Ok)
            outline.inference = request.infer(project, program);
    });
    // Inference may have changed what the names mean, and the program is not asked for again.
    if (outline.program && report.status != Status::Cancelled) {
        scope.emplace(
            project, request.device.value_or(typicalDevice()), [&](const Sources&) { return outline.program; }, m_cache,
            runOptions.stop);
        reporting(report, [&] { outlineData(*scope, outline); });
        Report ignored; // Only a stop can fail it, and that ends the task too.
        if (request.wantsNames)
            reporting(ignored, [&] { outlineNames(project, *scope, outline); });
    }
    return outline;
}

std::shared_ptr<const Program> ProjectRunner::compile(const Project& project, const Device& device, Report& report,
                                                      const RunOptions& runOptions)
{
    report.setDevice(device);
    const Analyser analyse = analyser(device, report, runOptions.withDefaults(switchesOf(project)));
    return Scope(project, device, analyse, m_cache, runOptions.stop).sharedProgram();
}

Job ProjectRunner::plan(const Project& project, const Device& device, const Wanted& wanted, Report& report,
                        const RunOptions& given)
{
    report.setDevice(device);
    const RunOptions runOptions = given.withDefaults(switchesOf(project));
    const Analyser analyse = analyser(device, report, runOptions);
    const auto planJob = [&] {
        Scope written(project, device, analyse, m_cache, runOptions.stop);
        for (size_t i = 0; readsFilesFirst && i < written.data().size(); ++i)
            written.shapeOf(i);
        Choice choice = runOptions.choice.value_or(Choice{});
        if (!runOptions.choice && hasWinners(device))
            choice = winnerOf(device, tuningTermsOf(project, written));
        if (!runOptions.rewrites)
            choice.rewrites.clear();
        const Device limited = withPatchedLimits(device, m_runner.diagnose(device, runOptions.switches).decisions);
        const auto checkFit = [&](const Job& job) { m_runner.checkFit(job, limited, runOptions); };
        if (!choice.isEmpty()) {
            const Project chosen = withChoice(project, choice);
            Scope scope(chosen, device, analyse, m_cache, runOptions.stop);
            // A rule of [tune] may name a parameter that has changed since the winner was found.
            const std::string rule = brokenRule(chosen, scope);
            if (rule.empty())
                return withChoice(planProject(chosen, limited, wanted, scope, m_cache, checkFit), choice);
            if (runOptions.choice)
                throw BrokenRule(rule);
        }
        Job job = planProject(project, limited, wanted, written, m_cache, checkFit);
        append(job.warnings, warningsOfBrokenRules(project, written));
        return job;
    };
    // These warnings may explain a build that fails. They come last, because each build starts the report anew.
    const auto addWarnings = [&] { merge(report.diagnostics, warningsOfOptions(project)); };
    try {
        Job job = planJob();
        m_cache.dropUnused();
        addWarnings();
        return job;
    } catch (const Error&) {
        addWarnings();
        throw;
    }
}

TuningTerms ProjectRunner::tuningTerms(const Project& project, const Device& device, Report& report,
                                       const RunOptions& runOptions)
{
    report.setDevice(device);
    Scope scope(project, device, analyser(device, report, runOptions.withDefaults(switchesOf(project))), m_cache,
                runOptions.stop);
    TuningTerms terms = tuningTermsOf(project, scope);
    std::erase_if(terms.tunables, [](const Tunable& each) { return each.candidates.empty(); });
    terms.rules = rulesOver(terms.tunables, project, scope);
    return terms;
}

Report ProjectRunner::run(const Project& project, const Device& device, Wanted wanted, const RunOptions& runOptions,
                          const std::map<std::string, std::string>& saveAs)
{
    for (const auto& [name, path] : saveAs)
        wanted.names.insert(name);
    Report report;
    reporting(report, [&] {
        const Job job = plan(project, device, wanted, report, runOptions);
        const std::vector<Output> outputs = checkedOutputs(job, saveAs, outputCheckOf(project, job.program.get()));
        report = withPreparation(report, m_runner.execute(job, device, runOptions));
        if (report.finished())
            append(report.diagnostics, writeOutputs(outputs));
    });
    logReport(report);
    return report;
}

Report withPreparation(const Report& preparation, Report report)
{
    merge(report.diagnostics, preparation.diagnostics);
    report.timings.buildMs += preparation.timings.buildMs;
    report.network += preparation.network;
    report.rebuilt = report.rebuilt || preparation.rebuilt;
    return report;
}

void logReport(const Report& report)
{
    for (const Diagnostic& diagnostic : report.diagnostics) {
        if (diagnostic.severity == Severity::Error)
            log().error("{}", toString(diagnostic));
    }
    for (const WorkaroundUse& use : report.workarounds)
        log().info("Workaround {}, because {}", idOf(use.which), use.reason);
    const Timings& ms = report.timings;
    log().info("Run on {}: {}; build {:.1f}, upload {:.3f}, kernel {:.3f}, download {:.3f} ms", report.deviceTitle(),
               statusName(report.status), ms.buildMs, ms.uploadMs, ms.kernelMs, ms.downloadMs);
}

} // namespace kernlathe
