#pragma once

#include "core/platform/Stream.h"

#include <optional>
#include <string>

// What a helper process needs of the system to talk to the process that started it.

namespace kernlathe {

/// Where the Stream between a process and its child runs.
enum class ProcessLink : uint8_t {
    Socket,          ///< Over a socket of its own, which can pass shared memory. Standard output stays free.
    StandardStreams, ///< Over the child's standard input and output.
    /// Likewise, through a program of the user's such as ssh. That is looked for on the PATH, has no terminal to ask
    /// questions on, and gets a moment to end by itself.
    Launcher
};

/// The descriptor on which a child finds its socket.
constexpr int parentSocket = 3;

/// Returns nothing if the process was started without such a link. Otherwise the process will exit, with all that it
/// has started, as soon as the parent closes the stream. It writes no core dump.
std::optional<Stream> connectToParent(ProcessLink link);

/// Waits without a limit.
void waitUntilReady(int handle, Stream::Direction direction);

/// Ends this process and all that it has started. Nothing is tidied up, because a driver may hang if it is asked to.
[[noreturn]] void exitWithChildren();

/// Catches all that the process writes to its standard output from now on.
class CapturedOutput {
public:
    CapturedOutput();

    /// Returns when there is something to take.
    void wait() const;
    /// What has been written since the last call, up to the size of a pipe. It does not wait.
    std::string take();

private:
    Descriptor m_pipe;
};

} // namespace kernlathe
