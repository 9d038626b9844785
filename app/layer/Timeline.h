#pragma once

#include "app/layer/Folder.h"
#include "app/layer/Objects.h"

#include <deque>

namespace kernlathe::layer {

/// Notes each command and its times, without ever waiting for the device. A thread of its own looks for commands that
/// have ended ten times a second, and for a launch that does not.
class Timeline {
public:
    Timeline(const spool::Settings& settings, Folder& folder, const Objects& objects)
        : m_settings(settings), m_folder(folder), m_objects(objects)
    {
    }

    struct Ticket {
        uint64_t serial = 0;
        uint64_t queue = 0;
        std::optional<uint64_t> launch;
    };

    /// Call it before the driver gets the command, which may crash it.
    Ticket begin(spool::Enqueued command, cl_command_queue queue);
    /// Takes over the event, which is null if the driver has refused the command with that error.
    void end(const Ticket& ticket, cl_event event, cl_int error);

    /// Notes the commands that have ended.
    void collect();

private:
    struct Pending {
        Ticket ticket;
        cl_event event = nullptr;
    };

    void takeFinished(std::deque<Pending>& pending, std::vector<cl_event>& done);
    std::optional<uint64_t> busyLaunch() const;
    void startWatching();
    void watch();

    const spool::Settings& m_settings;
    Folder& m_folder;
    const Objects& m_objects;
    std::atomic<uint64_t> m_serial = 0;
    std::once_flag m_watches;
    std::mutex m_mutex;
    std::mutex m_watching; ///< Held while that thread may be in the driver.
    bool m_hasExited = false;
    std::map<uint64_t, std::deque<Pending>> m_pending; ///< By queue.
    std::vector<uint64_t> m_inDriver;                  ///< The launches whose enqueuing has not returned.
};

} // namespace kernlathe::layer
