// kernlathe-worker: hosts one OpenCL driver, so that its crashes and hangs stay in this process.

#include "core/base/Stopwatch.h"
#include "core/offload/Executor.h"
#include "core/platform/CrashNote.h"
#include "core/platform/SharedMemory.h"
#include "core/platform/System.h"
#include "core/protocol/Parent.h"

#include <algorithm>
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
        } else if (const auto* allocate = std::get_if<message::Allocate>(&request)) {
            const MemoryPtr copy = allocateShared(allocate->size);
            m_attached[allocate->id] = {mapAgain(*copy), copy};
        } else if (const auto* block = std::get_if<message::Block>(&request)) {
            std::ranges::copy(block->bytes, partOf(block->id, block->offset, block->bytes.size()).begin());
        } else if (const auto* fetch = std::get_if<message::Fetch>(&request)) {
            const std::span<char> part = partOf(fetch->id, fetch->offset, fetch->size);
            parent.send(message::Block{fetch->id, fetch->offset, {part.begin(), part.end()}});
        } else {
            parent.send(execute(std::get<message::Execute>(request), parent));
        }
    }

private:
    struct Attached {
        MemoryPtr memory;
        MemoryPtr copy;        ///< Where nothing is shared: the same bytes, in a mapping that no run makes read-only.
        uint64_t revision = 0; ///< The runner's revision of it at the last run.
    };

    std::span<char> partOf(uint64_t id, uint64_t offset, uint64_t size) const
    {
        const MemoryPtr& copy = m_attached.at(id).copy;
        if (!copy || offset > copy->size() || size > copy->size() - offset)
            throw Error(Status::Crashed, "the worker was asked for bytes that lie outside its data.");
        return {reinterpret_cast<char*>(copy->data()) + offset, size};
    }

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

    std::map<uint64_t, Attached> m_attached;
    std::map<int, Executor> m_executors;
    Progress m_told;
    Stopwatch m_sinceTold;
};

} // namespace

int main(int argc, char** argv)
{
    const bool usesPipe = argc > 1 && std::string_view(argv[1]) == "--stdio";
    installCrashNote();
    Worker worker;
    Parent::serve(usesPipe ? ProcessLink::StandardStreams : ProcessLink::Socket,
                  [&](message::Any& request, Parent& parent) { worker.handle(request, parent); });
}
