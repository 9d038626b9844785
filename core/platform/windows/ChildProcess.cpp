#include "core/platform/ChildProcess.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/platform/Spawning.h"
#include "core/platform/windows/Handles.h"
#include "core/platform/windows/Inflow.h"

#include <psapi.h>

#include <array>
#include <filesystem>
#include <map>

namespace kernlathe {
namespace {

/// Our own exit code for a process that we end.
constexpr DWORD endedByUs = 0xE04B4C00;

Descriptor makeJob()
{
    Descriptor job = owned(::CreateJobObjectW(nullptr, nullptr), "make a job for a helper process");
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION terms{};
    terms.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    ::SetInformationJobObject(handleOf(job), JobObjectExtendedLimitInformation, &terms, sizeof terms);
    return job;
}

HANDLE inherited(const Descriptor& end)
{
    ::SetHandleInformation(handleOf(end), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handleOf(end);
}

} // namespace

ChildProcess::ChildProcess(std::vector<std::string> command, const std::vector<std::string>& environment,
                           ProcessLink link)
    : m_job(makeJob())
{
    if (link != ProcessLink::StandardStreams)
        refuse({}, "on Windows, a helper process can only be reached through its standard streams.");
    // The words are a path and flags, so none holds a quote.
    std::wstring line = std::filesystem::path('"' + joined(command, R"(" ")") + '"').wstring();
    std::string variables = joined(environmentWith(environment), std::string_view("\0", 1)) + std::string(2, '\0');
    Pipe input = makePipe();
    Pipe output = makePipe();
    Pipe errors = makePipe();
    STARTUPINFOW start{.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = inherited(input.readingEnd),
                       .hStdOutput = inherited(output.writingEnd),
                       .hStdError = inherited(errors.writingEnd)};
    PROCESS_INFORMATION made{};
    if (!::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED | DETACHED_PROCESS,
                          environment.empty() ? nullptr : variables.data(), nullptr, &start, &made))
        throwSystemError(fmt::format("start '{}', which is part of Kernlathe", command.at(0)));
    m_id = static_cast<int>(made.dwProcessId);
    m_process = owned(made.hProcess, "start a helper process");
    ::AssignProcessToJobObject(handleOf(m_job), made.hProcess);
    ::ResumeThread(handleOf(owned(made.hThread, "start a helper process")));

    startInflow(output.readingEnd.number());
    startInflow(errors.readingEnd.number());
    m_stream = Stream(std::move(output.readingEnd), std::move(input.writingEnd));
    m_errors = std::move(errors.readingEnd);
}

bool ChildProcess::isRunning() const
{
    return m_id != 0 && ::WaitForSingleObject(handleOf(m_process), 0) == WAIT_TIMEOUT;
}

Bytes ChildProcess::residentMemory() const
{
    PROCESS_MEMORY_COUNTERS counters{};
    ::K32GetProcessMemoryInfo(handleOf(m_process), &counters, sizeof counters);
    return {counters.WorkingSetSize};
}

void ChildProcess::setSuspended(bool /*isSuspended*/) const
{
    refuse({}, "on Windows, a helper process cannot be suspended.");
}

bool ChildProcess::waitFor(Stream::Direction direction, int ms)
{
    const bool isReady =
        direction == Stream::Direction::Out || waitForInflow({m_stream.handle(direction), m_errors.number()}, ms);
    readOutput();
    return isReady;
}

void ChildProcess::readOutput()
{
    // Its last words may still be on their way through the thread that reads the pipe.
    const int ms = isRunning() ? 0 : 200;
    std::array<char, 16 * limits::KiB> block{};
    for (int round = 0; m_errors && round < 64 && waitForInflow({m_errors.number()}, ms); ++round) {
        if (const std::optional<size_t> size = takeInflow(m_errors.number(), block))
            onErrors({block.data(), *size});
        else
            m_errors = Descriptor();
    }
}

ProcessEnd ChildProcess::kill()
{
    DWORD code = 0;
    if (std::exchange(m_id, 0) != 0) {
        ::TerminateJobObject(handleOf(m_job), endedByUs);
        ::TerminateProcess(handleOf(m_process), endedByUs);
        ::WaitForSingleObject(handleOf(m_process), 5000);
        ::GetExitCodeProcess(handleOf(m_process), &code);
    }
    static const std::map<DWORD, std::string> names{{STATUS_ACCESS_VIOLATION, "access violation"},
                                                    {STATUS_STACK_OVERFLOW, "stack overflow"},
                                                    {STATUS_ILLEGAL_INSTRUCTION, "illegal instruction"},
                                                    {STATUS_INTEGER_DIVIDE_BY_ZERO, "division by zero"},
                                                    {STATUS_NO_MEMORY, "out of memory"},
                                                    {endedByUs, "it closed its connection"}};
    return {names.contains(code) ? names.at(code)
                                 : fmt::format(fmt::runtime(code < 256 ? "exit code {}" : "exit code {:#X}"), code),
            false, code == STATUS_IN_PAGE_ERROR, code == STATUS_NO_MEMORY};
}

} // namespace kernlathe
