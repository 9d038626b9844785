#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

namespace kernlathe {

/// One argument of a kernel. It points to the caller's object, and must not outlive it.
struct Operand {
    enum class Kind : uint8_t { Value, Array, Local, Null };
    /// What the value, or each element, is to C++.
    enum class Holds : uint8_t { Other, Signed, Unsigned, Real };

    Kind kind = Kind::Null;
    Holds holds = Holds::Other;
    std::span<const std::byte> bytes;
    size_t elementSize = 1;
    size_t count = 0;
    bool isConst = true;
    bool isOverwritten = false;
    bool isStreamed = false;

    /// A null pointer.
    Operand(std::nullptr_t = nullptr) {}

    /// A contiguous range, such as a vector or a span, is an array. A number or a struct is a value.
    template <typename T>
        requires(!std::is_same_v<std::remove_cvref_t<T>, Operand> && !std::is_null_pointer_v<std::remove_cvref_t<T>>)
    Operand(T&& given) // NOLINT(bugprone-forwarding-reference-overload): the constraint leaves copies alone.
    {
        if constexpr (std::ranges::contiguous_range<T>) {
            describe(Kind::Array, std::ranges::data(given), std::ranges::size(given));
            isConst = std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<T>>>;
        } else {
            describe(Kind::Value, std::addressof(given), 1);
        }
    }

private:
    template <typename T>
    void describe(Kind what, const T* first, size_t length)
    {
        static_assert(!std::is_pointer_v<T>, "A pointer does not tell its length. Pass a std::span.");
        static_assert(std::is_trivially_copyable_v<T>, "A kernel gets bytes, so this must be trivially copyable.");
        kind = what;
        bytes = std::as_bytes(std::span(first, length));
        elementSize = sizeof(T);
        count = length;
        if constexpr (std::is_floating_point_v<T>)
            holds = Holds::Real;
        else if constexpr (std::is_enum_v<T>)
            holds = std::is_signed_v<std::underlying_type_t<T>> ? Holds::Signed : Holds::Unsigned;
        else if constexpr (std::is_integral_v<T>)
            holds = std::is_signed_v<T> ? Holds::Signed : Holds::Unsigned;
    }
};

/// A promise that the kernel writes all of the array and reads none of it, so that it need not be uploaded.
inline Operand output(Operand array)
{
    array.isOverwritten = true;
    return array;
}

/// Lets the launch run in pieces whose transfers overlap, so that the array may be larger than the device's memory.
/// The array must have one element for each work-item. A work-item may use its id only to index its own element,
/// because ids start from 0 in each piece.
inline Operand streamed(Operand array)
{
    array.isStreamed = true;
    return array;
}

/// That many elements of local memory for each work-group.
inline Operand local(size_t count)
{
    Operand memory;
    memory.kind = Operand::Kind::Local;
    memory.count = count;
    return memory;
}

/// Memory from Offloader::allocate, which its device reaches with no copy on the host. Copies of it share the memory.
template <typename T>
class PinnedArray : public std::span<T> {
public:
    PinnedArray() = default;
    PinnedArray(std::shared_ptr<std::byte> memory, size_t count)
        : std::span<T>(reinterpret_cast<T*>(memory.get()), count), m_memory(std::move(memory))
    {
    }

private:
    std::shared_ptr<std::byte> m_memory;
};

} // namespace kernlathe
