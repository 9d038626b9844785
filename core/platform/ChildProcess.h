#pragma once

#include "core/base/Units.h"
#include "core/platform/ParentProcess.h"

#include <string>
#include <vector>

namespace kernlathe {

/// How a process ended.
struct ProcessEnd {
    std::string description;    ///< "exit code 1", or "segmentation fault".
    bool isFromOutside = false; ///< By a signal that a user or the system sends, such as SIGKILL.
    bool isBusError = false;
    bool mayLackMemory = false; ///< By the signal with which the system ends a process when memory runs out.
};

/// A process with a Stream to it. It is killed, with all that it has started, when this object goes.
class ChildProcess {
public:
    using Listener = std::function<void(std::string_view)>;

    /// `environment` has NAME=VALUE entries to add or replace. An entry without = removes all inherited variables whose
    /// names start with it. Throws an Error if the program cannot be started.
    ChildProcess(std::vector<std::string> command, const std::vector<std::string>& environment, ProcessLink link);
    ~ChildProcess() { kill(); }
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    Stream& stream() { return m_stream; }
    int id() const { return m_id; }
    bool isRunning() const;
    Bytes residentMemory() const;
    /// This also holds for the processes that it has started.
    void setSuspended(bool isSuspended) const;

    /// Waits at most that long for the stream, and returns whether it is ready. Output that arrives meanwhile goes to
    /// the listeners.
    bool waitFor(Stream::Direction direction, int ms);
    /// Gives the listeners the output that has arrived, without waiting.
    void readOutput();
    /// If the process has ended by itself, the result says how.
    ProcessEnd kill();

    Listener onOutput;
    Listener onErrors;

private:
    int m_id = 0;
#ifdef _WIN32
    Descriptor m_process;
    Descriptor m_job;
#else
    void letLauncherEnd();

    bool m_isLauncher = false;
#endif
    Stream m_stream;
    Descriptor m_output;
    Descriptor m_errors;
};

} // namespace kernlathe
