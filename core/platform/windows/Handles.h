#pragma once

#include "core/platform/Descriptor.h"

#include <windows.h>

// Only the lower 32 bits of a handle count, so a Descriptor holds one as its number.

namespace kernlathe {

inline HANDLE handleOf(int number)
{
    return LongToHandle(number); // NOLINT(performance-no-int-to-ptr): a handle is no address.
}

inline HANDLE handleOf(const Descriptor& descriptor)
{
    return handleOf(descriptor.number());
}

/// Throws an Error that says "cannot <action>" if the call that gave the handle has failed.
Descriptor owned(HANDLE handle, std::string_view action);

/// Children do not inherit the copy.
Descriptor duplicated(HANDLE handle);

struct Pipe {
    Descriptor readingEnd;
    Descriptor writingEnd;
};

/// Children inherit neither end.
Pipe makePipe();

} // namespace kernlathe
