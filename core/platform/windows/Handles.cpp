#include "core/platform/windows/Handles.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/platform/windows/Inflow.h"

#include <system_error>

namespace kernlathe {

Descriptor::~Descriptor()
{
    if (m_number < 0)
        return;
    dropInflow(m_number);
    ::CloseHandle(handleOf(m_number));
}

void throwSystemError(std::string_view action)
{
    const auto code = static_cast<int>(::GetLastError());
    throw Error(Status::DeviceError, fmt::format("cannot {}: {}.", action, std::system_category().message(code)));
}

Descriptor owned(HANDLE handle, std::string_view action)
{
    if (HandleToLong(handle) <= 0)
        throwSystemError(action);
    return Descriptor(HandleToLong(handle));
}

Descriptor duplicated(HANDLE handle)
{
    HANDLE copy = nullptr;
    ::DuplicateHandle(::GetCurrentProcess(), handle, ::GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return owned(copy, "copy a handle");
}

Pipe makePipe()
{
    HANDLE reading = nullptr;
    HANDLE writing = nullptr;
    ::CreatePipe(&reading, &writing, nullptr, limits::MiB);
    return {owned(reading, "make a pipe"), owned(writing, "make a pipe")};
}

} // namespace kernlathe
