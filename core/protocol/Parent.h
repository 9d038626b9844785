#pragma once

#include "core/protocol/Channel.h"

namespace kernlathe {

/// The runner, seen from a helper.
class Parent {
public:
    using Handler = std::function<void(message::Any& request, Parent& parent)>;

    /// Hands over each request, and answers with Failure if the handler throws. It ends the process, and all that the
    /// process started, as soon as the parent is gone, even in the middle of a request.
    [[noreturn]] static void serve(const Handler& handle);

    /// Whatever was printed before is out when the message arrives.
    void send(const message::Any& message);
    Descriptor takeAttachment() { return m_channel.takeAttachment(); }

private:
    Parent() = default;

    Channel m_channel{Descriptor(Channel::helperEnd)};
};

} // namespace kernlathe
