#include "core/platform/UserProgram.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/platform/Spawning.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace kernlathe {

UserProgram::UserProgram(Start start) : m_onOutput(std::move(start.onOutput))
{
    Descriptor theirs;
    if (std::array<int, 2> ends{}; m_onOutput) {
        if (::pipe2(ends.data(), O_CLOEXEC) != 0)
            throwSystemError("read a program's output");
        m_output = Descriptor(ends[0]);
        theirs = Descriptor(ends[1]);
        ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
    }
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (theirs) {
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&files, theirs.number(), STDERR_FILENO);
    }
    if (theirs || start.printsToErrors)
        posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    if (!start.folder.empty())
        posix_spawn_file_actions_addchdir_np(&files, start.folder.c_str());

    // It must not inherit the signals that Kernlathe blocks or ignores.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    std::vector<std::string> variables = environmentWith(start.environment);
    const int problem = ::posix_spawnp(&m_id, start.command.at(0).c_str(), &files, &attributes,
                                       nullTerminated(start.command).data(), nullTerminated(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (problem != 0)
        refuse({}, "cannot start '{}'{}: {}.", start.command[0],
               start.folder.empty() ? "" : fmt::format(" in '{}'", start.folder), std::strerror(problem));
}

UserProgram::~UserProgram()
{
    m_output = Descriptor();
    kill();
}

void UserProgram::readOutput()
{
    std::array<char, 16384> block{};
    for (int round = 0; m_output && round < 8; ++round) {
        const ssize_t size = ::read(m_output.number(), block.data(), block.size());
        if (size == 0)
            m_output = Descriptor();
        if (size <= 0)
            break;
        m_onOutput({block.data(), static_cast<size_t>(size)});
    }
}

std::optional<UserProgram::End> UserProgram::wait(int ms)
{
    if (m_end)
        return m_end;
    pollfd watch{m_output.number(), POLLIN, 0};
    ::poll(&watch, 1, ms);
    int status = 0;
    if (::waitpid(m_id, &status, WNOHANG) != 0)
        m_end = WIFSIGNALED(status) ? End{128 + WTERMSIG(status), lowered(::strsignal(WTERMSIG(status)))}
                                    : End{WEXITSTATUS(status)};
    readOutput();
    return m_end;
}

UserProgram::End UserProgram::kill()
{
    if (!m_end)
        killProcess(m_id);
    while (!wait(1)) {
    }
    return m_end.value();
}

std::vector<int> processesWith(const std::string& entry)
{
    std::vector<int> ids;
    std::error_code ignored;
    for (const std::filesystem::path& folder : std::filesystem::directory_iterator("/proc", ignored)) {
        const std::string name = folder.filename();
        std::ifstream environment(folder / "environ", std::ios::binary);
        for (std::string each; isDigit(name[0]) && std::getline(environment, each, '\0');) {
            if (each == entry)
                ids.push_back(std::stoi(name));
        }
    }
    return ids;
}

void killProcess(int id)
{
    if (id > 0)
        ::kill(id, SIGKILL);
}

} // namespace kernlathe
