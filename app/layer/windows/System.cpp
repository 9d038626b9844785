#include "app/layer/System.h"

#include <shlwapi.h>
#include <windows.h>

#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

namespace kernlathe::layer {
namespace {

/// A view starts at a multiple of this.
constexpr uint64_t granule = 64 * uint64_t{1024};

using Handle = std::unique_ptr<void, decltype(&::CloseHandle)>;

Handle openFile(const std::string& path, DWORD disposition)
{
    HANDLE file =
        ::CreateFileW(std::filesystem::path(path).c_str(), GENERIC_READ | GENERIC_WRITE,
                      FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, disposition, 0, nullptr);
    return {HandleToLong(file) == -1 ? nullptr : file, ::CloseHandle};
}

} // namespace

// Making the mapping lengthens the file, and takes its room on the disk.
Mapping::Mapping(const std::string& path, uint64_t offset, uint64_t size)
{
    const uint64_t start = offset / granule * granule;
    const uint64_t end = offset + size;
    const Handle file = openFile(path, OPEN_ALWAYS);
    const Handle section(file ? ::CreateFileMappingW(file.get(), nullptr, PAGE_READWRITE, static_cast<DWORD>(end >> 32),
                                                     static_cast<DWORD>(end), nullptr)
                              : nullptr,
                         ::CloseHandle);
    void* view = section ? ::MapViewOfFile(section.get(), FILE_MAP_WRITE, static_cast<DWORD>(start >> 32),
                                           static_cast<DWORD>(start), end - start)
                         : nullptr;
    if (!view)
        throw std::system_error(static_cast<int>(::GetLastError()), std::system_category());
    m_data = static_cast<char*>(view) + (offset - start);
    m_size = size;
}

Mapping::~Mapping()
{
    if (m_data)
        ::UnmapViewOfFile(m_data - reinterpret_cast<uintptr_t>(m_data) % granule);
}

bool claim(const std::string& path)
{
    return openFile(path, CREATE_NEW) || ::GetLastError() != ERROR_FILE_EXISTS;
}

bool matchesPattern(const std::string& pattern, const std::string& name)
{
    return ::PathMatchSpecA(name.c_str(), pattern.c_str()) != 0;
}

uint64_t processId()
{
    return ::GetCurrentProcessId();
}

void startThread(std::function<void()> work)
{
    // The thread outlives the loader's use of the layer.
    HMODULE self = nullptr;
    ::GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                         reinterpret_cast<const char*>(&granule), &self);
    std::thread(std::move(work)).detach();
}

// Windows has no fork.
void callInForkedChild(void (* /*work*/)()) {}

void* functionIn(const std::string& library, const char* name)
{
    HMODULE module = ::LoadLibraryW(std::filesystem::path(library).c_str());
    return module ? reinterpret_cast<void*>(::GetProcAddress(module, name)) : nullptr;
}

std::string libraryAt(const void* address)
{
    HMODULE module = nullptr;
    std::wstring path(32768, 0);
    const bool isFound =
        ::GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                             static_cast<const char*>(address), &module) != 0;
    path.resize(isFound ? ::GetModuleFileNameW(module, path.data(), static_cast<DWORD>(path.size())) : 0);
    return std::filesystem::path(path).string();
}

bool makeWritable(void* start, size_t size)
{
    DWORD before = 0;
    return ::VirtualProtect(start, size, PAGE_READWRITE, &before) != 0;
}

} // namespace kernlathe::layer
