#include "core/platform/Stream.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace kernlathe {
namespace {

/// A socket message over some bytes, with room for one descriptor.
struct Envelope {
    explicit Envelope(std::span<char> bytes) : part{bytes.data(), bytes.size()}
    {
        header.msg_iov = &part;
        header.msg_iovlen = 1;
        header.msg_control = control.data();
        header.msg_controllen = control.size();
    }

    iovec part;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{};
};

ssize_t writeToSocket(int socket, std::string_view bytes, int attachment)
{
    Envelope envelope({const_cast<char*>(bytes.data()), bytes.size()});
    if (attachment >= 0) {
        const cmsghdr rights{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(envelope.control.data(), &rights, sizeof rights);
        std::memcpy(envelope.control.data() + CMSG_LEN(0), &attachment, sizeof attachment);
    } else {
        envelope.header.msg_controllen = 0;
    }
    return ::sendmsg(socket, &envelope.header, MSG_DONTWAIT | MSG_NOSIGNAL);
}

ssize_t readFromSocket(int socket, std::span<char> bytes, Descriptor& attachment)
{
    Envelope envelope(bytes);
    const ssize_t received = ::recvmsg(socket, &envelope.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    const cmsghdr* control = received > 0 ? CMSG_FIRSTHDR(&envelope.header) : nullptr;
    if (control && control->cmsg_type == SCM_RIGHTS) {
        int descriptor = -1;
        std::memcpy(&descriptor, CMSG_DATA(control), sizeof descriptor);
        attachment = Descriptor(descriptor);
    }
    return received;
}

/// A pipe without a reader raises SIGPIPE, and a library must not change how its program handles signals. So the
/// signal is blocked in this thread for the moment, and taken back if it came.
ssize_t writeToPipe(int pipe, std::string_view bytes)
{
    sigset_t broken;
    sigemptyset(&broken);
    sigaddset(&broken, SIGPIPE);
    sigset_t before;
    ::pthread_sigmask(SIG_BLOCK, &broken, &before);
    const ssize_t written = ::write(pipe, bytes.data(), bytes.size());
    const int problem = errno;
    if (const timespec now{}; written != std::ssize(bytes))
        ::sigtimedwait(&broken, nullptr, &now);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    errno = problem;
    return written;
}

bool mustWait(ssize_t result)
{
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

} // namespace

bool Stream::write(std::string_view bytes, const Wait& wait, int sharingHandle)
{
    while (!bytes.empty()) {
        const ssize_t written =
            m_output ? writeToPipe(m_output.number(), bytes) : writeToSocket(m_input.number(), bytes, sharingHandle);
        if (mustWait(written)) {
            wait(Direction::Out);
            continue;
        }
        if (written < 0)
            return false;
        sharingHandle = -1;
        bytes.remove_prefix(static_cast<size_t>(written));
    }
    return true;
}

bool Stream::read(std::span<char> bytes, const Wait& wait)
{
    while (!bytes.empty()) {
        const ssize_t received = m_output ? ::read(m_input.number(), bytes.data(), bytes.size())
                                          : readFromSocket(m_input.number(), bytes, m_attachment);
        if (mustWait(received)) {
            wait(Direction::In);
            continue;
        }
        if (received <= 0)
            return false;
        bytes = bytes.subspan(static_cast<size_t>(received));
    }
    return true;
}

} // namespace kernlathe
