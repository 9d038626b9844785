#pragma once

#include "app/layer/Contents.h"

namespace kernlathe::layer {

/// Decides which launches are kept, and takes their snapshots. Such a launch runs by itself: the Keeper waits for all
/// that it depends on, and then for its end.
class Keeper {
public:
    Keeper(const spool::Settings& settings, Folder& folder, const Objects& objects)
        : m_settings(settings), m_folder(folder), m_objects(objects)
    {
    }

    /// Gives the launch to the driver, and returns its event; null if it is refused.
    using Enqueue = std::function<cl_event()>;

    /// Calls `enqueue` once, whatever becomes of the snapshot. `launch` has its index, its kernel's name and its range.
    /// `kernel` may be null.
    void launch(spool::Launch launch, const Kernel* kernel, cl_command_queue queue, std::span<const cl_event> waitsFor,
                const Enqueue& enqueue);

    /// Set while the thread is in a callback of the program, where it must not wait for the device.
    static thread_local bool isInCallback;

private:
    class Snapshot;

    bool chooses(const spool::Launch& launch, const Kernel* kernel);
    Snapshot start(spool::Launch& launch, const Kernel* kernel, bool isChosen, cl_command_queue queue,
                   std::span<const cl_event> waitsFor);
    void makeRoom(Snapshot& snapshot, const spool::Launch& launch, bool isChosen);
    void waitForTurn(cl_command_queue queue, std::span<const cl_event> waitsFor, bool isPatient) const;

    const spool::Settings& m_settings;
    Folder& m_folder;
    const Objects& m_objects;
    std::mutex m_choosing;
    std::set<uint64_t> m_seenKernels;
    std::mutex m_mutex; ///< Held from before a snapshot until its launch has ended.
    std::set<uint64_t> m_savedPrograms;
    Mapping m_standby;
    std::string m_standbyPath;
};

} // namespace kernlathe::layer
