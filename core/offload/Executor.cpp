#include "core/offload/Executor.h"

#include "core/base/Refuse.h"
#include "core/base/Stopwatch.h"
#include "core/compat/Decisions.h"
#include "core/model/Programs.h"
#include "core/offload/StepRunner.h"

#include <fmt/core.h>

#include <bit>

namespace kernlathe {

struct Executor::State {
    explicit State(int position) : session(position) {}

    void provideDeviceQueue(Run& run);
    void renewContext(BuiltProgram& built, Run& run);
    void runLoweringPins(BuiltProgram& built, Run& run);

    Session session;
    uint64_t contextAge = 0;
    ProgramCache programs;
    std::optional<DeviceMemory> memory{session};
};

void Executor::State::provideDeviceQueue(Run& run)
{
    for (const Code* code : partsOf(run.plan.code)) {
        const bool mayNeed = code->form != Code::Form::Source ||
                             code->text.find("enqueue_kernel") != std::string::npos ||
                             code->text.find("#include") != std::string::npos;
        if (code->needs ? !code->needs->deviceQueue : !mayNeed)
            continue;
        run.hasChildKernels = session.openDeviceQueue();
        if (!run.hasChildKernels && code->needs)
            refuse({}, "the program calls enqueue_kernel, and {} has no device-side enqueue.", session.facts.name);
    }
}

void Executor::State::renewContext(BuiltProgram& built, Run& run)
{
    run.announce(Progress::Phase::Building, "");
    const Stopwatch watch;
    memory->outlive([&] {
        programs.keepLatest();
        built = {};
        session.renew();
        built = buildProgram(session, run.plan.code);
    });
    if (!built.succeeded)
        throw Error(Status::DeviceError, "the driver did not build the program again in a new context.");
    provideDeviceQueue(run);
    run.report.timings.buildMs += watch.ms();
    run.report.reached.contextAge = 0;
    run.report.use(Workaround::RecycleContext);
}

void Executor::State::runLoweringPins(BuiltProgram& built, Run& run)
{
    constexpr uint64_t smallestPin = 4096;
    Report before = run.report;
    while (true) {
        try {
            runSteps(session, built, *memory, run);
            return;
        } catch (const PinFailure& failure) {
            std::optional<Bytes>& limit = session.remedies.pinLimit;
            if (!session.remedies.lowersPinLimit || limit == Bytes{0})
                throw DriverError({failure.status(), fmt::format("{} Try a smaller pin for '{}'.", failure.what(),
                                                                 run.report.reached.subject)},
                                  failure.cause());
            const uint64_t lower = std::bit_floor(std::min(failure.size(), limit.value_or(failure.size())).count - 1);
            limit = before.loweredPinLimit = Bytes{lower < smallestPin ? 0 : lower};
            if (before.overcome.empty())
                before.overcome.push_back(failure.diagnostic());
            before.reached.contextAge = run.report.reached.contextAge;
            run.report = before;
            memory.emplace(session);
        }
    }
}

std::vector<Device> listDevices()
{
    try {
        std::vector<Device> devices;
        for (const cl::Device& device : allDevices()) {
            devices.push_back(describe(device));
            devices.back().position = static_cast<int>(devices.size()) - 1;
        }
        return devices;
    } catch (const cl::Error& failure) {
        throw driverError(failure, "listing its devices");
    }
}

Executor::Executor(int position, ExecutorHooks hooks) : m_position(position), m_hooks(std::move(hooks)) {}

Executor::~Executor() = default;

Report Executor::run(const Plan& plan, std::vector<Kernel>* signatures)
{
    Report report;
    Run run{plan, m_hooks, report};
    try {
        if (!m_state)
            m_state = std::make_unique<State>(m_position);
        if (!plan.remedies && !m_remedies)
            m_remedies = remediesFor(decisionsByRules(builtInRules(), m_state->session.facts));
        const Remedies remedies = plan.remedies ? *plan.remedies : *m_remedies;
        if (remedies.contextLife != 0 && m_state->contextAge >= remedies.contextLife) {
            m_state.reset();
            m_state = std::make_unique<State>(m_position);
            report.use(Workaround::RecycleContext);
        }
        Session& session = m_state->session;
        session.remedies = remedies;
        session.guards = !plan.isSimulated;
        const Device& stated = session.stated;
        // Oclgrind runs them, though it reports OpenCL 1.2.
        session.facts.hasNonUniformGroups = stated.hasNonUniformGroups || plan.isSimulated;
        session.facts.allocationBytes = remedies.largeBuffers ? stated.globalBytes : stated.allocationBytes;
        session.facts.groupSize = remedies.ignoresDeviceGroupLimit ? largestPossibleGroup(stated) : stated.groupSize;
        report.reached.contextAge = m_state->contextAge;
        report.device = session.facts.name;
        report.buildOptions = plan.code.options;

        BuiltProgram* built = m_state->programs.find(plan.code);
        if (!built) {
            run.announce(Progress::Phase::Building, "");
            const Stopwatch watch;
            built = &m_state->programs.add(buildProgram(session, plan.code));
            report.timings.buildMs = watch.ms();
            report.rebuilt = true;
        }
        reportBuild(*built, plan.code, report);
        if (!built->succeeded) {
            report.status = Status::BuildFailed;
            return report;
        }
        report.kernels = built->limits;
        if (plan.wantsDetails) {
            report.imageFormats = imageFormatsOf(session);
            report.assembly = assemblyOf(session, *built);
        }
        if (signatures)
            *signatures = describeKernels(session, *built);
        run.renewContext = [&] { m_state->renewContext(*built, run); };
        if (!plan.steps.empty()) {
            m_state->provideDeviceQueue(run);
            m_state->runLoweringPins(*built, run);
        }
        if (!plan.remedies)
            m_remedies = session.remedies;
    } catch (const cl::Error& failure) {
        report.fail(driverError(failure, toString(report.reached)));
    } catch (const Error& error) {
        report.fail(error);
    }
    if (report.status == Status::DeviceError)
        m_state.reset();
    else if (m_state)
        m_state->contextAge = report.reached.contextAge;
    for (WorkaroundUse& use : report.workarounds)
        use.reason = report.overcome.empty() ? "a built-in rule names this driver." : report.overcome[0].message;
    return report;
}

} // namespace kernlathe
