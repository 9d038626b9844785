#include "core/runner/Runner.h"

#include "core/base/Refuse.h"
#include "core/compat/DeviceChoice.h"
#include "core/compat/PatchedPlan.h"
#include "core/compat/Recovery.h"
#include "core/model/BuildOptions.h"
#include "core/model/Programs.h"
#include "core/runner/DriverProber.h"
#include "core/runner/Frontend.h"
#include "core/runner/Machines.h"
#include "core/runner/OfflineCompiler.h"
#include "core/runner/Offsets.h"
#include "core/runner/ProgramReader.h"
#include "core/runner/RetryingRun.h"
#include "core/runner/RewrittenPlan.h"
#include "core/runner/Streamer.h"

namespace kernlathe {
namespace {

std::shared_ptr<const std::string> writtenSourceOf(const std::shared_ptr<const Program>& program)
{
    const auto textOf = [](const Program& part) {
        return part.writtenText.empty() ? &part.code.text : &part.writtenText;
    };
    if (program->further.empty())
        return {program, textOf(*program)};
    Code written{.text = *textOf(*program)};
    for (const Program& part : program->further)
        written.further.push_back({.text = *textOf(part), .name = part.code.name});
    return std::make_shared<const std::string>(textOfAll(written));
}

} // namespace

Runner::Runner()
    : m_frontend(std::make_unique<Frontend>()), m_machines(std::make_unique<Machines>()),
      m_prober(std::make_unique<DriverProber>(*m_frontend, *m_machines)),
      m_streamer(std::make_unique<Streamer>(*m_frontend))
{
}

Runner::~Runner() = default;

DeviceList Runner::listDevices(const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    DeviceList list = m_machines->listDevices(runOptions);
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
    std::unique_lock turn(m_turn);
    m_frontend->start();
    turn.unlock();
    Device device = choose(listDevices(runOptions));
    turn.lock();
    m_machines->keepOnly(device);
    return device;
}

Diagnosis Runner::diagnose(const Device& device, const Switches& switches)
{
    const std::scoped_lock turn(m_turn);
    return m_prober->known(device, switches);
}

Diagnosis Runner::probe(const Device& device, bool forgetsRecoveries, const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    return m_prober->examine(device, forgetsRecoveries, runOptions);
}

std::shared_ptr<const Program> Runner::read(const Sources& sources, const std::optional<Device>& device,
                                            const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    return readParts(sources, [&](Sources part) {
        if (device)
            part.driverMacros = m_prober->records.macrosOf(*device, driverOptions(part, *device));
        return m_frontend->analyse(part, device, runOptions);
    });
}

std::shared_ptr<const Program> Runner::compile(Sources sources, const Device& device, Report& report,
                                               const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    report = {.device = device.name, .host = device.host};
    sources = withReadingOptions(std::move(sources), m_prober->known(device, {}).decisions, runOptions.switches);
    return readParts(sources, [&](const Sources& part) {
        const Diagnostics earlier = report.diagnostics;
        auto program = readAsDriver(part, device, runOptions, *m_prober, *m_frontend, *m_machines, report);
        merge(report.diagnostics, earlier);
        if (report.status != Status::Ok)
            throw Error(report.status, "the program does not build.");
        return program;
    });
}

Binary Runner::compileOffline(Sources sources, const Device& device, Code::Form form, Report& report,
                              const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    return compileToBinary(std::move(sources), device, form, runOptions, *m_frontend, report);
}

std::shared_ptr<const Instrumented> Runner::instrument(const Code& code, const Sources& sources, const Device& device,
                                                       Instruments instruments, const std::vector<std::string>& kernels,
                                                       const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    return m_frontend->instrument({code, sources, device, instruments, kernels}, runOptions);
}

void Runner::applyOffsets(Plan& plan, const Program& program, const Device& device, const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    moveOffsetsIntoKernels(plan, program, device, *m_frontend, runOptions);
}

const Allocator& Runner::allocator() const
{
    return m_machines->allocator();
}

Optimised Runner::optimise(const Job& job, const Device& device, const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    RewrittenPlan rewritten = rewrittenPlanOf(job, device, runOptions, *m_prober, *m_frontend);
    return {std::move(rewritten.plan.code), std::move(rewritten.kernels)};
}

void Runner::checkFit(const Job& job, const Device& device, const RunOptions& runOptions)
{
    const std::scoped_lock turn(m_turn);
    m_streamer->checkFit(job, device, runOptions);
}

Report Runner::runRewritten(const Job& job, const Device& device, const RunOptions& runOptions)
{
    const auto run = [&](const Plan& plan) {
        return runWithRetries(plan, job.program.get(), device, runOptions, *m_prober, *m_frontend, *m_machines);
    };
    RewrittenPlan rewritten = rewrittenPlanOf(job, device, runOptions, *m_prober, *m_frontend);
    const std::optional<Plan> streamed = m_streamer->stream(
        job, rewritten, withPatchedLimits(device, m_prober->lastKnown(device, runOptions.switches).decisions),
        runOptions);
    Report report = run(streamed ? *streamed : rewritten.plan);
    if (report.status == Status::BuildFailed && runOptions.recovers &&
        (streamed || rewritten.plan.code != job.plan.code)) {
        rewritten = {job.plan, job.tuned};
        rewritten.tuned.rewrites.clear();
        rewritten.notes = {{{},
                            Severity::Note,
                            "the kernels run as they are written, because the driver does not build their new code: " +
                                symptomOf(report)}};
        report = run(job.plan);
    }
    report.tuned = std::move(rewritten.tuned);
    append(report.diagnostics, rewritten.notes);
    return report;
}

Report Runner::execute(const Job& job, const Device& device, const RunOptions& runOptions)
{
    std::unique_lock turn(m_turn);
    m_machines->wake(device);
    Report report{.device = device.name, .host = device.host};
    reporting(report, [&] { report = runRewritten(job, device, runOptions.withDefaults(job.switches)); });
    turn.unlock();
    merge(report.diagnostics, job.warnings);
    if (job.program)
        report.writtenSource = writtenSourceOf(job.program);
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
    const std::scoped_lock turn(m_turn);
    merge(report.diagnostics, job.warnings);
    const RewrittenPlan rewritten = rewrittenPlanOf(job, device, runOptions, *m_prober, *m_frontend);
    report.tuned = rewritten.tuned;
    append(report.diagnostics, rewritten.notes);
    return patchedPlanFor(rewritten.plan, job.program.get(), device, runOptions.withDefaults(job.switches), *m_prober,
                          *m_frontend, *m_machines, report);
}

} // namespace kernlathe
