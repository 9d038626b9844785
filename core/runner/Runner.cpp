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
#include "core/runner/Frontend.h"
#include "core/runner/ProgramReader.h"
#include "core/runner/RetryingRun.h"
#include "core/runner/Spirv.h"
#include "core/runner/TuningCache.h"
#include "core/runner/Workers.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// The caller's switches win over a project's.
Control over(const Switches& own, Control control)
{
    control.switches = own.under(control.switches);
    return control;
}

Control forProject(const Project& project, const Control& control)
{
    return over(switchesOf(project), control);
}

/// Puts the report of a run after that of its preparation.
Report following(const Report& earlier, Report report)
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
      m_examiner(std::make_unique<Examiner>(*m_frontend, *m_workers)), m_cache(allocateShared)
{
}

Runner::~Runner() = default;

DeviceList Runner::listDevices(const Control& control)
{
    DeviceList list = m_workers->listDevices(installedDrivers(), control);
    if (const std::string spare = bundledDriver(); list.devices.empty() && !spare.empty()) {
        DeviceList ours = m_workers->listDevices({spare}, control);
        list.devices = std::move(ours.devices);
        append(list.failures, ours.failures);
    }
    try {
        rankDevices(list.devices, m_examiner->records.rules());
    } catch (const Error& error) {
        rankDevices(list.devices, builtInRules());
        list.failures.push_back({error.place(), Severity::Warning, error.what()});
    }
    return list;
}

Device Runner::openDevice(const std::function<Device(const DeviceList&)>& choose, const Control& control)
{
    m_frontend->start();
    Device device = choose(listDevices(control));
    m_workers->keepOnly(device);
    return device;
}

Diagnosis Runner::knownOf(const Device& device, const Switches& switches)
{
    const std::scoped_lock turn(m_turn);
    return m_examiner->known(device, switches);
}

Diagnosis Runner::examine(const Device& device, bool forgetsRecoveries, const Control& control)
{
    return m_examiner->examine(device, forgetsRecoveries, control);
}

Sources Runner::sourcesFor(Sources sources, const std::optional<Device>& device, const Control& control)
{
    sources.dropsLegacyQualifiers = control.switches.of(Workaround::LegacyQualifiers) != Switch::Off;
    const Verdicts verdicts = device ? knownOf(*device).verdicts : Verdicts();
    sources.lintsDivisions = ifNeeded(verdicts, Workaround::CompactDiv64) != nullptr;
    sources.lintsChains = ifNeeded(verdicts, Workaround::FlattenLogic) != nullptr;
    return sources;
}

Compiled Runner::compile(const Sources& given, const Device& device, const Control& control)
{
    Sources sources = given;
    Compiled compiled;
    reporting(compiled.report, [&] { sources = sourcesFor(given, device, control); });
    if (compiled.report.status != Status::Ok)
        return compiled;
    const std::scoped_lock turn(m_turn);
    Report& report = compiled.report;
    report.device = device.name;
    reporting(report, [&] {
        compiled.program =
            readAsDriver(std::move(sources), device, control, *m_examiner, *m_frontend, *m_workers, report);
    });
    return compiled;
}

Offline Runner::compileOffline(const Project& project, const Device& device, Code::Form form, const Control& given)
{
    Offline offline;
    Report& report = offline.report;
    reporting(report, [&] {
        const Control control = forProject(project, given);
        const Analyser analyse = [&](Sources sources) {
            if (sources.files.empty())
                refuse({project.path}, "the project has only binaries, so there is nothing to compile.");
            sources.binaries.clear();
            return m_frontend->analyse(sourcesFor(std::move(sources), std::nullopt, control), device, control);
        };
        offline.program = Scope(project, device, analyse, m_cache, control.stop).sharedProgram();
        const Program& program = *offline.program;
        report.diagnostics = program.diagnostics;
        report.status = hasErrors(program.diagnostics) ? Status::BuildFailed : Status::Ok;
        if (report.status != Status::Ok)
            return;
        if (program.kernels.empty())
            refuse({project.path}, "{}", program.whyNoKernels());

        // The other workarounds need the host's help, which a binary does not get.
        Verdicts verdicts = switched(verdictsByRules({}, device), control.switches);
        std::erase_if(verdicts, [](const auto& entry) {
            return entry.first != Workaround::StructByField && !easesBuild(entry.first);
        });
        const Prescription prescription = prescribe({program.code}, &program, device, verdicts, {});
        const auto rewritten =
            m_frontend->rewrite({program.code, program.sources, device, prescription.rewrites}, control);
        append(report.diagnostics, rewritten->hints);
        report.workarounds = prescription.used;
        for (const Workaround workaround : rewritten->changedBy)
            report.use(workaround, verdicts.at(workaround).reason);
        offline.bytes = m_frontend->compile({rewritten->code, program.sources, device}, control).code.text;
        if (form == Code::Form::Spirv)
            offline.bytes = spirvFrom(offline.bytes, control);
    });
    return offline;
}

Analyser Runner::analyser(const Device& device, Report& report, const Control& control)
{
    return [this, &device, &report, control](const Sources& sources) {
        Compiled compiled = compile(sources, device, control);
        report = std::move(compiled.report);
        if (report.status != Status::Ok)
            throw Error(report.status, "the program does not build.");
        return compiled.program;
    };
}

std::shared_ptr<const Program> Runner::read(Sources sources, const std::optional<Device>& device,
                                            const Control& control)
{
    if (device)
        sources.driverMacros = m_examiner->records.macrosOf(*device, driverOptions(sources, *device));
    return m_frontend->analyse(sources, device, control);
}

Outline Runner::outline(Project& project, const OutlineRequest& request, const Control& given)
{
    const Control control = forProject(project, given);
    Outline outline;
    Report& report = outline.report;
    const Analyser analyse = [&](const Sources& sources) {
        if (request.mayBuild && request.device)
            return outline.program = analyser(*request.device, report, control)(sources);
        outline.program = read(sourcesFor(sources, request.device, control), request.device, control);
        report.diagnostics = outline.program->diagnostics;
        report.status = hasErrors(report.diagnostics) ? Status::BuildFailed : Status::Ok;
        return outline.program;
    };
    std::optional<Scope> scope(std::in_place, project, request.device.value_or(typicalDevice()), analyse, m_cache,
                               control.stop);
    reporting(report, [&] {
        const Program& program = scope->program();
        if (request.infer && report.status == Status::Ok)
            outline.inference = request.infer(project, program);
    });
    // Inference may have changed what the names mean, and the program is not asked for again.
    if (outline.program && report.status != Status::Cancelled) {
        scope.emplace(
            project, request.device.value_or(typicalDevice()), [&](const Sources&) { return outline.program; }, m_cache,
            control.stop);
        reporting(report, [&] { outlineData(*scope, outline); });
    }
    return outline;
}

Report Runner::build(const Project& project, const Device& device, const Control& control)
{
    Report report;
    report.device = device.name;
    reporting(report, [&] {
        Scope scope(project, device, analyser(device, report, forProject(project, control)), m_cache, control.stop);
        Job job{{.code = scope.program().code, .wantsDetails = true}, scope.sharedProgram(), switchesOf(project)};
        // The log then gives each kernel's registers.
        if (device.has("cl_nv_compiler_options"))
            job.plan.code.options += " -cl-nv-verbose";
        report = following(report, execute(job, device, control));
    });
    merge(report.diagnostics, warningsOfOptions(project));
    logReport(report);
    return report;
}

std::optional<Job> Runner::plan(const Project& project, const Device& device, const Wanted& wanted, Report& report,
                                const Control& control, DataCache* ownCache)
{
    std::optional<Job> job;
    report.device = device.name;
    reporting(report, [&] {
        DataCache& cache = ownCache ? *ownCache : m_cache;
        const Control terms = forProject(project, control);
        const Analyser analyse = analyser(device, report, terms);
        Scope written(project, device, analyse, cache, control.stop);
        // Its files are read while another run has the device.
        for (size_t i = 0; ownCache && i < written.data().size(); ++i)
            written.shapeOf(i);

        Choice choice = control.choice.value_or(Choice{});
        if (!control.choice && hasWinners(device))
            choice = winnerOf(device, tuningTermsOf(project, written));
        const Device treated = asTreated(device, knownOf(device, terms.switches).verdicts);
        if (!choice.isEmpty()) {
            const Project chosen = withChoice(project, choice);
            Scope scope(chosen, device, analyse, cache, control.stop);
            // A rule may name a parameter that has changed since the winner was found.
            if (const std::string rule = brokenRule(chosen, scope); rule.empty())
                job = withChoice(planProject(chosen, treated, wanted, scope, cache), choice);
            else if (control.choice)
                refuse({}, "it breaks the rule {}.", rule);
        }
        if (!job) {
            job = planProject(project, treated, wanted, written, cache);
            append(job->warnings, warningsOfBrokenRules(project, written));
        }
        cache.dropUnused();
    });
    merge(report.diagnostics, warningsOfOptions(project));
    return job;
}

std::optional<TuningTerms> Runner::tuningTerms(const Project& project, const Device& device, Report& report,
                                               const Control& control)
{
    std::optional<TuningTerms> terms;
    report.device = device.name;
    reporting(report, [&] {
        Scope scope(project, device, analyser(device, report, forProject(project, control)), m_cache, control.stop);
        terms = tuningTermsOf(project, scope);
    });
    return terms;
}

Report Runner::execute(const Job& job, const Device& device, const Control& control)
{
    const Control terms = over(job.switches, control);
    std::unique_lock turn(m_turn);
    Report report = executeTreated(job.plan, job.program.get(), device, terms, *m_examiner, *m_frontend, *m_workers);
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
            if (const auto mismatch = findMismatch(expectation, *job.outputs.at(expectation.data).memory, control.stop))
                report.fail({Status::Mismatch, mismatch->message, mismatch->place});
        }
    });
    return report;
}

Plan Runner::treated(const Job& job, const Device& device, Report& report, const Control& control)
{
    const Control terms = over(job.switches, control);
    merge(report.diagnostics, job.warnings);
    return treatedPlan(job.plan, job.program.get(), device, terms, *m_examiner, *m_frontend, *m_workers, report);
}

Report Runner::run(const Project& project, const Device& device, const RunRequest& request, const Control& control)
{
    Wanted wanted = request.wanted;
    for (const auto& [name, path] : request.saveAs)
        wanted.names.insert(name);
    Report report;
    if (const std::optional<Job> job = plan(project, device, wanted, report, control, request.cache)) {
        reporting(report, [&] {
            const std::vector<Output> outputs =
                checkedOutputs(*job, request.saveAs, outputCheckOf(project, job->program.get()));
            report = following(report, execute(*job, device, control));
            if (report.finished())
                append(report.diagnostics, writeOutputs(outputs));
        });
    }
    logReport(report);
    return report;
}

} // namespace kernlathe
