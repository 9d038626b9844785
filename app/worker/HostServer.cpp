#include "app/worker/HeldMemory.h"
#include "app/worker/Roles.h"
#include "core/base/Refuse.h"
#include "core/platform/System.h"
#include "core/protocol/Blocks.h"
#include "core/supervision/Workers.h"

#include <thread>

namespace kernlathe {
namespace {

class HostServer {
public:
    void handle(message::Any& request, Parent& parent)
    {
        m_silentSeconds = 0;
        if (!std::exchange(m_isBeating, true))
            std::thread([this, &parent] { beat(parent); }).detach();
        if (const auto* signal = std::get_if<message::Signal>(&request)) {
            if (signal->kind == message::Signal::Kind::Stop)
                m_job.request_stop();
            return;
        }
        // The runner has had its last answer, so the thread is about to end.
        m_job = {};
        if (m_memory.handle(request, parent))
            return;
        // This thread goes on reading, so that the job can be stopped.
        m_isBusy = true;
        m_job = std::jthread([this, &parent, job = std::move(request)](const std::stop_token& stop) mutable {
            parent.answering([&] {
                if (std::holds_alternative<message::ListDevices>(job))
                    parent.send(m_workers.listInstalled({.stop = stop}));
                else
                    parent.send(execute(std::get<message::ExecuteOn>(job), parent, stop));
            });
            m_isBusy = false;
        });
    }

    /// A link can break without either side being told. A runner that waits for an answer keeps saying that it lives.
    [[noreturn]] void watch()
    {
        constexpr int whileBusy = 60;
        constexpr int whileIdle = 15 * 60;
        while (++m_silentSeconds <= (m_isBusy ? whileBusy : whileIdle))
            std::this_thread::sleep_for(std::chrono::seconds(1));
        exitWithChildren();
    }

private:
    [[noreturn]] void beat(Parent& parent)
    {
        for (;; std::this_thread::sleep_for(std::chrono::seconds(1))) {
            if (m_isBusy || m_silentSeconds < 10)
                parent.send(message::Signal{});
        }
    }

    message::Outcome execute(message::ExecuteOn& job, Parent& parent, const std::stop_token& stop)
    {
        const Stopwatch watch;
        m_memory.bind(job.request);
        const Plan& plan = job.request.plan;
        const RunOptions options{job.timeoutSeconds, job.buildMemory, stop,
                                 [&](const Progress& progress) { parent.send(progress); }};
        message::Outcome outcome = m_workers.execute(plan, job.device, job.request.describe, options);
        outcome.hostMs = watch.ms();
        reporting(outcome.report, [&] {
            for (size_t i = 0; outcome.report.finished() && i < plan.data.size(); ++i) {
                if (!plan.data[i].result)
                    continue;
                forEachBlock(*plan.data[i].result, job.request.bindings.at(i).result, [&](const message::Block& block) {
                    throwIfStopped(stop);
                    parent.send(block);
                });
            }
        });
        return outcome;
    }

    HeldMemory m_memory{false};
    Workers m_workers{canShareMemory() ? sharedMemoryTransport(ownFile()) : pipeTransport(ownFile())};
    std::jthread m_job;
    std::atomic<int> m_silentSeconds = 0;
    std::atomic<bool> m_isBusy = false;
    bool m_isBeating = false;
};

} // namespace

void serveHost()
{
    prepareProgram();
    HostServer server;
    std::thread([&] { server.watch(); }).detach();
    Parent::serve(ProcessLink::Launcher,
                  [&](message::Any& request, Parent& parent) { server.handle(request, parent); });
}

} // namespace kernlathe
