#pragma once

#include "core/base/Stopwatch.h"
#include "core/protocol/Channel.h"

namespace kernlathe {

/// How long, and on what terms, to wait for a helper.
struct WaitLimits {
    std::string activity; ///< "running kernel 'sepia'", for the message if it goes wrong.
    double seconds = 60;
    Bytes growth; ///< How much its resident memory may grow meanwhile; 0 for any amount.
    std::stop_token stop;
    std::string adviceOnCrash;
    double wakefulMs = 0; ///< For this long the caller does not sleep, since waking it would delay the answer.
};

/// A helper process, seen from its parent. It and all that it started are killed when this object goes.
class Helper {
public:
    /// `title` names it in messages, as "the driver". `environment` has NAME=VALUE entries to add or replace. An
    /// entry without = removes all inherited variables whose names start with it.
    Helper(const std::string& program, std::string title, const std::vector<std::string>& environment = {});
    ~Helper();
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;

    /// These two throw an Error if the helper dies, outlasts the patience or is stopped. It is dead then.
    void send(const message::Any& message, const WaitLimits& waitLimits, const Descriptor& attachment = {});
    message::Any receive(const WaitLimits& waitLimits);

    bool isRunning() const;
    int processId() const { return m_process; }

    /// What it wrote to standard output, or to standard error, since the last call.
    std::string takePrinted();
    std::string takeErrors();

    using Listener = std::function<void(std::string_view)>;

    /// Hands over all of its standard error as it arrives. takeErrors() has only the end of a long text.
    void listenToErrors(Listener listener) { m_errors.listener = std::move(listener); }

private:
    struct Pipe {
        Descriptor end;
        std::string text;
        Listener listener;
        void drain(bool keepEnd);
    };

    template <typename Exchange>
    auto watched(const WaitLimits& waitLimits, Exchange exchange);
    void waitFor(short events, const WaitLimits& waitLimits, const Stopwatch& waited, std::optional<Bytes>& baseline);
    [[noreturn]] void throwDeath(const WaitLimits& waitLimits);
    int kill();

    std::string m_title;
    int m_process = 0;
    Channel m_channel{{}};
    Pipe m_printed;
    Pipe m_errors;
};

} // namespace kernlathe
