#include "app/layer/Keeper.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

namespace kernlathe::layer {

using State = spool::SnapshotHeader::State;

thread_local bool Keeper::isInCallback = false;

/// A launch's part of the spool.
class Keeper::Snapshot {
public:
    Snapshot(Contents own, const spool::Launch& launch)
        : contents(std::move(own)), description(spool::encoded(launch)),
          starts(spool::layoutOf(launch, description.size())), memories(launch.memories.size())
    {
    }

    void setState(State state) const
    {
        const spool::SnapshotHeader header{state, description.size()};
        std::atomic_signal_fence(std::memory_order_release);
        std::memcpy(start, &header, sizeof header);
    }

    void read(cl_command_queue queue, bool isAfter) const
    {
        for (size_t i = 0; i < memories; ++i)
            contents.read(i, queue, start + starts[isAfter ? memories + i : i]);
    }

    Contents contents;
    std::string description;
    std::vector<uint64_t> starts;
    size_t memories;
    Mapping file; ///< Of a chosen launch.
    char* start = nullptr;
};

bool Keeper::chooses(const spool::Launch& launch, const Kernel* kernel)
{
    const auto isMatch = [&](const std::string& pattern) { return matchesPattern(pattern, launch.kernel); };
    const auto holds = [&](const spool::LaunchRange& range) {
        return range.first <= launch.index && launch.index <= range.last;
    };
    if (m_settings.isTogether || !m_settings.kernels.empty() || !m_settings.launches.empty())
        return (m_settings.kernels.empty() || std::ranges::any_of(m_settings.kernels, isMatch)) &&
               (m_settings.launches.empty() || std::ranges::any_of(m_settings.launches, holds));
    const uint64_t id = hashOf(launch.kernel, kernel && kernel->build ? kernel->build->id : 0);
    const std::scoped_lock lock(m_choosing);
    return m_seenKernels.insert(id).second && claim(m_folder.pathOf("first", id));
}

void Keeper::waitForTurn(cl_command_queue queue, std::span<const cl_event> waitsFor, bool isPatient) const
{
    const cl_icd_dispatch& driver = below(queue);
    const auto count = static_cast<cl_uint>(waitsFor.size());
    std::vector<cl_event> events(waitsFor.begin(), waitsFor.end());
    // The program may complete a user event only after this call has returned, so a wait for it would never end.
    if (m_objects.hasOpenUserEvents()) {
        cl_event marker = nullptr;
        const auto isOver = [](cl_event event) {
            return ask<cl_int>(&cl_icd_dispatch::clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <=
                   CL_COMPLETE;
        };
        bool isFree = false;
        if (driver.clEnqueueMarker(queue, &marker) == CL_SUCCESS) {
            events.push_back(marker);
            driver.clFlush(queue);
            for (int ms = 0; ms < (isPatient ? 1000 : 2) && !isFree; ++ms) {
                std::this_thread::sleep_for(std::chrono::milliseconds(ms == 0 ? 0 : 1));
                isFree = std::ranges::all_of(events, isOver) || !m_objects.hasOpenUserEvents();
            }
            driver.clReleaseEvent(marker);
        }
        if (!isFree)
            throw Obstacle("it waits for a user event, so its data was not there when it was enqueued.");
    }
    if ((count > 0 && driver.clWaitForEvents(count, waitsFor.data()) != CL_SUCCESS) ||
        driver.clFinish(queue) != CL_SUCCESS)
        throw Obstacle("a command that it waits for has failed.");
}

void Keeper::makeRoom(Snapshot& snapshot, const spool::Launch& launch, bool isChosen)
{
    if (isChosen) {
        const uint64_t size = snapshot.starts.back();
        const auto kept = m_folder.counter(&spool::Counters::keptBytes);
        if (kept.fetch_add(size) + size > m_settings.limitBytes) {
            kept -= size;
            throw Obstacle("its data, before and after, takes " + std::to_string(size) +
                           " bytes, and the capture would pass its limit of " + std::to_string(m_settings.limitBytes) +
                           ". Raise that with --limit.");
        }
        snapshot.file = Mapping(m_folder.pathOf("launch", launch.index), 0, size);
        snapshot.start = snapshot.file.data();
        return;
    }
    const uint64_t size = snapshot.starts[snapshot.memories];
    if (size > std::min(spool::largestStandby, m_settings.limitBytes))
        throw Obstacle("it is too large for a standby snapshot.");
    m_folder.counter(&spool::Counters::standbyBytes) += std::max(size, spool::smallestStandby);
    if (m_standbyPath.empty())
        m_standbyPath = m_folder.pathOf("standby", launch.index);
    if (size > m_standby.size())
        m_standby = Mapping(m_standbyPath, 0, size);
    snapshot.start = m_standby.data();
}

Keeper::Snapshot Keeper::start(spool::Launch& launch, const Kernel* kernel, bool isChosen, cl_command_queue queue,
                               std::span<const cl_event> waitsFor)
{
    if (!kernel || !kernel->build)
        throw Obstacle("its kernel was made in a way that the layer does not see.");
    if (!kernel->build->program.obstacle.empty())
        throw Obstacle(kernel->build->program.obstacle);
    if (kernel->reachesOtherMemory)
        throw Obstacle("it reaches memory through pointers in its data, which would be wrong in another process.");
    launch.program = kernel->build->id;
    const auto device = ask<cl_device_id>(&cl_icd_dispatch::clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    if (!device)
        throw Obstacle("its queue is invalid.");
    launch.device = ask<std::string>(&cl_icd_dispatch::clGetDeviceInfo, device, CL_DEVICE_NAME);
    Contents contents(*kernel, m_objects, m_settings.isTogether && isChosen, launch);
    Snapshot snapshot(std::move(contents), launch);
    waitForTurn(queue, waitsFor, isChosen);
    if (!m_savedPrograms.contains(launch.program))
        saveFile(m_folder.pathOf("program", launch.program), spool::encoded(kernel->build->program));
    m_savedPrograms.insert(launch.program);
    makeRoom(snapshot, launch, isChosen);
    std::ranges::copy(snapshot.description, snapshot.start + sizeof(spool::SnapshotHeader));
    snapshot.read(queue, false);
    for (size_t i = 0; i < snapshot.memories; ++i) {
        if (m_objects.holdsSharedPointers({snapshot.start + snapshot.starts[i], launch.memories[i].bytes}))
            throw Obstacle(
                "its data holds pointers into shared virtual memory, which would be wrong in another process.");
    }
    snapshot.setState(State::Running);
    return snapshot;
}

void Keeper::launch(spool::Launch launch, const Kernel* kernel, cl_command_queue queue,
                    std::span<const cl_event> waitsFor, const Enqueue& enqueue)
{
    bool isChosen = chooses(launch, kernel);
    const auto skip = [&](const std::string& reason, bool isForLackOfRoom = false) {
        if (isChosen)
            m_folder.add(spool::Skipped{launch.index, launch.kernel, reason, isForLackOfRoom});
    };
    const uint64_t most = m_settings.isTogether ? spool::mostTogether : spool::mostProjects;
    if (isChosen && m_folder.counter(&spool::Counters::chosen)++ >= most) {
        skip("a capture keeps " + std::to_string(most) + " launches at most. Choose fewer with --launches.");
        isChosen = false;
    }
    launch.followsOthers = kernel && kernel->build && kernel->build->hasLaunched.exchange(true);
    if (isInCallback)
        skip("it is enqueued from a callback, where the layer must not wait for its data.");
    const bool standsBy = m_settings.standsBy && m_folder.counter(&spool::Counters::standbyBytes) < spool::allStandbys;
    if (isInCallback || (!isChosen && !standsBy)) {
        enqueue();
        return;
    }

    const std::scoped_lock lock(m_mutex);
    std::optional<Snapshot> snapshot;
    try {
        snapshot = start(launch, kernel, isChosen, queue, waitsFor);
    } catch (const std::system_error& error) {
        std::remove(m_folder.pathOf("launch", launch.index).c_str());
        skip("its data could not be written: " + error.code().message() + ".", true);
    } catch (const std::exception& obstacle) {
        std::remove(m_folder.pathOf("launch", launch.index).c_str());
        skip(obstacle.what());
    }
    cl_event event = enqueue();
    if (!snapshot)
        return;
    const bool hasEnded = event && below(event).clWaitForEvents(1, &event) == CL_SUCCESS;
    if (!isChosen && (hasEnded || !event)) {
        snapshot->setState(State::Empty);
    } else if (!hasEnded) {
        snapshot->setState(event ? State::Failed : State::Refused);
        // Once a device has failed, so does all that follows, and the first is the one to keep.
        m_standby = {};
        m_standbyPath.clear();
    } else {
        try {
            snapshot->read(queue, true);
            snapshot->setState(State::Finished);
        } catch (const Obstacle&) {
            snapshot->setState(State::Failed);
        }
    }
}

} // namespace kernlathe::layer
