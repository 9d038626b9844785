#include "core/runner/connection/Helper.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/platform/CrashNote.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

namespace kernlathe {
namespace {

constexpr int tickMs = 20;

struct Ends {
    Descriptor ours;
    Descriptor theirs;
};

/// Their end is moved above the numbers that it will be given in the helper, so that no move overwrites another.
Ends endsOf(int result, const std::array<int, 2>& numbers)
{
    if (result != 0)
        throwSystemError("connect to a helper");
    const Descriptor low(numbers[1]);
    ::fcntl(numbers[0], F_SETFL, O_NONBLOCK);
    return {Descriptor(numbers[0]), Descriptor(::fcntl(low.number(), F_DUPFD_CLOEXEC, Channel::helperEnd + 1))};
}

Ends makePipe()
{
    std::array<int, 2> numbers{};
    return endsOf(::pipe2(numbers.data(), O_CLOEXEC), numbers);
}

Ends makeSocket()
{
    std::array<int, 2> numbers{};
    return endsOf(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, numbers.data()), numbers);
}

std::vector<std::string> environmentWith(const std::vector<std::string>& changes)
{
    std::vector<std::string> entries = changes;
    const auto isRemoval = [](const std::string& change) { return change.find('=') == npos; };
    std::erase_if(entries, isRemoval);
    for (char** each = environ; *each; ++each) {
        const std::string_view entry(*each);
        const std::string_view name = entry.substr(0, entry.find('=') + 1);
        const auto takesAway = [&](const std::string& change) {
            return isRemoval(change) ? name.starts_with(change) : change.starts_with(name);
        };
        if (std::ranges::none_of(changes, takesAway))
            entries.emplace_back(entry);
    }
    return entries;
}

Bytes residentMemory(int process)
{
    uint64_t all = 0;
    uint64_t resident = 0;
    std::ifstream(fmt::format("/proc/{}/statm", process)) >> all >> resident;
    return {resident * static_cast<uint64_t>(::sysconf(_SC_PAGESIZE))};
}

} // namespace

Helper::Helper(const std::string& program, std::string title, const std::vector<std::string>& environment)
    : m_title(std::move(title))
{
    Ends socket = makeSocket();
    Ends printed = makePipe();
    Ends errors = makePipe();
    std::vector<std::string> entries = environmentWith(environment);
    std::vector<char*> variables;
    variables.reserve(entries.size() + 1);
    for (std::string& entry : entries)
        variables.push_back(entry.data());
    variables.push_back(nullptr);
    std::string name = program;
    const std::array<char*, 2> arguments{name.data(), nullptr};

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, printed.theirs.number(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors.theirs.number(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, socket.theirs.number(), Channel::helperEnd);

    // In a group of its own it gets no Ctrl+C, and dies together with the linker that its driver started.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

    const int problem =
        ::posix_spawn(&m_process, program.c_str(), &files, &attributes, arguments.data(), variables.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (problem != 0) {
        errno = problem;
        throwSystemError(fmt::format("start '{}', which is part of Kernlathe", program));
    }
    m_channel = Channel(std::move(socket.ours));
    m_printed.end = std::move(printed.ours);
    m_errors.end = std::move(errors.ours);
}

Helper::~Helper()
{
    kill();
}

template <typename Exchange>
auto Helper::watched(const WaitLimits& waitLimits, Exchange exchange)
{
    const Stopwatch waited;
    std::optional<Bytes> baseline;
    try {
        throwIfStopped(waitLimits.stop);
        auto result = exchange([&](short events) { waitFor(events, waitLimits, waited, baseline); });
        if (!result)
            throwDeath(waitLimits);
        return result;
    } catch (const Error&) {
        kill();
        throw;
    }
}

void Helper::send(const message::Any& message, const WaitLimits& waitLimits, const Descriptor& attachment)
{
    watched(waitLimits, [&](const Channel::Wait& wait) { return m_channel.send(message, wait, attachment); });
}

message::Any Helper::receive(const WaitLimits& waitLimits)
{
    return watched(waitLimits, [&](const Channel::Wait& wait) { return m_channel.receive(wait); })
        .value_or(message::Failure{});
}

void Helper::waitFor(short events, const WaitLimits& waitLimits, const Stopwatch& waited,
                     std::optional<Bytes>& baseline)
{
    if (waitLimits.growth.count != 0) {
        const Bytes resident = residentMemory(m_process);
        baseline = baseline.value_or(resident);
        if (resident.count > baseline->count + waitLimits.growth.count)
            throw Error(Status::BuildFailed, fmt::format("{} took more than {} of memory while {}, and was stopped.",
                                                         m_title, toString(waitLimits.growth), waitLimits.activity));
    }
    std::array<pollfd, 3> watch{
        {{m_channel.number(), events, 0}, {m_printed.end.number(), POLLIN, 0}, {m_errors.end.number(), POLLIN, 0}}};
    ::poll(watch.data(), watch.size(), waited.ms() < waitLimits.wakefulMs ? 0 : tickMs);
    if (watch[1].revents != 0)
        m_printed.drain(false);
    if (watch[2].revents != 0)
        m_errors.drain(true);
    throwIfStopped(waitLimits.stop);
    if (watch[0].revents != 0)
        return;
    if (!isRunning())
        throwDeath(waitLimits);
    if (waited.ms() > waitLimits.seconds * 1000)
        throw Error(Status::TimedOut, fmt::format("{} was still {} after {:g} s, and was stopped.", m_title,
                                                  waitLimits.activity, waitLimits.seconds));
}

bool Helper::isRunning() const
{
    siginfo_t info{};
    return m_process != 0 && ::waitid(P_PID, static_cast<id_t>(m_process), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid == 0;
}

void Helper::throwDeath(const WaitLimits& waitLimits)
{
    const int status = kill();
    m_errors.drain(true);
    std::string how = fmt::format("exit code {}", WEXITSTATUS(status));
    if (WIFSIGNALED(status))
        how =
            WTERMSIG(status) == SIGKILL ? "killed, perhaps for lack of memory" : lowered(::strsignal(WTERMSIG(status)));
    std::vector<std::string> sentences{fmt::format("{} crashed while {} ({}).", m_title, waitLimits.activity, how),
                                       lastWordsIn(m_errors.text), waitLimits.adviceOnCrash};
    std::erase(sentences, "");
    throw Error(Status::Crashed, joined(sentences, " "));
}

int Helper::kill()
{
    int status = 0;
    if (m_process != 0) {
        ::kill(-m_process, SIGKILL);
        while (::waitpid(m_process, &status, 0) < 0 && errno == EINTR) {
        }
        m_process = 0;
    }
    return status;
}

std::string Helper::takePrinted()
{
    m_printed.drain(false);
    if (m_printed.text.size() >= limits::printedBytes)
        m_printed.text +=
            fmt::format("\n[What was printed after {} is left out.]\n", toString(Bytes{limits::printedBytes}));
    return std::exchange(m_printed.text, {});
}

std::string Helper::takeErrors()
{
    m_errors.drain(true);
    return std::exchange(m_errors.text, {});
}

void Helper::Pipe::drain(bool keepEnd)
{
    // A pipe holds 64 KiB. Reading no more than twice that keeps an endless printer from holding up the deadline.
    constexpr size_t keptErrors = 256 * limits::KiB;
    std::array<char, 16 * limits::KiB> block; // NOLINT(cppcoreguidelines-pro-type-member-init): read() fills it.
    for (int round = 0; end && round < 8; ++round) {
        const ssize_t size = ::read(end.number(), block.data(), block.size());
        if (size == 0)
            end = Descriptor();
        if (size <= 0)
            break;
        if (listener)
            listener({block.data(), static_cast<size_t>(size)});
        text.append(block.data(), std::min(static_cast<size_t>(size), limits::printedBytes - text.size()));
    }
    if (keepEnd && text.size() > 2 * keptErrors)
        text.erase(0, text.size() - keptErrors);
}

} // namespace kernlathe
