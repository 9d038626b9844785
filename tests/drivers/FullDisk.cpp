// Stands in for the C library's write(). The product knows nothing of it.

#include "tests/drivers/FullDisk.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

struct Disk {
    std::array<char, PATH_MAX> folder{};
    std::atomic<bool> isSimulated = false;
    std::atomic<long> room = 0;
};

Disk& disk()
{
    static Disk only;
    return only;
}

bool isOnTheDisk(int descriptor)
{
    std::array<char, 32> link{};
    std::array<char, PATH_MAX> path{};
    return disk().isSimulated && std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor) > 0 &&
           ::readlink(link.data(), path.data(), path.size() - 1) > 0 &&
           std::strstr(path.data(), disk().folder.data()) == path.data();
}

[[gnu::constructor]] void readEnvironment()
{
    if (const char* setting = std::getenv("KERNLATHE_FULL_DISK"))
        simulateFullDisk(std::strchr(setting, ':') + 1, std::strtol(setting, nullptr, 10));
}

} // namespace

extern "C" void simulateFullDisk(const char* folder, long bytes)
{
    disk().isSimulated = false;
    disk().room = bytes;
    disk().isSimulated = folder && ::realpath(folder, disk().folder.data());
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" ssize_t write(int descriptor, const void* bytes, size_t count)
{
    if (count > 0 && isOnTheDisk(descriptor)) {
        // As on a real disk, the write that fills it is short, and the next one fails.
        const long room = disk().room.fetch_sub(static_cast<long>(count));
        if (room <= 0) {
            errno = ENOSPC;
            return -1;
        }
        count = std::min(count, static_cast<size_t>(room));
    }
    return ::syscall(SYS_write, descriptor, bytes, count);
}
