#include "core/platform/ChildProcess.h"

#include "core/base/Limits.h"
#include "core/base/Stopwatch.h"
#include "core/base/Text.h"
#include "core/platform/Spawning.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

namespace kernlathe {
namespace {

struct Ends {
    Descriptor ours;
    Descriptor theirs;
};

/// Their end is moved above the numbers that it will be given in the child, so that no move overwrites another.
Ends endsOf(int result, const std::array<int, 2>& numbers, size_t ours)
{
    if (result != 0)
        throwSystemError("connect to a helper process");
    const Descriptor low(numbers.at(1 - ours));
    ::fcntl(numbers.at(ours), F_SETFL, O_NONBLOCK);
    return {Descriptor(numbers.at(ours)), Descriptor(::fcntl(low.number(), F_DUPFD_CLOEXEC, parentSocket + 1))};
}

Ends makePipe(Stream::Direction ours)
{
    std::array<int, 2> numbers{};
    return endsOf(::pipe2(numbers.data(), O_CLOEXEC), numbers, ours == Stream::Direction::In ? 0 : 1);
}

Ends makeSocket()
{
    std::array<int, 2> numbers{};
    return endsOf(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, numbers.data()), numbers, 0);
}

void drain(Descriptor& pipe, const ChildProcess::Listener& listener)
{
    // A pipe holds 64 KiB. Reading no more than twice that keeps an endless printer from holding up a deadline.
    std::array<char, 16 * limits::KiB> block; // NOLINT(cppcoreguidelines-pro-type-member-init): read() fills it.
    for (int round = 0; pipe && round < 8; ++round) {
        const ssize_t size = ::read(pipe.number(), block.data(), block.size());
        if (size == 0)
            pipe = Descriptor();
        if (size <= 0)
            break;
        listener({block.data(), static_cast<size_t>(size)});
    }
}

} // namespace

ChildProcess::ChildProcess(std::vector<std::string> command, const std::vector<std::string>& environment,
                           ProcessLink link)
    : m_isLauncher(link == ProcessLink::Launcher)
{
    const bool hasSocket = link == ProcessLink::Socket;
    Ends input = hasSocket ? makeSocket() : makePipe(Stream::Direction::Out);
    Ends output = makePipe(Stream::Direction::In);
    Ends errors = makePipe(Stream::Direction::In);
    std::vector<std::string> variables = environmentWith(environment);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (hasSocket)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output.theirs.number(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors.theirs.number(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, input.theirs.number(), hasSocket ? parentSocket : STDIN_FILENO);
    // Another thread's library may have a pipe open just now, and wait until all who hold it have closed it.
    posix_spawn_file_actions_addclosefrom_np(&files, (hasSocket ? parentSocket : STDERR_FILENO) + 1);

    // In a group of its own it gets no Ctrl+C, and dies together with the linker that its driver started.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             (m_isLauncher ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP) | POSIX_SPAWN_SETSIGMASK);
    const int problem = ::posix_spawnp(&m_id, command.at(0).c_str(), &files, &attributes,
                                       nullTerminated(command).data(), nullTerminated(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (problem != 0) {
        errno = problem;
        throwSystemError(fmt::format("start '{}'{}", command[0], m_isLauncher ? "" : ", which is part of Kernlathe"));
    }

    m_errors = std::move(errors.ours);
    if (hasSocket) {
        m_stream = Stream(std::move(input.ours));
        m_output = std::move(output.ours);
    } else {
        for (const Ends* pipe : {&input, &output})
            ::fcntl(pipe->ours.number(), F_SETPIPE_SZ, static_cast<int>(limits::MiB));
        m_stream = Stream(std::move(output.ours), std::move(input.ours));
    }
}

bool ChildProcess::isRunning() const
{
    siginfo_t info{};
    return m_id != 0 && ::waitid(P_PID, static_cast<id_t>(m_id), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid == 0;
}

Bytes ChildProcess::residentMemory() const
{
    uint64_t all = 0;
    uint64_t resident = 0;
    std::ifstream(fmt::format("/proc/{}/statm", m_id)) >> all >> resident;
    return {resident * static_cast<uint64_t>(::sysconf(_SC_PAGESIZE))};
}

void ChildProcess::setSuspended(bool isSuspended) const
{
    if (m_id != 0)
        ::kill(-m_id, isSuspended ? SIGSTOP : SIGCONT);
}

bool ChildProcess::waitFor(Stream::Direction direction, int ms)
{
    const short events = direction == Stream::Direction::In ? POLLIN : POLLOUT;
    std::array<pollfd, 3> watch{
        {{m_stream.handle(direction), events, 0}, {m_output.number(), POLLIN, 0}, {m_errors.number(), POLLIN, 0}}};
    ::poll(watch.data(), watch.size(), ms);
    if (watch[1].revents != 0 || watch[2].revents != 0)
        readOutput();
    return watch[0].revents != 0;
}

void ChildProcess::readOutput()
{
    drain(m_output, onOutput);
    drain(m_errors, onErrors);
}

/// At the end of its input, it has the far side end. SIGTERM makes srun give back its place in the queue.
void ChildProcess::letLauncherEnd()
{
    const auto waitForEnd = [this](double ms) {
        for (const Stopwatch watch; isRunning() && watch.ms() < ms;)
            ::poll(nullptr, 0, 1);
    };
    m_stream = {};
    waitForEnd(500);
    if (isRunning())
        ::kill(-m_id, SIGTERM);
    waitForEnd(2000);
}

ProcessEnd ChildProcess::kill()
{
    int status = 0;
    if (m_id != 0) {
        if (m_isLauncher)
            letLauncherEnd();
        ::kill(-m_id, SIGKILL);
        while (::waitpid(m_id, &status, 0) < 0 && errno == EINTR) {
        }
        m_id = 0;
    }
    if (!WIFSIGNALED(status))
        return {fmt::format("exit code {}", WEXITSTATUS(status))};
    const int signal = WTERMSIG(status);
    return {signal == SIGKILL ? "killed, perhaps for lack of memory" : lowered(::strsignal(signal)),
            std::ranges::count(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT}, signal) > 0, signal == SIGBUS,
            signal == SIGKILL};
}

} // namespace kernlathe
