#pragma once

#include "core/base/Pause.h"
#include "core/platform/ChildProcess.h"
#include "core/protocol/Messages.h"

#include <stop_token>

namespace kernlathe {

/// How long to wait for a helper process, and what else ends the wait.
struct WaitLimits {
    std::string activity; ///< "running kernel 'sepia'", for the message if it goes wrong.
    double seconds = 60;
    Bytes growth; ///< How much its resident memory may grow meanwhile; 0 for any amount.
    std::stop_token stop;
    std::string adviceOnCrash;
    double busyWaitMs = 0; ///< For this long the caller polls without sleeping, since waking up would delay the answer.
    Pause* pause = nullptr; ///< The helper is suspended while it is wanted.
};

/// One of Kernlathe's helper processes, as the runner sees it. It is killed when this object goes.
class Helper {
public:
    using Listener = ChildProcess::Listener;

    /// `title` names it in messages, as in "the driver". See ChildProcess for the other parameters.
    Helper(const std::vector<std::string>& command, std::string title, const std::vector<std::string>& environment = {},
           ProcessLink link = ProcessLink::Socket);

    /// These two throw an Error if the helper dies, passes a limit or is stopped. It has been killed by then.
    void send(const message::Any& message, const WaitLimits& waitLimits, int sharingHandle = -1);
    message::Any receive(const WaitLimits& waitLimits);

    bool isRunning() const { return m_process.isRunning(); }
    int processId() const { return m_process.id(); }

    /// What it has written to standard output since the last call.
    std::string takePrinted();
    /// The same for standard error. Of a long text, only the end is kept.
    std::string takeErrors();
    /// The listener gets all of its standard error as that arrives.
    void listenToErrors(Listener listener) { m_errorListener = std::move(listener); }

private:
    /// One call of send() or receive().
    struct Exchange {
        const WaitLimits& limits;
        Stopwatch waited;
        std::optional<Bytes> memoryAtStart;
        double pausedMs = 0;
    };

    template <typename Transfer>
    auto supervised(Exchange& exchange, Transfer transfer);
    void waitFor(Stream::Direction direction, Exchange& exchange);
    void sitOut(Pause& pause, Exchange& exchange);
    void throwIfLate(const Exchange& exchange) const;
    [[noreturn]] void throwDeath(const WaitLimits& waitLimits);
    void addPrinted(std::string_view text);
    void addErrors(std::string_view text);

    std::string m_program;
    std::string m_title;
    bool m_hasShakenHands = false;
    std::string m_printed;
    std::string m_errors;
    Listener m_errorListener;
    ChildProcess m_process;
};

/// The answer, if it is of the expected kind. A Failure is thrown as the Error that it was in the helper.
template <typename Expected>
Expected expectAnswer(message::Any answer)
{
    if (const auto* failure = std::get_if<message::Failure>(&answer))
        throw DriverError({failure->status, failure->diagnostic.message, failure->diagnostic.place}, failure->cause);
    if (!std::holds_alternative<Expected>(answer))
        throw Error(Status::Crashed, "a helper process sent an answer that does not fit the request.");
    return std::get<Expected>(std::move(answer));
}

} // namespace kernlathe
