#include "core/offload/Executor.h"

#include "core/compat/BuildLog.h"
#include "core/model/Refuse.h"
#include "core/model/Stopwatch.h"
#include "core/offload/StepRunner.h"

namespace kernlathe {

struct Executor::State {
    explicit State(int position) : session(position), memory(session) {}

    Session session;
    ProgramCache programs;
    DeviceMemory memory;
};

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
        const Session& session = m_state->session;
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
        report.buildLog = built->log;
        report.diagnostics = parseBuildLog(built->log, plan.code.lines, !built->succeeded);
        if (!built->succeeded) {
            report.status = Status::BuildFailed;
            return report;
        }
        if (signatures)
            *signatures = describeKernels(session, *built);
        if (!plan.steps.empty())
            runSteps(session, *built, m_state->memory, run);
    } catch (const cl::Error& failure) {
        report.fail(driverError(failure, toString(run.progress)));
    } catch (const Error& error) {
        report.fail(error);
    }
    if (report.status == Status::DeviceError)
        m_state.reset();
    return report;
}

} // namespace kernlathe
