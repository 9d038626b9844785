#include "core/platform/CrashNote.h"

#include <windows.h>

#include <mutex>

namespace kernlathe {
namespace {

std::mutex noting;

LONG WINAPI onException(EXCEPTION_POINTERS* exception)
{
    // Other threads of the same kernel wait for the first to finish its line.
    if (const EXCEPTION_RECORD& record = *exception->ExceptionRecord;
        record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION) {
        const std::scoped_lock lock(noting);
        noteFaultAt(record.ExceptionInformation[1]);
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

LONG WINAPI onUnhandled(EXCEPTION_POINTERS* exception)
{
    ::TerminateProcess(::GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

} // namespace

void installCrashNote()
{
    // A driver may replace the filter, but not the handler.
    ::AddVectoredExceptionHandler(1, onException);
    ::SetUnhandledExceptionFilter(onUnhandled);
}

} // namespace kernlathe
