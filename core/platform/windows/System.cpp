// The part of System.h that the worker needs.

#include "core/platform/System.h"

#include "core/platform/windows/Handles.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <random>

namespace kernlathe {

namespace fs = std::filesystem;

Bytes physicalMemory()
{
    MEMORYSTATUSEX status{.dwLength = sizeof status};
    ::GlobalMemoryStatusEx(&status);
    return {status.ullTotalPhys};
}

std::string ownFile()
{
    std::wstring path(32768, 0);
    path.resize(::GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
    return fs::path(path).string();
}

std::string helperPath(std::string_view name)
{
    return (fs::path(ownFile()).parent_path() / fmt::format("{}.exe", name)).string();
}

std::string makeTemporaryFolder()
{
    const fs::path path = fs::temp_directory_path() / fmt::format("kernlathe-{:08x}", std::random_device()());
    if (!::CreateDirectoryW(path.c_str(), nullptr))
        throwSystemError("make a temporary folder");
    return path.string();
}

std::string cacheFolder()
{
    const wchar_t* local = ::_wgetenv(L"LOCALAPPDATA");
    return (fs::path(local ? local : L"") / "kernlathe").string();
}

// The loader takes its drivers from the registry and from the graphics cards, and nothing hides one from it. So one
// worker has them all.
std::vector<std::string> installedDrivers()
{
    return {"OpenCL.dll"};
}

std::string bundledDriver()
{
    return "";
}

std::vector<std::string> environmentForDriver(const std::string& /*library*/)
{
    return {};
}

// The worker is linked to that library, and so would not have started without it.
std::string whyDriverDoesNotLoad(const std::string& /*library*/)
{
    return "";
}

bool canShareMemory()
{
    return false;
}

void prepareProgram()
{
    // Nobody is there to close a dialog. Children inherit this.
    ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
}

} // namespace kernlathe
