#pragma once

#include "core/platform/Descriptor.h"

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace kernlathe {

/// Bytes in both directions between two processes, over a socket or a pair of pipes.
class Stream {
public:
    enum class Direction : uint8_t { In, Out };
    /// Returns when the stream may be ready in that direction, or throws to give up.
    using Wait = std::function<void(Direction)>;

    Stream() = default;
    explicit Stream(Descriptor socket) : m_input(std::move(socket)) {}
    Stream(Descriptor input, Descriptor output) : m_input(std::move(input)), m_output(std::move(output)) {}

    /// Returns false if the other end has closed. Only a socket can take a Memory's sharing handle along.
    bool write(std::string_view bytes, const Wait& wait, int sharingHandle = -1);
    /// Fills all of `bytes`. Returns false if the other end has closed.
    bool read(std::span<char> bytes, const Wait& wait);
    /// The sharing handle that arrived last.
    Descriptor takeAttachment() { return std::move(m_attachment); }

    int handle(Direction direction) const
    {
        return (direction == Direction::Out && m_output ? m_output : m_input).number();
    }

    /// For the caller's messages. Fresh memory for each would cost more than sending it.
    std::string outgoing;
    std::string incoming;

private:
    Descriptor m_input;
    Descriptor m_output; ///< None for a socket.
    Descriptor m_attachment;
};

} // namespace kernlathe
