#include "core/protocol/Channel.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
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

} // namespace

bool Channel::send(const message::Any& message, const Wait& wait, const Descriptor& attachment)
{
    std::string frame = message::encode(message);
    const uint64_t size = frame.size();
    if (size > limits::messageBytes)
        refuse({}, "the program and its steps take {}; the limit is {}.", toString(Bytes{size}),
               toString(Bytes{limits::messageBytes}));
    frame.insert(0, reinterpret_cast<const char*>(&size), sizeof size);

    for (size_t done = 0; done < frame.size();) {
        Envelope envelope({frame.data() + done, frame.size() - done});
        if (attachment && done == 0) {
            const cmsghdr rights{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
            const int descriptor = attachment.number();
            std::memcpy(envelope.control.data(), &rights, sizeof rights);
            std::memcpy(envelope.control.data() + CMSG_LEN(0), &descriptor, sizeof descriptor);
        } else {
            envelope.header.msg_controllen = 0;
        }
        const ssize_t sent = ::sendmsg(number(), &envelope.header, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0)
            done += static_cast<size_t>(sent);
        else if (errno == EAGAIN || errno == EINTR)
            wait(POLLOUT);
        else
            return false;
    }
    return true;
}

std::optional<message::Any> Channel::receive(const Wait& wait)
{
    uint64_t size = 0;
    if (!receiveExactly({reinterpret_cast<char*>(&size), sizeof size}, wait))
        return std::nullopt;
    if (size > limits::messageBytes)
        throw Error(Status::Crashed, "a helper sent a damaged message: its length is impossible.");
    std::string bytes(size, '\0');
    if (!receiveExactly(bytes, wait))
        return std::nullopt;
    return message::decode(bytes);
}

bool Channel::receiveExactly(std::span<char> bytes, const Wait& wait)
{
    while (!bytes.empty()) {
        Envelope envelope(bytes);
        const ssize_t received = ::recvmsg(number(), &envelope.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
        if (received < 0 && (errno == EAGAIN || errno == EINTR)) {
            wait(POLLIN);
            continue;
        }
        if (received <= 0)
            return false;
        if (const cmsghdr* control = CMSG_FIRSTHDR(&envelope.header); control && control->cmsg_type == SCM_RIGHTS) {
            int descriptor = -1;
            std::memcpy(&descriptor, CMSG_DATA(control), sizeof descriptor);
            m_attachment = Descriptor(descriptor);
        }
        bytes = bytes.subspan(static_cast<size_t>(received));
    }
    return true;
}

} // namespace kernlathe
