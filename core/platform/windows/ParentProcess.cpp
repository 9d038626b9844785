#include "core/platform/ParentProcess.h"

#include "core/platform/windows/Handles.h"
#include "core/platform/windows/Inflow.h"

#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <cstdlib>

namespace kernlathe {
namespace {

/// Gives a standard stream another file, both in our C library and for those that drivers bring.
void replaceStream(int standard, int file)
{
    ::_dup2(file, standard);
    ::_close(file);
    ::SetStdHandle(standard == 0 ? STD_INPUT_HANDLE : STD_OUTPUT_HANDLE,
                   handleOf(static_cast<int>(::_get_osfhandle(standard))));
}

} // namespace

std::optional<Stream> connectToParent(ProcessLink link)
{
    if (link == ProcessLink::Socket)
        return std::nullopt;
    Descriptor input = duplicated(::GetStdHandle(STD_INPUT_HANDLE));
    Descriptor output = duplicated(::GetStdHandle(STD_OUTPUT_HANDLE));
    for (const int standard : {0, 1})
        replaceStream(standard, ::_open("NUL", _O_RDWR));
    startInflow(input.number(), exitWithChildren);
    return Stream(std::move(input), std::move(output));
}

void waitUntilReady(int handle, Stream::Direction direction)
{
    while (direction == Stream::Direction::In && !waitForInflow({handle}, 60'000)) {
    }
}

void exitWithChildren()
{
    // The children are in jobs, which end with our handles. ExitProcess would run the drivers' clean-up.
    ::TerminateProcess(::GetCurrentProcess(), EXIT_SUCCESS);
    std::_Exit(EXIT_SUCCESS);
}

CapturedOutput::CapturedOutput()
{
    Pipe pipe = makePipe();
    m_pipe = std::move(pipe.readingEnd);
    HANDLE writing = nullptr;
    ::DuplicateHandle(::GetCurrentProcess(), handleOf(pipe.writingEnd), ::GetCurrentProcess(), &writing, 0, FALSE,
                      DUPLICATE_SAME_ACCESS);
    replaceStream(1, ::_open_osfhandle(reinterpret_cast<intptr_t>(writing), _O_BINARY));
}

void CapturedOutput::wait() const
{
    for (DWORD size = 0; ::PeekNamedPipe(handleOf(m_pipe), nullptr, 0, nullptr, &size, nullptr) && size == 0;)
        ::Sleep(20);
}

std::string CapturedOutput::take()
{
    // With a thread between the pipe and us, the last lines could come after the run's report.
    DWORD size = 0;
    ::PeekNamedPipe(handleOf(m_pipe), nullptr, 0, nullptr, &size, nullptr);
    std::string text(size, '\0');
    if (size > 0)
        ::ReadFile(handleOf(m_pipe), text.data(), size, &size, nullptr);
    text.resize(size);
    std::erase(text, '\r');
    return text;
}

} // namespace kernlathe
