#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernlathe {

enum class Scalar : uint8_t { Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double };

inline constexpr std::array numericScalars{Scalar::Char, Scalar::UChar, Scalar::Short, Scalar::UShort,
                                           Scalar::Int,  Scalar::UInt,  Scalar::Long,  Scalar::ULong,
                                           Scalar::Half, Scalar::Float, Scalar::Double};

std::string_view nameOf(Scalar scalar);
std::optional<Scalar> scalarNamed(std::string_view name);
size_t sizeOf(Scalar scalar);
/// The scalar of that many bits and that kind, if there is one. For a floating-point type, `isSigned` must be false.
std::optional<Scalar> scalarWith(uint64_t bits, bool real, bool isSigned);

constexpr bool isReal(Scalar scalar)
{
    return scalar >= Scalar::Half;
}

constexpr bool isSignedInteger(Scalar scalar)
{
    return scalar == Scalar::Char || scalar == Scalar::Short || scalar == Scalar::Int || scalar == Scalar::Long;
}

/// A value of any Scalar, held exactly: a long, a ulong or a double.
struct Number {
    /// In the order in which C promotes them.
    enum class Kind : uint8_t { Signed, Unsigned, Real };

    Kind kind = Kind::Signed;
    uint64_t bits = 0;

    static Number ofSigned(int64_t value) { return {Kind::Signed, static_cast<uint64_t>(value)}; }
    static Number ofUnsigned(uint64_t value) { return {Kind::Unsigned, value}; }
    static Number ofReal(double value) { return {Kind::Real, std::bit_cast<uint64_t>(value)}; }
    /// A size as expressions see it: signed, so that `width - x` may go below zero.
    static Number ofSize(uint64_t value) { return {Kind::Signed, value}; }

    int64_t asSigned() const { return static_cast<int64_t>(bits); }
    double asReal() const
    {
        if (kind == Kind::Real)
            return std::bit_cast<double>(bits);
        return kind == Kind::Signed ? static_cast<double>(asSigned()) : static_cast<double>(bits);
    }
    bool isTrue() const { return kind == Kind::Real ? asReal() != 0 : bits != 0; }

    /// The value, if it is whole and not negative.
    std::optional<uint64_t> asCount() const;

    bool operator==(const Number&) const = default;
};

/// The shortest text that reads back as the same value of that scalar.
std::string toString(Number number, Scalar precision = Scalar::Double);

/// As TOML and C write it: a float has a point or an exponent.
std::string toLiteral(Number number);

/// A decimal or hexadecimal integer or float with an optional sign, `inf` or `nan`, whatever the locale.
std::optional<Number> parseNumber(std::string_view text);

Number::Kind kindOf(Scalar scalar);
Number lowestOf(Scalar scalar);
Number highestOf(Scalar scalar);

Number load(Scalar scalar, const std::byte* from);

/// A double is rounded to `float` or `half`, and fits an integer type if it is a whole number.
/// Returns false, and writes nothing, if the value does not fit.
[[nodiscard]] bool store(Number number, Scalar scalar, std::byte* to);

/// "300 does not fit a uchar (0 to 255)".
std::string doesNotFit(Number number, Scalar scalar);

} // namespace kernlathe
