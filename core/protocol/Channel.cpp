#include "core/protocol/Channel.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/base/Version.h"

#include <cstring>

namespace kernlathe {
namespace {

constexpr size_t handshakeBytes = 48;

} // namespace

std::string ownHandshake()
{
    std::string line = fmt::format("{}{} ({})", handshakeStart, productVersion(), message::layoutFingerprint());
    line.resize(handshakeBytes - 1, ' ');
    return line + '\n';
}

bool receiveHandshake(Stream& stream, const Stream::Wait& wait, std::string_view partner)
{
    std::string theirs(handshakeBytes, '\0');
    if (!stream.read(theirs, wait))
        return false;
    const std::string ours = ownHandshake();
    if (theirs == ours)
        return true;
    throw Error(Status::DeviceError,
                fmt::format("{} is from {}, but this is {}. Install Kernlathe again, so that all its parts match.",
                            partner, theirs.starts_with(handshakeStart) ? trimmed(theirs) : "an unknown version",
                            trimmed(ours)));
}

bool sendMessage(Stream& stream, const message::Any& message, const Stream::Wait& wait, int sharingHandle)
{
    std::string& frame = stream.outgoing;
    frame.assign(sizeof(uint64_t), '\0');
    message::encode(message, frame);
    const uint64_t size = frame.size() - sizeof size;
    if (size > limits::messageBytes)
        refuse({}, "the program and its steps take {}; the limit is {}.", toString(Bytes{size}),
               toString(Bytes{limits::messageBytes}));
    std::memcpy(frame.data(), &size, sizeof size);
    frame += '\n';
    return stream.write(frame, wait, sharingHandle);
}

std::optional<message::Any> receiveMessage(Stream& stream, const Stream::Wait& wait, uint64_t mostBytes)
{
    uint64_t size = 0;
    if (!stream.read({reinterpret_cast<char*>(&size), sizeof size}, wait))
        return std::nullopt;
    if (size > mostBytes)
        throw Error(Status::Crashed, "a helper process sent a damaged message: its length is impossible.");
    std::string& bytes = stream.incoming;
    bytes.resize(size + 1);
    if (!stream.read(bytes, wait))
        return std::nullopt;
    return message::decode({bytes.data(), size});
}

} // namespace kernlathe
