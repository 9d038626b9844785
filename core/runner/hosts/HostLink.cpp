#include "core/runner/hosts/HostLink.h"

#include "core/base/Log.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/protocol/Channel.h"
#include "core/runner/hosts/Vetting.h"
#include "core/runner/hosts/WorkerCopy.h"

#include <algorithm>

namespace kernlathe {
namespace {

constexpr int linkTickMs = 20;
constexpr double silenceSeconds = 15;

std::vector<std::string> launchCommandOf(const Host& host)
{
    std::vector<std::string> command = host.launcher;
    if (host.worker.empty()) {
        command.emplace_back("sh");
        return command;
    }
    // ssh has a shell split the words again. On Windows that knows only double quotes.
    std::string worker = host.worker;
    if (host.uses("ssh") && lowered(worker).ends_with(".exe"))
        worker = '"' + worker + '"';
    else if (host.uses("ssh"))
        worker = worker.starts_with("~/") ? "~/" + shellWord(worker.substr(2)) : shellWord(worker);
    command.insert(command.end(), {worker, "--serve"});
    return command;
}

std::string lastLinesOf(std::string_view text, size_t most)
{
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, "\r\n")) {
        // ssh frames its warnings with these.
        if (line.find_first_not_of("@ ") != npos)
            lines.push_back(printable(trimmed(line).substr(0, 300)));
    }
    lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), most)));
    return joined(lines, " | ");
}

std::string adviceOn(std::string_view said, const Host& host)
{
    const auto mentions = [&](std::string_view words) { return said.find(words) != npos; };
    if (mentions("Host key verification failed"))
        return "Log in once with ssh in a terminal, to check the host's key.";
    if (host.uses("ssh") && mentions("Permission denied ("))
        return "Kernlathe cannot ask for a password. Use a key with ssh-agent, or set SSH_ASKPASS to a program that "
               "asks.";
    if (mentions("libOpenCL.so"))
        return "Install an OpenCL driver there, with its loader.";
    if (mentions("GLIBC_") || mentions("Exec format error"))
        return fmt::format("Build the worker there, and name it in {}.", hostsFile());
    return "";
}

} // namespace

HostLink::HostLink(Host host, const RunOptions& runOptions)
    : m_host(std::move(host)), m_process(launchCommandOf(m_host), {}, ProcessLink::Launcher)
{
    m_process.onErrors = [this](std::string_view text) {
        constexpr size_t keptBytes = 16 * limits::KiB;
        m_errors += text;
        m_errors.erase(0, m_errors.size() - std::min(m_errors.size(), keptBytes));
    };
    greet(runOptions);
    log().info("Connected to {} through process {}", m_host.name, m_process.id());
    m_errors.clear();
}

void HostLink::greet(const RunOptions& runOptions)
{
    const double seconds = m_host.waitSeconds.value_or(std::clamp(runOptions.timeoutSeconds, 10.0, 60.0));
    Stopwatch waited;
    const auto checkTime = [&] {
        throwIfStopped(runOptions.stop);
        if (waited.ms() > seconds * 1000)
            fail(fmt::format("host '{}' has not started its worker within {:g} s. To allow more, set wait in {}.",
                             m_host.name, seconds, hostsFile()));
    };
    const Stream::Wait wait = [&](Stream::Direction direction) {
        checkTime();
        if (m_process.waitFor(direction, linkTickMs))
            return;
        if (!isOpen())
            fail(fmt::format("cannot connect to host '{}'.", m_host.name));
        const std::string said = lastLinesOf(m_errors, 1);
        if (runOptions.progress)
            runOptions.progress({Progress::Phase::Connecting, m_host.name + (said.empty() ? "" : " (" + said + ")")});
    };
    Stream& stream = m_process.stream();
    if (m_host.worker.empty())
        stream.write(workerCopy().script, wait);
    // A login script may print anything first.
    std::string line;
    for (bool hasCopied = false; line.empty(); checkTime()) {
        line = readLine(wait);
        line.erase(0, std::min(line.find(handshakeStart), line.size()));
        if (trimmed(line) == WorkerCopy::request && !std::exchange(hasCopied, true)) {
            stream.write(workerCopy().program, wait);
            waited = {};
            line.clear();
        }
    }
    if (line != ownHandshake())
        fail(fmt::format("the worker on host '{}' is from {}, but this is {}. Install the same version there.",
                         m_host.name, printable(excerpt(trimmed(line))), trimmed(ownHandshake())));
    stream.write(line, wait);
}

std::string HostLink::readLine(const Stream::Wait& wait)
{
    std::string line;
    for (char next = 0; next != '\n' && line.size() < 64 * limits::KiB; line += next) {
        if (!m_process.stream().read({&next, 1}, wait))
            fail(fmt::format("cannot connect to host '{}'.", m_host.name));
    }
    return line;
}

void HostLink::beginRequest(const std::stop_token& stop)
{
    m_stop = stop;
    m_sinceStop.reset();
    m_hasSentStop = false;
}

void HostLink::send(const message::Any& message)
{
    if (!sendMessage(m_process.stream(), message, [this](Stream::Direction direction) { waitFor(direction); }))
        fail(fmt::format("the connection to host '{}' was lost.", m_host.name));
    m_sinceSent = {};
}

message::Any HostLink::receive(double seconds)
{
    const Stopwatch waited;
    const auto checkTime = [&] {
        keepInTouch();
        if (waited.ms() > seconds * 1000)
            fail(fmt::format("host '{}' has not answered within {:g} s.", m_host.name, seconds));
    };
    const Stream::Wait wait = [&](Stream::Direction direction) {
        checkTime();
        waitFor(direction);
    };
    while (true) {
        checkTime();
        std::optional<message::Any> next;
        try {
            next = receiveMessage(m_process.stream(), wait, limits::hostMessageBytes);
        } catch (const Error& error) {
            if (!isOpen())
                throw;
            fail(fmt::format("host '{}' cannot be understood: {}", m_host.name, error.what()));
        }
        if (!next)
            fail(fmt::format("the connection to host '{}' was lost.", m_host.name));
        if (!std::holds_alternative<message::Signal>(*next))
            return std::move(*next);
    }
}

void HostLink::waitFor(Stream::Direction direction)
{
    for (const Stopwatch silence; !m_process.waitFor(direction, linkTickMs);) {
        if (!isOpen())
            fail(fmt::format("the connection to host '{}' was lost.", m_host.name));
        if (silence.ms() > silenceSeconds * 1000)
            fail(fmt::format("host '{}' has been silent for {:g} s, so the connection counts as lost.", m_host.name,
                             silenceSeconds));
        // While writing, we are in the middle of a message.
        if (direction == Stream::Direction::In)
            keepInTouch();
        else
            giveUpIfStopped();
    }
}

void HostLink::keepInTouch()
{
    giveUpIfStopped();
    if (m_stop.stop_requested() && !std::exchange(m_hasSentStop, true))
        send(message::Signal{message::Signal::Kind::Stop});
    else if (m_sinceSent.ms() > 1000)
        send(message::Signal{});
}

void HostLink::giveUpIfStopped()
{
    if (m_stop.stop_requested() && !m_sinceStop)
        m_sinceStop.emplace();
    if (m_sinceStop && m_sinceStop->ms() > 1500) {
        close();
        throwIfStopped(m_stop);
    }
}

void HostLink::fail(const std::string& sentence)
{
    const ProcessEnd end = m_process.kill();
    m_process.readOutput();
    const std::string said = lastLinesOf(m_errors, 4);
    std::vector<std::string> sentences{sentence};
    if (!said.empty())
        sentences.push_back(fmt::format("Its launcher said: {}{}", said, said.ends_with('.') ? "" : "."));
    else if (!end.isFromOutside && end.description != "exit code 0")
        sentences.push_back(fmt::format("Its launcher ended with {}.", end.description));
    sentences.push_back(adviceOn(said, m_host));
    std::erase(sentences, "");
    throw DriverError({Status::DeviceError, joined(sentences, " ")}, {.death = FailureCause::Death::CutOff});
}

} // namespace kernlathe
