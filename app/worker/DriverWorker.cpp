#include "app/worker/HeldMemory.h"
#include "app/worker/Roles.h"
#include "core/base/Stopwatch.h"
#include "core/offload/Executor.h"
#include "core/platform/CrashNote.h"
#include "core/platform/SharedMemory.h"
#include "core/platform/System.h"

namespace kernlathe {
namespace {

class Worker {
public:
    void handle(message::Any& request, Parent& parent)
    {
        if (const auto* list = std::get_if<message::ListDevices>(&request)) {
            const DeviceList found{listDevices()};
            if (const std::string why = found.devices.empty() ? whyDriverDoesNotLoad(list->library) : ""; !why.empty())
                throw Error(Status::DeviceError, "it does not load: " + why);
            parent.send(found);
        } else if (!m_memory.handle(request, parent)) {
            parent.send(execute(std::get<message::Execute>(request), parent));
        }
    }

private:
    message::Outcome execute(message::Execute& request, Parent& parent)
    {
        m_memory.bind(request);
        const ExecutorHooks hooks{[this, &parent](const Progress& progress) { tell(progress, parent); },
                                  allocateGuarded, watchMemory,
                                  [](const std::string& mark) { std::fprintf(stderr, "\n%s\n", mark.c_str()); }};
        Executor& executor = m_executors.try_emplace(request.device, request.device, hooks).first->second;
        forgetWatchedMemory();
        m_told = {};
        message::Outcome outcome;
        outcome.report = executor.run(request.plan, request.describe ? &outcome.kernels : nullptr);
        return outcome;
    }

    /// Each message wakes the runner, which costs time. So only a new phase or kernel is sent at once. Other progress
    /// is sent every 10 ms, to show that the run is alive.
    void tell(const Progress& progress, Parent& parent)
    {
        if (progress.phase == m_told.phase && progress.isFirstLaunch == m_told.isFirstLaunch &&
            progress.contextAge <= m_told.contextAge + m_told.contextAge / 4 &&
            (progress.phase != Progress::Phase::Running || progress.subject == m_told.subject) && m_sinceTold.ms() < 10)
            return;
        parent.send(progress);
        m_told = progress;
        m_sinceTold = {};
    }

    HeldMemory m_memory{true};
    std::map<int, Executor> m_executors;
    Progress m_told;
    Stopwatch m_sinceTold;
};

} // namespace

void serveDriver(ProcessLink link)
{
    installCrashNote();
    Worker worker;
    Parent::serve(link, [&](message::Any& request, Parent& parent) { worker.handle(request, parent); });
}

} // namespace kernlathe
