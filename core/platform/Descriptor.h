#pragma once

#include <string_view>
#include <utility>

namespace kernlathe {

/// Owns a file descriptor or, on Windows, a handle.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : m_number(number) {}
    Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept
    {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~Descriptor();

    int number() const { return m_number; }
    explicit operator bool() const { return m_number >= 0; }

private:
    int m_number = -1;
};

/// Throws an Error that says "cannot <action>" and gives the cause that the last system call has left.
[[noreturn]] void throwSystemError(std::string_view action);

} // namespace kernlathe
