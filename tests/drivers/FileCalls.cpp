// Stands in for the C library's calls that take a path, and for fsync(). The product knows nothing of it.

#include "tests/drivers/FileCalls.h"

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <thread>
#include <utility>

namespace {

struct Notes {
    std::string part;
    bool exceptQt = false;
    std::string calls;
};

thread_local Notes* notes = nullptr;
std::atomic<bool> holdsSyncing = false;
std::atomic<int> heldUp = 0;

void note(const char* call, const char* path, const void* caller)
{
    if (!notes || notes->part.empty() || !path || !std::strstr(path, notes->part.c_str()))
        return;
    Dl_info where{};
    // ASan stands between some calls and their callers, who are then unknown.
    if (notes->exceptQt && ::dladdr(caller, &where) != 0 &&
        (std::strstr(where.dli_fname, "libQt6") || std::strstr(where.dli_fname, "libasan")))
        return;
    notes->calls += std::string(call) + " " + path + "\n";
}

/// None of the calls has more than five arguments, and all of them fit a register.
using Call = intptr_t (*)(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t);

} // namespace

// The labels give these functions the C library's names, without clashing with its declarations.
// NOLINTBEGIN(performance-no-int-to-ptr, bugprone-macro-parentheses, readability-identifier-naming)
#define NOTED(name, path)                                                                                              \
    intptr_t noted_##name(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e) __asm__(#name);                  \
    intptr_t noted_##name(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e)                                  \
    {                                                                                                                  \
        static const auto real = reinterpret_cast<Call>(::dlsym(RTLD_NEXT, #name));                                    \
        note(#name, reinterpret_cast<const char*>(path), __builtin_return_address(0));                                 \
        return real(a, b, c, d, e);                                                                                    \
    }

NOTED(open, a)
NOTED(open64, a)
NOTED(fopen, a)
NOTED(fopen64, a)
NOTED(opendir, a)
NOTED(stat, a)
NOTED(stat64, a)
NOTED(lstat, a)
NOTED(lstat64, a)
NOTED(access, a)
NOTED(realpath, a)
NOTED(readlink, a)
NOTED(mkdir, a)
NOTED(rename, a)
NOTED(remove, a)
NOTED(unlink, a)
NOTED(openat, b)
NOTED(openat64, b)
NOTED(statx, b)
// NOLINTEND(performance-no-int-to-ptr, bugprone-macro-parentheses, readability-identifier-naming)

int heldSync(int descriptor) __asm__("fsync");
int heldSync(int descriptor)
{
    ++heldUp;
    while (holdsSyncing)
        std::this_thread::yield();
    --heldUp;
    static const auto real = reinterpret_cast<int (*)(int)>(::dlsym(RTLD_NEXT, "fsync"));
    return real(descriptor);
}

namespace kernlathe::test {

void noteFileCalls(const std::string& part, bool exceptQt)
{
    static Notes only;
    only.part = part;
    only.exceptQt = exceptQt;
    notes = &only;
}

std::string takeFileCalls()
{
    return notes ? std::exchange(notes->calls, {}) : "";
}

void holdSyncing(bool holds)
{
    holdsSyncing = holds;
}

bool isSyncingHeldUp()
{
    return holdsSyncing && heldUp > 0;
}

} // namespace kernlathe::test
