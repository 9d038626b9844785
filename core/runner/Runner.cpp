#include "core/runner/Runner.h"

#include "core/base/Log.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/compat/PatchedPlan.h"
#include "core/model/BuildOptions.h"
#include "core/platform/SharedMemory.h"
#include "core/platform/System.h"
#include "core/project/plan/ProgramSpec.h"
#include "core/runner/ProgramReader.h"
#include "core/runner/RetryingRun.h"
#include "core/runner/Spirv.h"
#include "core/runner/TuningCache.h"
#include "core/runner/connection/Frontend.h"
#include "core/runner/connection/Workers.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// The caller's switches win over a project's.
RunOptions withProjectSwitches(const Switches& own, RunOptions runOptions)
{
    runOptions.switches = own.under(runOptions.switches);
    return runOptions;
}

RunOptions forProject(const Project& project, const RunOptions& runOptions)
{
    return withProjectSwitches(switchesOf(project), runOptions);
}

/// Puts the report of a run after that of its preparation.
Report withEarlierRemarks(const Report& earlier, Report report)
{
    merge(report.diagnostics, earlier.diagnostics);
    report.timings.buildMs += earlier.timings.buildMs;
    report.rebuilt = report.rebuilt || earlier.rebuilt;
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
    log().info("Run on {}: {}; build {:.1f}, upload {:.3f}, kernel {:.3f}, download {:.3f} ms", report.device,
               statusName(report.status), ms.buildMs, ms.uploadMs, ms.kernelMs, ms.downloadMs);
}

void outlineData(Scope& scope, Outline& outline)
{
    // One mistake hides no other data.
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
            if (table.find("file"))
                outline.report.inputs[table.name] = scope.contentsOf(i);
            outline.pins[table.name] = pinOf(table, shape, scope.names());
        });
    }
    noting([&] { outline.ranges = scope.checkParameters(); });
    merge(outline.report.diagnostics, scope.warnings);
}

} // namespace

Runner::Runner()
    : m_frontend(std::make_unique<Frontend>()), m_workers(std::make_unique<Workers>()),
      m_prober(std::make_unique<DriverProber>(*m_frontend, *m_workers)), m_cache(allocateShared)
{
}

Runner::~Runner() = default;

DeviceList Runner::listDevices(const RunOptions& runOptions)
{
    DeviceList list = m_workers->listDevices(installedDrivers(), runOptions);
    if (const std::string spare = bundledDriver(); list.devices.empty() && !spare.empty()) {
        DeviceList ours = m_workers->listDevices({spare}, runOptions);
        list.devices = std::move(ours.devices);
        append(list.failures, ours.failures);
    }
    try {
        rankDevices(list.devices, m_prober->records.rules());
    } catch (const Error& error) {
        rankDevices(list.devices, builtInRules());
        list.failures.push_back({error.place(), Severity::Warning, error.what()});
    }
    return list;
}

Device Runner::openDevice(const std::function<Device(const DeviceList&)>& choose, const RunOptions& runOptions)
{
    m_frontend->start();
    Device device = choose(listDevices(runOptions));
    m_workers->keepOnly(device);
    return device;
}

Diagnosis Runner::knownOf(const Device& device, const Switches& switches)
{
    const std::scoped_lock turn(m_turn);
    return m_prober->known(device, switches);
}

Diagnosis Runner::examine(const Device& device, bool forgetsRecoveries, const RunOptions& runOptions)
{
    return m_prober->examine(device, forgetsRecoveries, runOptions);
}

Sources Runner::sourcesFor(Sources sources, const std::optional<Device>& device, const RunOptions& runOptions)
{
    sources.dropsLegacyQualifiers = runOptions.switches.of(Workaround::LegacyQualifiers) != Switch::Off;
    const Decisions decisions = device ? knownOf(*device).decisions : Decisions();
    sources.lintsDivisions = ifNeeded(decisions, Workaround::CompactDiv64) != nullptr;
    sources.lintsChains = ifNeeded(decisions, Workaround::FlattenLogic) != nullptr;
    return sources;
}

Compiled Runner::compile(const Sources& given, const Device& device, const RunOptions& runOptions)
{
    Sources sources = given;
    Compiled compiled;
    reporting(compiled.report, [&] { sources = sourcesFor(given, device, runOptions); });
    if (compiled.report.status != Status::Ok)
        return compiled;
    const std::scoped_lock turn(m_turn);
    Report& report = compiled.report;
    report.device = device.name;
    reporting(report, [&] {
        compiled.program =
            readAsDriver(std::move(sources), device, runOptions, *m_prober, *m_frontend, *m_workers, report);
    });
    return compiled;
}

CompiledBinary Runner::compileOffline(const Project& project, const Device& device, Code::Form form,
                                      const RunOptions& given)
{
    CompiledBinary offline;
    Report& report = offline.report;
    reporting(report, [&] {
        const RunOptions runOptions = forProject(project, given);
        const Analyser analyse = [&](Sources sources) {
            if (sources.files.empty())
                refuse({project.path}, "the project has only binaries, so there is nothing to compile.");
            sources.binaries.clear();
            return m_frontend->analyse(sourcesFor(std::move(sources), std::nullopt, runOptions), device, runOptions);
        };
        offline.program = Scope(project, device, analyse, m_cache, runOptions.stop).sharedProgram();
        const Program& program = *offline.program;
        report.diagnostics = program.diagnostics;
        report.status = hasErrors(program.diagnostics) ? Status::BuildFailed : Status::Ok;
        if (report.status != Status::Ok)
            return;
        if (program.kernels.empty())
            refuse({project.path}, "{}", program.whyNoKernels());

        // The other workarounds need the host's help, which a binary does not get.
        Decisions decisions = switched(decisionsByRules({}, device), runOptions.switches);
        std::erase_if(decisions, [](const auto& entry) {
            return entry.first != Workaround::StructByField && !easesBuild(entry.first);
        });
        const PatchedPlan patched = patchPlan({program.code}, &program, device, decisions, {});
        const auto rewritten =
            m_frontend->rewrite({program.code, program.sources, device, patched.rewrites}, runOptions);
        append(report.diagnostics, rewritten->hints);
        report.workarounds = patched.used;
        for (const Workaround workaround : rewritten->changedBy)
            report.use(workaround, decisions.at(workaround).reason);
        offline.bytes = m_frontend->compile({rewritten->code, program.sources, device}, runOptions).code.text;
        if (form == Code::Form::Spirv)
            offline.bytes = spirvFrom(offline.bytes, runOptions);
    });
    return offline;
}

Analyser Runner::analyser(const Device& device, Report& report, const RunOptions& runOptions)
{
    return [this, &device, &report, runOptions](const Sources& sources) {
        Compiled compiled = compile(sources, device, runOptions);
        report = std::move(compiled.report);
        if (report.status != Status::Ok)
            throw Error(report.status, "the program does not build.");
        return compiled.program;
    };
}

std::shared_ptr<const Program> Runner::read(Sources sources, const std::optional<Device>& device,
                                            const RunOptions& runOptions)
{
    if (device)
        sources.driverMacros = m_prober->records.macrosOf(*device, driverOptions(sources, *device));
    return m_frontend->analyse(sources, device, runOptions);
}

Outline Runner::outline(Project& project, const OutlineRequest& request, const RunOptions& given)
{
    const RunOptions runOptions = forProject(project, given);
    Outline outline;
    Report& report = outline.report;
    const Analyser analyse = [&](const Sources& sources) {
        if (request.mayBuild && request.device)
            return outline.program = analyser(*request.device, report, runOptions)(sources);
        outline.program = read(sourcesFor(sources, request.device, runOptions), request.device, runOptions);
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
    }
    return outline;
}

Report Runner::build(const Project& project, const Device& device, const RunOptions& runOptions)
{
    Report report;
    report.device = device.name;
    reporting(report, [&] {
        Scope scope(project, device, analyser(device, report, forProject(project, runOptions)), m_cache,
                    runOptions.stop);
        Job job{{.code = scope.program().code, .wantsDetails = true}, scope.sharedProgram(), switchesOf(project)};
        // The log then gives each kernel's registers.
        if (device.has("cl_nv_compiler_options"))
            job.plan.code.options += " -cl-nv-verbose";
        report = withEarlierRemarks(report, execute(job, device, runOptions));
    });
    merge(report.diagnostics, warningsOfOptions(project));
    logReport(report);
    return report;
}

std::optional<Job> Runner::plan(const Project& project, const Device& device, const Wanted& wanted, Report& report,
                                const RunOptions& runOptions, DataCache* ownCache)
{
    std::optional<Job> job;
    report.device = device.name;
    reporting(report, [&] {
        DataCache& cache = ownCache ? *ownCache : m_cache;
        const RunOptions terms = forProject(project, runOptions);
        const Analyser analyse = analyser(device, report, terms);
        Scope written(project, device, analyse, cache, runOptions.stop);
        // Its files are read while another run has the device.
        for (size_t i = 0; ownCache && i < written.data().size(); ++i)
            written.shapeOf(i);

        Choice choice = runOptions.choice.value_or(Choice{});
        if (!runOptions.choice && hasWinners(device))
            choice = winnerOf(device, tuningTermsOf(project, written));
        const Device patchedPlan = withPatchedLimits(device, knownOf(device, terms.switches).decisions);
        if (!choice.isEmpty()) {
            const Project chosen = withChoice(project, choice);
            Scope scope(chosen, device, analyse, cache, runOptions.stop);
            // A rule may name a parameter that has changed since the winner was found.
            if (const std::string rule = brokenRule(chosen, scope); rule.empty())
                job = withChoice(planProject(chosen, patchedPlan, wanted, scope, cache), choice);
            else if (runOptions.choice)
                refuse({}, "it breaks the rule {}.", rule);
        }
        if (!job) {
            job = planProject(project, patchedPlan, wanted, written, cache);
            append(job->warnings, warningsOfBrokenRules(project, written));
        }
        cache.dropUnused();
    });
    merge(report.diagnostics, warningsOfOptions(project));
    return job;
}

std::optional<TuningTerms> Runner::tuningTerms(const Project& project, const Device& device, Report& report,
                                               const RunOptions& runOptions)
{
    std::optional<TuningTerms> terms;
    report.device = device.name;
    reporting(report, [&] {
        Scope scope(project, device, analyser(device, report, forProject(project, runOptions)), m_cache,
                    runOptions.stop);
        terms = tuningTermsOf(project, scope);
    });
    return terms;
}

Report Runner::execute(const Job& job, const Device& device, const RunOptions& runOptions)
{
    const RunOptions terms = withProjectSwitches(job.switches, runOptions);
    std::unique_lock turn(m_turn);
    Report report = runWithRetries(job.plan, job.program.get(), device, terms, *m_prober, *m_frontend, *m_workers);
    turn.unlock();
    report.tuned = job.tuned;
    merge(report.diagnostics, job.warnings);
    if (const std::shared_ptr<const Program>& program = job.program)
        report.writtenSource = {program, program->writtenText.empty() ? &program->code.text : &program->writtenText};
    for (const Data& data : job.plan.data) {
        if (data.initial)
            report.inputs[data.name] = {data.shape, data.initial};
    }
    if (!report.finished())
        return report;
    report.outputs = job.outputs;
    for (const Expectation& expectation : job.expectations)
        report.expected[expectation.data] = expectation.wanted;
    reporting(report, [&] {
        for (const Expectation& expectation : job.expectations) {
            if (const auto mismatch =
                    findMismatch(expectation, *job.outputs.at(expectation.data).memory, runOptions.stop))
                report.fail({Status::Mismatch, mismatch->message, mismatch->place});
        }
    });
    return report;
}

Plan Runner::patchedPlan(const Job& job, const Device& device, Report& report, const RunOptions& runOptions)
{
    const RunOptions terms = withProjectSwitches(job.switches, runOptions);
    merge(report.diagnostics, job.warnings);
    return patchedPlanFor(job.plan, job.program.get(), device, terms, *m_prober, *m_frontend, *m_workers, report);
}

Report Runner::run(const Project& project, const Device& device, const RunRequest& request,
                   const RunOptions& runOptions)
{
    Wanted wanted = request.wanted;
    for (const auto& [name, path] : request.saveAs)
        wanted.names.insert(name);
    Report report;
    if (const std::optional<Job> job = plan(project, device, wanted, report, runOptions, request.cache)) {
        reporting(report, [&] {
            const std::vector<Output> outputs =
                checkedOutputs(*job, request.saveAs, outputCheckOf(project, job->program.get()));
            report = withEarlierRemarks(report, execute(*job, device, runOptions));
            if (report.finished())
                append(report.diagnostics, writeOutputs(outputs));
        });
    }
    logReport(report);
    return report;
}

} // namespace kernlathe
