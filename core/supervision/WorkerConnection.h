#pragma once

#include "core/supervision/MemoryMirror.h"

namespace kernlathe {

/// One running kernlathe-worker, and the way in which data gets to it and back. Destroying it kills the worker.
/// Its functions throw an Error as Helper's do.
class WorkerConnection : public MemoryMirror {
public:
    /// Sends and receives the messages.
    Helper& helper() { return m_helper; }

    /// Whether the results of finished pieces are still there after the worker has died in the middle of a run.
    virtual bool keepsPartialResults() const = 0;

protected:
    WorkerConnection(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                     ProcessLink link);

private:
    Helper m_helper;
};

/// A kind of WorkerConnection.
struct Transport {
    /// For all memory of the plans that are sent this way.
    Allocator allocate;
    /// Starts a worker with those changes to its environment, as ChildProcess takes them.
    std::function<std::unique_ptr<WorkerConnection>(const std::vector<std::string>& environment)> connect;
};

std::string installedWorker();

/// The worker maps the runner's own memory, so nothing is copied.
Transport sharedMemoryTransport(const std::string& worker = installedWorker());

/// Messages and data go through the worker's standard input and output. Data is copied only when it has changed.
Transport pipeTransport(const std::string& worker = installedWorker());

/// Shared memory, unless the environment variable KERNLATHE_CONNECTION is "pipe". Throws an Error for an unknown name.
Transport defaultTransport();

} // namespace kernlathe
