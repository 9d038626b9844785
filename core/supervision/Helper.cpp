#include "core/supervision/Helper.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/platform/CrashNote.h"
#include "core/protocol/Channel.h"

namespace kernlathe {

Helper::Helper(const std::vector<std::string>& command, std::string title, const std::vector<std::string>& environment,
               ProcessLink link)
    : m_program(command.at(0)), m_title(std::move(title)), m_process(command, environment, link)
{
    m_process.onOutput = [this](std::string_view text) { addPrinted(text); };
    m_process.onErrors = [this](std::string_view text) { addErrors(text); };
}

template <typename Transfer>
auto Helper::supervised(Exchange& exchange, Transfer transfer)
{
    const Stream::Wait wait = [&](Stream::Direction direction) { waitFor(direction, exchange); };
    Stream& stream = m_process.stream();
    try {
        throwIfStopped(exchange.limits.stop);
        if (!std::exchange(m_hasShakenHands, true)) {
            // A helper that has refused ours and exited has still sent its own, which says more than its death.
            stream.write(ownHandshake(), wait);
            if (!receiveHandshake(stream, wait, "'" + m_program + "'"))
                throwDeath(exchange.limits);
        }
        auto result = transfer(stream, wait);
        if (!result)
            throwDeath(exchange.limits);
        return result;
    } catch (const Error&) {
        m_process.kill();
        throw;
    }
}

void Helper::send(const message::Any& message, const WaitLimits& waitLimits, int sharingHandle)
{
    Exchange exchange{waitLimits};
    supervised(exchange, [&](Stream& stream, const Stream::Wait& wait) {
        return sendMessage(stream, message, wait, sharingHandle);
    });
}

message::Any Helper::receive(const WaitLimits& waitLimits)
{
    Exchange exchange{waitLimits};
    const auto receiveAnswer = [&](Stream& stream, const Stream::Wait& wait) {
        std::optional<message::Any> next = receiveMessage(stream, wait);
        for (; next && std::holds_alternative<message::Printed>(*next); next = receiveMessage(stream, wait)) {
            addPrinted(std::get<message::Printed>(*next).text);
            // Printing is no progress: an endless loop may do it.
            throwIfStopped(waitLimits.stop);
            throwIfLate(exchange);
        }
        return next;
    };
    return supervised(exchange, receiveAnswer).value_or(message::Failure{});
}

void Helper::waitFor(Stream::Direction direction, Exchange& exchange)
{
    constexpr int tickMs = 20;
    const WaitLimits& limits = exchange.limits;
    if (limits.growth.count != 0) {
        const Bytes resident = m_process.residentMemory();
        exchange.memoryAtStart = exchange.memoryAtStart.value_or(resident);
        if (resident.count > exchange.memoryAtStart->count + limits.growth.count)
            throw DriverError(
                {Status::BuildFailed, fmt::format("{} took more than {} of memory while {}, and was stopped.", m_title,
                                                  toString(limits.growth), limits.activity)},
                {.lacksMemory = true});
    }
    const bool isReady = m_process.waitFor(direction, exchange.waited.ms() < limits.busyWaitMs ? 0 : tickMs);
    throwIfStopped(limits.stop);
    if (isReady)
        return;
    if (!isRunning())
        throwDeath(limits);
    throwIfLate(exchange);
    if (limits.pause && limits.pause->isWanted())
        sitOut(*limits.pause, exchange);
}

void Helper::sitOut(Pause& pause, Exchange& exchange)
{
    const Stopwatch watch;
    m_process.setSuspended(true);
    // A last message may say that it has gone on to something else.
    if (!m_process.waitFor(Stream::Direction::In, 1))
        pause.sitOut(exchange.limits.stop);
    m_process.setSuspended(false);
    exchange.pausedMs += watch.ms();
}

void Helper::throwIfLate(const Exchange& exchange) const
{
    if (exchange.waited.ms() - exchange.pausedMs > exchange.limits.seconds * 1000)
        throw Error(Status::TimedOut, fmt::format("{} was still {} after {:g} s, and was stopped.", m_title,
                                                  exchange.limits.activity, exchange.limits.seconds));
}

void Helper::throwDeath(const WaitLimits& waitLimits)
{
    using Death = FailureCause::Death;
    const ProcessEnd end = m_process.kill();
    m_process.readOutput();
    FailureCause cause{.death = end.isFromOutside ? Death::Killed
                                : end.isBusError  ? Death::BusError
                                                  : Death::Crashed,
                       .lastOutput = crashOutputIn(m_errors)};
    cause.lacksMemory =
        end.mayLackMemory || cause.lastOutput.find("bad_alloc") != npos || cause.lastOutput.find("of memory") != npos;
    std::vector<std::string> sentences{
        fmt::format("{} crashed while {} ({}).", m_title, waitLimits.activity, end.description), cause.lastOutput,
        waitLimits.adviceOnCrash};
    std::erase(sentences, "");
    throw DriverError({Status::Crashed, joined(sentences, " ")}, cause);
}

void Helper::addPrinted(std::string_view text)
{
    m_printed += text.substr(0, limits::printedBytes - m_printed.size());
}

void Helper::addErrors(std::string_view text)
{
    constexpr size_t keptBytes = 256 * limits::KiB;
    if (m_errorListener)
        m_errorListener(text);
    m_errors += text;
    if (m_errors.size() > 2 * keptBytes)
        m_errors.erase(0, m_errors.size() - keptBytes);
}

std::string Helper::takePrinted()
{
    m_process.readOutput();
    if (m_printed.size() >= limits::printedBytes)
        m_printed += fmt::format("\n[What was printed after {} is left out.]\n", toString(Bytes{limits::printedBytes}));
    return std::exchange(m_printed, {});
}

std::string Helper::takeErrors()
{
    m_process.readOutput();
    return std::exchange(m_errors, {});
}

} // namespace kernlathe
