#include "core/platform/ParentProcess.h"

#include "core/base/Limits.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

namespace kernlathe {
namespace {

/// Its workers end by themselves, and a launcher would report a signal as a failure.
bool isLaunched = false;

void waitForEvents(int descriptor, short events)
{
    pollfd watch{descriptor, events, 0};
    while (::poll(&watch, 1, -1) < 0) {
    }
}

bool isLink(int descriptor)
{
    struct stat status{};
    return ::fstat(descriptor, &status) == 0 && (S_ISSOCK(status.st_mode) || S_ISFIFO(status.st_mode));
}

/// Gives the descriptor a number that the programs which a driver starts do not inherit.
Descriptor takenFrom(int standard)
{
    Descriptor taken(::fcntl(standard, F_DUPFD_CLOEXEC, parentSocket));
    const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
    if (nothing.number() < 0)
        throw std::system_error(errno, std::generic_category(), "cannot open /dev/null");
    ::dup2(nothing.number(), standard);
    return taken;
}

} // namespace

std::optional<Stream> connectToParent(ProcessLink link)
{
    const bool hasSocket = link == ProcessLink::Socket;
    isLaunched = link == ProcessLink::Launcher;
    if (!isLink(hasSocket ? parentSocket : STDIN_FILENO))
        return std::nullopt;
    Stream stream =
        hasSocket ? Stream(takenFrom(parentSocket)) : Stream(takenFrom(STDIN_FILENO), takenFrom(STDOUT_FILENO));

    for (const Stream::Direction direction : {Stream::Direction::In, Stream::Direction::Out})
        ::fcntl(stream.handle(direction), F_SETPIPE_SZ, static_cast<int>(limits::MiB));

    // Kernels under development crash often, and a core dump would hold all their data.
    const rlimit noCore{0, 0};
    ::setrlimit(RLIMIT_CORE, &noCore);
    // PR_SET_PDEATHSIG would fire when the parent's starting *thread* ends, so the stream is watched instead.
    std::thread([input = stream.handle(Stream::Direction::In)] {
        waitForEvents(input, POLLRDHUP);
        exitWithChildren();
    }).detach();
    return stream;
}

void waitUntilReady(int handle, Stream::Direction direction)
{
    waitForEvents(handle, direction == Stream::Direction::In ? POLLIN : POLLOUT);
}

void exitWithChildren()
{
    // ChildProcess has made this process the leader of a group.
    if (!isLaunched)
        ::kill(-::getpid(), SIGKILL);
    std::_Exit(EXIT_SUCCESS);
}

CapturedOutput::CapturedOutput()
{
    std::array<int, 2> numbers{};
    if (::pipe2(numbers.data(), O_CLOEXEC) != 0)
        throwSystemError("capture standard output");
    m_pipe = Descriptor(numbers[0]);
    const Descriptor writingEnd(numbers[1]);
    ::fcntl(m_pipe.number(), F_SETFL, O_NONBLOCK);
    ::dup2(writingEnd.number(), STDOUT_FILENO);
}

void CapturedOutput::wait() const
{
    waitUntilReady(m_pipe.number(), Stream::Direction::In);
}

std::string CapturedOutput::take()
{
    std::string text(64 * limits::KiB, '\0');
    text.resize(static_cast<size_t>(std::max<ssize_t>(::read(m_pipe.number(), text.data(), text.size()), 0)));
    return text;
}

} // namespace kernlathe
