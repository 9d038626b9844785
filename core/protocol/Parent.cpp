#include "core/protocol/Parent.h"

#include "core/protocol/Channel.h"

#include <cstdio>
#include <thread>

namespace kernlathe {
namespace {

[[noreturn]] void exitWithComplaint(const char* sentence)
{
    std::fprintf(stderr, "%s\n", sentence);
    std::_Exit(2);
}

} // namespace

Parent::Parent(Stream stream)
    : m_stream(std::move(stream)),
      m_wait([this](Stream::Direction direction) { waitUntilReady(m_stream.handle(direction), direction); })
{
}

void Parent::serve(ProcessLink link, const Handler& handle)
{
    std::optional<Stream> stream = connectToParent(link);
    if (!stream)
        exitWithComplaint("This program is a part of Kernlathe. Start kernlathe or kernlathe-cli instead.");
    Parent parent(std::move(*stream));
    parent.shakeHands();
    if (link == ProcessLink::StandardStreams)
        parent.forwardOutput();

    for (double awakeMs = 0;;) {
        parent.answering([&] {
            const Stopwatch idle;
            std::optional<message::Any> request = receiveMessage(parent.m_stream, [&](Stream::Direction direction) {
                if (idle.ms() >= awakeMs)
                    parent.m_wait(direction);
            });
            if (!request)
                exitWithChildren();
            const auto* wake = std::get_if<message::Wake>(&*request);
            awakeMs = wake ? static_cast<double>(wake->microseconds) / 1000 : 0;
            if (!wake)
                handle(*request, parent);
        });
    }
}

void Parent::answering(const std::function<void()>& work)
{
    try {
        work();
    } catch (const Error& error) {
        send(message::Failure{error.status(), error.diagnostic(), causeOf(error)});
    } catch (const std::bad_alloc&) {
        send(message::Failure{
            Status::DeviceError, {{}, Severity::Error, "a helper process ran out of memory."}, {.lacksMemory = true}});
    } catch (const std::exception& other) {
        send(message::Failure{Status::DeviceError, {{}, Severity::Error, other.what()}});
    }
}

void Parent::shakeHands()
{
    try {
        if (!m_stream.write(ownHandshake(), m_wait) ||
            !receiveHandshake(m_stream, m_wait, "The program that started this one"))
            exitWithChildren();
    } catch (const Error& error) {
        exitWithComplaint(error.what());
    }
}

void Parent::forwardOutput()
{
    m_output.emplace();
    // A kernel that prints more than a pipe holds would otherwise wait for ever.
    std::thread([this] {
        while (true) {
            m_output->wait();
            const std::scoped_lock lock(m_sending);
            sendOutput();
        }
    }).detach();
}

void Parent::sendOutput()
{
    std::string text = m_output ? m_output->take() : "";
    if (!text.empty() && !sendMessage(m_stream, message::Printed{std::move(text)}, m_wait))
        exitWithChildren();
}

void Parent::send(const message::Any& message)
{
    std::fflush(nullptr);
    const std::scoped_lock lock(m_sending);
    sendOutput();
    if (!sendMessage(m_stream, message, m_wait))
        exitWithChildren();
}

} // namespace kernlathe
