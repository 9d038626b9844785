#pragma once

#include "core/platform/ParentProcess.h"
#include "core/protocol/Messages.h"

#include <mutex>

namespace kernlathe {

/// The runner, as a helper process sees it.
class Parent {
public:
    using Handler = std::function<void(message::Any& request, Parent& parent)>;

    /// Passes each request to the handler, and answers with Failure if that throws. The process exits as soon as the
    /// parent is gone, even in the middle of a request.
    [[noreturn]] static void serve(ProcessLink link, const Handler& handle);

    /// All that the process has printed so far reaches the parent before the message does.
    /// Any thread may call it.
    void send(const message::Any& message);
    /// Answers with Failure if the work throws.
    void answering(const std::function<void()>& work);
    Descriptor takeAttachment() { return m_stream.takeAttachment(); }

private:
    explicit Parent(Stream stream);

    void shakeHands();
    void forwardOutput();
    void sendOutput();

    Stream m_stream;
    Stream::Wait m_wait;
    std::optional<CapturedOutput> m_output; ///< Set where the messages have taken the place of standard output.
    std::mutex m_sending;
};

} // namespace kernlathe
