#pragma once

#include "app/python/Waiting.h"
#include "core/tasks/Task.h"

namespace kernlathe::python {

/// The helpers for one device. Many kernels and projects may share them.
struct Connection {
    Runner runner;
    std::vector<std::string> hosts;
    Device device;
};

/// A process that has forked off never destroys it, since the helpers are its parent's.
std::shared_ptr<Connection> connect(const std::string& device, const std::vector<std::string>& hosts);

/// Where the tasks of one kernel or project are done. It keeps their memory from call to call.
class Workplace {
public:
    Workplace(std::shared_ptr<Connection> connection, double timeoutSeconds,
              const std::map<std::string, std::string>& workarounds);

    const Device& device() const { return m_connection->device; }
    Allocator allocator() const { return m_connection->runner.allocator(); }

    /// Calls `work` with a TaskContext, interruptibly. Threads take turns.
    template <typename Work>
    auto within(const Work& work)
    {
        return interruptibly([&](const std::stop_token& stop) {
            const std::scoped_lock turn(m_turn);
            TaskContext context{m_projects, m_options};
            context.options.stop = stop;
            return work(context);
        });
    }

private:
    std::shared_ptr<Connection> m_connection;
    RunOptions m_options;
    std::mutex m_turn;
    ProjectRunner m_projects;
};

} // namespace kernlathe::python
