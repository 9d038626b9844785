#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

/// All that the layer needs from the operating system. It keeps no file open, since a program may close any.
namespace kernlathe::layer {

/// A part of a file, whose changes reach the file even if the process is killed.
class Mapping {
public:
    Mapping() = default;
    /// Makes the file, and takes room on the disk first, so that a write cannot fail. Throws a std::system_error.
    Mapping(const std::string& path, uint64_t offset, uint64_t size);
    ~Mapping();
    Mapping(Mapping&& other) noexcept
        : m_data(std::exchange(other.m_data, nullptr)), m_size(std::exchange(other.m_size, 0))
    {
    }
    Mapping& operator=(Mapping&& other) noexcept
    {
        std::swap(m_data, other.m_data);
        std::swap(m_size, other.m_size);
        return *this;
    }

    char* data() const { return m_data; }
    uint64_t size() const { return m_size; }

private:
    char* m_data = nullptr;
    uint64_t m_size = 0;
};

/// Returns false if the file exists already.
bool claim(const std::string& path);
bool matchesPattern(const std::string& pattern, const std::string& name);
uint64_t processId();

/// The thread gets none of the program's signals.
void startThread(std::function<void()> work);
void callInForkedChild(void (*work)());

/// The function of that name in the library, which stays loaded; null if there is none.
void* functionIn(const std::string& library, const char* name);
/// The file of the library that holds the address.
std::string libraryAt(const void* address);
/// Returns false if the memory stays read-only.
bool makeWritable(void* start, size_t size);

} // namespace kernlathe::layer
