#pragma once

#include "core/base/Limits.h"
#include "core/platform/Stream.h"
#include "core/protocol/Messages.h"

// Messages over a Stream. Each side first sends its handshake, and then messages, each after its length and before a
// line end, without which srun would hold it back. All functions here return false or nothing if the other end has
// closed.

namespace kernlathe {

/// A line of fixed length with Kernlathe's version and the fingerprint of its messages. Its form must never change, so
/// that any two versions can tell each other who they are.
std::string ownHandshake();

/// The start of every handshake.
constexpr std::string_view handshakeStart = "Kernlathe ";

/// Throws an Error that names both versions if the partner's handshake is not ours. `partner` names it in the message.
bool receiveHandshake(Stream& stream, const Stream::Wait& wait, std::string_view partner);

bool sendMessage(Stream& stream, const message::Any& message, const Stream::Wait& wait, int sharingHandle = -1);
std::optional<message::Any> receiveMessage(Stream& stream, const Stream::Wait& wait,
                                           uint64_t mostBytes = limits::messageBytes);

} // namespace kernlathe
