// kernlathe-worker: hosts one OpenCL driver, so that its crashes and hangs stay in this process.

#include "core/base/Stopwatch.h"
#include "core/offload/Executor.h"
#include "core/platform/CrashNote.h"
#include "core/platform/SharedMemory.h"
#include "core/platform/System.h"
#include "core/protocol/Parent.h"

#include <utility>

using namespace kernlathe;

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
        } else if (const auto* attach = std::get_if<message::Attach>(&request)) {
            m_attached[attach->id].memory =
                std::make_shared<SharedMemory>(parent.takeAttachment(), attach->size, false);
        } else {
            parent.send(execute(std::get<message::Execute>(request), parent));
        }
    }

private:
    struct Attached {
        MemoryPtr memory;
        uint64_t revision = 0; ///< The runner's, when this process last saw it.
    };

    message::Outcome execute(message::Execute& request, Parent& parent)
    {
        for (const uint64_t id : request.released)
            m_attached.erase(id);
        for (size_t i = 0; i < request.bindings.size(); ++i)
            bind(request.plan.data.at(i), request.bindings[i]);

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

    void bind(Data& data, const message::Binding& binding)
    {
        if (binding.initial != 0) {
            Attached& attached = m_attached.at(binding.initial);
            if (std::exchange(attached.revision, binding.revision) != binding.revision)
                attached.memory->touch();
            data.initial = attached.memory;
        }
        if (binding.result != 0)
            data.result = m_attached.at(binding.result).memory;
    }

    /// Each message wakes the runner. A new phase or kernel is told at once; the rest only shows that the run is alive.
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

    std::map<uint64_t, Attached> m_attached;
    std::map<int, Executor> m_executors;
    Progress m_told;
    Stopwatch m_sinceTold;
};

} // namespace

int main()
{
    installCrashNote();
    Worker worker;
    Parent::serve([&](message::Any& request, Parent& parent) { worker.handle(request, parent); });
}
