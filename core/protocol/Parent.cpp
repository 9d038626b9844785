#include "core/protocol/Parent.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace kernlathe {
namespace {

void waitForParent(short events)
{
    pollfd watch{Channel::helperEnd, events, 0};
    while (::poll(&watch, 1, -1) < 0) {
    }
}

[[noreturn]] void die()
{
    // The runner made this process the leader of a group. Nothing here needs tidying, and a driver may hang if asked
    // to.
    ::kill(-::getpid(), SIGKILL);
    std::_Exit(EXIT_SUCCESS);
}

} // namespace

void Parent::serve(const Handler& handle)
{
    struct stat socket{};
    if (::fstat(Channel::helperEnd, &socket) != 0 || !S_ISSOCK(socket.st_mode)) {
        std::fputs("This program is a part of Kernlathe. Start kernlathe or kernlathe-cli instead.\n", stderr);
        std::_Exit(2);
    }
    ::fcntl(Channel::helperEnd, F_SETFD, FD_CLOEXEC);
    // Kernels under development crash often, and a core dump would hold all their data.
    const rlimit noCore{0, 0};
    ::setrlimit(RLIMIT_CORE, &noCore);
    // PR_SET_PDEATHSIG would fire when the parent's starting *thread* ends, so the socket is watched instead.
    std::thread([] {
        waitForParent(POLLRDHUP);
        die();
    }).detach();

    Parent parent;
    while (true) {
        try {
            std::optional<message::Any> request = parent.m_channel.receive(waitForParent);
            if (!request)
                die();
            handle(*request, parent);
        } catch (const Error& error) {
            parent.send(message::Failure{error.status(), error.diagnostic()});
        } catch (const std::exception& other) {
            parent.send(message::Failure{Status::DeviceError, {{}, Severity::Error, other.what()}});
        }
    }
}

void Parent::send(const message::Any& message)
{
    std::fflush(nullptr);
    if (!m_channel.send(message, waitForParent))
        die();
}

} // namespace kernlathe
