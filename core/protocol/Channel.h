#pragma once

#include "core/platform/Descriptor.h"
#include "core/protocol/Messages.h"

namespace kernlathe {

/// One end of the socket between the runner and a helper. A message can take a descriptor along.
class Channel {
public:
    /// The descriptor that a helper finds its end on. Standard output belongs to the kernels' printf.
    static constexpr int helperEnd = 3;

    /// Returns when the socket may be ready for these poll events, or throws to give up.
    using Wait = std::function<void(short events)>;

    explicit Channel(Descriptor socket) : m_socket(std::move(socket)) {}

    /// Returns false if the other end has closed.
    bool send(const message::Any& message, const Wait& wait, const Descriptor& attachment = {});
    /// Returns nothing if the other end has closed.
    std::optional<message::Any> receive(const Wait& wait);

    /// The descriptor that came with the last message.
    Descriptor takeAttachment() { return std::move(m_attachment); }
    int number() const { return m_socket.number(); }

private:
    bool receiveExactly(std::span<char> bytes, const Wait& wait);

    Descriptor m_socket;
    Descriptor m_attachment;
};

} // namespace kernlathe
