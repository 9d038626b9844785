#pragma once

#include "core/runner/connection/Helper.h"

namespace kernlathe {

/// One running kernlathe-worker, and the way in which data gets to it and back. Destroying it kills the worker.
/// Its functions throw an Error as Helper's do.
class WorkerConnection {
public:
    virtual ~WorkerConnection() = default;
    WorkerConnection(const WorkerConnection&) = delete;
    WorkerConnection& operator=(const WorkerConnection&) = delete;

    /// Sends and receives the messages.
    Helper& helper() { return m_helper; }

    /// Gives the worker the plan's memory as it is now, and returns the request that runs the plan on it.
    message::Execute syncToWorker(const Plan& plan, const WaitLimits& waitLimits);
    /// After a run that has finished: brings what the worker wrote into the plan's results, and touches those.
    void syncFromWorker(const Plan& plan, const WaitLimits& waitLimits);

    /// Whether the results of finished pieces are still there after the worker has died in the middle of a run.
    virtual bool keepsPartialResults() const = 0;

protected:
    WorkerConnection(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                     ProcessLink link);

    /// Makes the memory known to the worker by its id. Its contents need not get there.
    virtual void attach(const Memory& memory, const WaitLimits& waitLimits) = 0;
    virtual void sendContents(const Memory& memory, const WaitLimits& waitLimits) = 0;
    virtual void fetchContents(const Memory& memory, const WaitLimits& waitLimits) = 0;

private:
    struct Attached {
        std::weak_ptr<Memory> memory;
        uint64_t revision = 0; ///< The one that the worker has.
    };

    uint64_t sync(const MemoryPtr& memory, bool isInput, const WaitLimits& waitLimits);

    Helper m_helper;
    std::map<uint64_t, Attached> m_attached;
};

/// A kind of WorkerConnection.
struct Transport {
    /// For all memory of the plans that are sent this way.
    Allocator allocate;
    /// Starts a worker with those changes to its environment, as ChildProcess takes them.
    std::function<std::unique_ptr<WorkerConnection>(const std::vector<std::string>& environment)> connect;
};

/// The worker maps the runner's own memory, so nothing is copied.
Transport sharedMemoryTransport();

/// Messages and data go through the worker's standard input and output. Data is copied only when it has changed.
Transport pipeTransport();

/// Shared memory, unless the environment variable KERNLATHE_CONNECTION is "pipe". Throws an Error for an unknown name.
Transport defaultTransport();

} // namespace kernlathe
