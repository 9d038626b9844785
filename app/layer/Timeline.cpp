#include "app/layer/Timeline.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace kernlathe::layer {
namespace {

using Clock = std::chrono::steady_clock;

cl_int statusOf(cl_event event)
{
    return ask<cl_int>(&cl_icd_dispatch::clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// This may run the program's callbacks, so no lock may be held.
void releaseAll(const std::vector<cl_event>& events)
{
    for (cl_event event : events)
        below(event).clReleaseEvent(event);
}

} // namespace

Timeline::Ticket Timeline::begin(spool::Enqueued command, cl_command_queue queue)
{
    std::call_once(m_watches, [this] { startWatching(); });
    command.serial = ++m_serial;
    command.queue = m_objects.queueOf(queue).number;
    command.hostNs = static_cast<uint64_t>(std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
    m_folder.add(command);
    if (command.kind != spool::Enqueued::Kind::Launch)
        return {command.serial, command.queue};
    const std::scoped_lock lock(m_mutex);
    m_inDriver.push_back(command.index);
    return {command.serial, command.queue, command.index};
}

void Timeline::end(const Ticket& ticket, cl_event event, cl_int error)
{
    constexpr size_t mostPending = 64;
    std::vector<cl_event> done;
    std::unique_lock lock(m_mutex);
    if (ticket.launch)
        std::erase(m_inDriver, *ticket.launch);
    if (!event) {
        m_folder.add(spool::Finished{ticket.serial, error});
        return;
    }
    std::deque<Pending>& pending = m_pending[ticket.queue];
    pending.push_back({ticket, event});
    // A transfer often blocks, so that all before it has ended.
    if (!ticket.launch || pending.size() % mostPending == 0)
        takeFinished(pending, done);
    lock.unlock();
    releaseAll(done);
}

void Timeline::takeFinished(std::deque<Pending>& pending, std::vector<cl_event>& done)
{
    for (; !pending.empty(); pending.pop_front()) {
        auto& [ticket, event] = pending.front();
        spool::Finished finished{ticket.serial, statusOf(event)};
        if (finished.error > CL_COMPLETE)
            return;
        const auto timeOf = [own = event](cl_uint what) {
            return ask<cl_ulong>(&cl_icd_dispatch::clGetEventProfilingInfo, own, what);
        };
        const cl_ulong queued = timeOf(CL_PROFILING_COMMAND_QUEUED);
        const cl_ulong start = timeOf(CL_PROFILING_COMMAND_START);
        if (const cl_ulong end = timeOf(CL_PROFILING_COMMAND_END); end != 0 && end >= start) {
            finished.waitedNs = queued != 0 && start > queued ? start - queued : 0;
            finished.ns = end - start;
        }
        m_folder.add(finished);
        done.push_back(event);
    }
}

void Timeline::collect()
{
    std::vector<cl_event> done;
    std::unique_lock lock(m_mutex);
    for (auto& [queue, pending] : m_pending)
        takeFinished(pending, done);
    std::erase_if(m_pending, [](const auto& entry) { return entry.second.empty(); });
    lock.unlock();
    releaseAll(done);
}

/// The oldest launch that the device has been given and that does not wait for the program.
std::optional<uint64_t> Timeline::busyLaunch() const
{
    std::vector<uint64_t> busy = m_inDriver;
    const cl_int latest = m_objects.hasOpenUserEvents() ? CL_RUNNING : CL_SUBMITTED;
    for (const auto& [queue, pending] : m_pending) {
        if (!pending.empty() && pending.front().ticket.launch && statusOf(pending.front().event) <= latest)
            busy.push_back(*pending.front().ticket.launch);
    }
    return busy.empty() ? std::nullopt : std::optional(std::ranges::min(busy));
}

void Timeline::startWatching()
{
    static Timeline* watching = nullptr;
    static uint64_t owner = 0;
    watching = this;
    owner = processId();
    // The drivers have been loaded before, so this runs before they are torn down.
    std::atexit([] {
        if (owner != processId())
            return;
        const std::scoped_lock lock(watching->m_watching);
        if (!std::exchange(watching->m_hasExited, true))
            watching->collect();
    });
    startThread([this] { watch(); });
}

void Timeline::watch()
{
    std::optional<uint64_t> last;
    Clock::time_point since;
    while (true) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        const std::scoped_lock turn(m_watching);
        if (m_hasExited)
            return;
        collect();
        const std::scoped_lock lock(m_mutex);
        if (const std::optional<uint64_t> busy = busyLaunch(); std::exchange(last, busy) != busy)
            since = Clock::now();
        else if (busy && Clock::now() - since > std::chrono::milliseconds(m_settings.timeoutMs))
            m_folder.counter(&spool::Counters::hungLaunch) = *busy + 1;
    }
}

} // namespace kernlathe::layer
