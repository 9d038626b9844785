#pragma once

#include "core/model/RunOptions.h"
#include "core/platform/ChildProcess.h"
#include "core/protocol/Messages.h"
#include "core/runner/hosts/Host.h"

namespace kernlathe {

/// Messages to and from `kernlathe-worker --serve` on a host, through its launcher. Destroying it ends the processes on
/// both sides. After any Error from here the link is closed.
class HostLink {
public:
    /// Starts the launcher, and waits for the worker.
    HostLink(Host host, const RunOptions& runOptions);

    bool isOpen() const { return m_process.isRunning(); }
    void close() { m_process.kill(); }

    /// Call this before the messages of each request. A stop then reaches the host, and closes the link only if the
    /// host does not answer it promptly.
    void beginRequest(const std::stop_token& stop);
    void send(const message::Any& message);
    /// Signals are not returned, and do not renew the time limit.
    message::Any receive(double seconds);

private:
    void greet(const RunOptions& runOptions);
    std::string readLine(const Stream::Wait& wait);
    void waitFor(Stream::Direction direction);
    void keepInTouch();
    void giveUpIfStopped();
    /// Closes the link, and adds what the launcher has said to the sentence.
    [[noreturn]] void fail(const std::string& sentence);

    Host m_host;
    std::string m_errors;
    ChildProcess m_process;
    std::stop_token m_stop;
    std::optional<Stopwatch> m_sinceStop;
    bool m_hasSentStop = false;
    Stopwatch m_sinceSent;
};

} // namespace kernlathe
