#include "core/model/Number.h"

#include "core/base/Text.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace kernlathe {
namespace {

static_assert(std::endian::native == std::endian::little, "Data is packed as the host lays it out");

constexpr std::array<std::string_view, 12> scalarNames{"bool", "char", "uchar", "short", "ushort", "int",
                                                       "uint", "long", "ulong", "half",  "float",  "double"};
constexpr double twoToThe63 = 9223372036854775808.0;

template <typename T>
T loadAs(const std::byte* from)
{
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <typename T>
bool storeInteger(Number number, std::byte* to)
{
    if (number.kind == Number::Kind::Real) {
        const double real = number.asReal();
        if (!(real >= -twoToThe63 && real < 2 * twoToThe63) || real != std::trunc(real))
            return false;
        number =
            real < 0 ? Number::ofSigned(static_cast<int64_t>(real)) : Number::ofUnsigned(static_cast<uint64_t>(real));
    }
    if (number.kind == Number::Kind::Signed ? !std::in_range<T>(number.asSigned()) : !std::in_range<T>(number.bits))
        return false;
    const auto value = static_cast<T>(number.bits);
    std::memcpy(to, &value, sizeof value);
    return true;
}

template <typename T>
bool storeReal(Number number, std::byte* to)
{
    const double real = number.asReal();
    const auto value = static_cast<T>(real);
    if (std::isinf(static_cast<double>(value)) && !std::isinf(real))
        return false;
    std::memcpy(to, &value, sizeof value);
    return true;
}

template <typename T, typename How>
std::optional<T> parseWhole(std::string_view text, How how)
{
    T value{};
    const char* end = text.data() + text.size();
    const auto [stop, problem] = std::from_chars(text.data(), end, value, how);
    return problem == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

} // namespace

std::string_view nameOf(Scalar scalar)
{
    return scalarNames.at(static_cast<size_t>(scalar));
}

std::optional<Scalar> scalarNamed(std::string_view name)
{
    for (size_t i = 0; i < scalarNames.size(); ++i) {
        if (scalarNames[i] == name)
            return static_cast<Scalar>(i);
    }
    return std::nullopt;
}

size_t sizeOf(Scalar scalar)
{
    static constexpr std::array<size_t, 12> sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes.at(static_cast<size_t>(scalar));
}

std::optional<Scalar> scalarWith(uint64_t bits, bool real, bool isSigned)
{
    for (const Scalar scalar : numericScalars) {
        if (8 * sizeOf(scalar) == bits && isReal(scalar) == real && isSignedInteger(scalar) == isSigned)
            return scalar;
    }
    return std::nullopt;
}

std::optional<uint64_t> Number::asCount() const
{
    uint64_t count = 0;
    return storeInteger<uint64_t>(*this, reinterpret_cast<std::byte*>(&count)) ? std::optional(count) : std::nullopt;
}

std::string toString(Number number, Scalar precision)
{
    if (number.kind != Number::Kind::Real)
        return number.kind == Number::Kind::Signed ? std::to_string(number.asSigned()) : std::to_string(number.bits);
    if (precision == Scalar::Half || precision == Scalar::Float)
        return fmt::format("{}", static_cast<float>(number.asReal()));
    return fmt::format("{}", number.asReal());
}

std::string toLiteral(Number number)
{
    const std::string text = toString(number);
    return number.kind == Number::Kind::Real && text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::optional<Number> parseNumber(std::string_view text)
{
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+'))
        text.remove_prefix(1);
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    if (hexadecimal)
        text.remove_prefix(2);
    if (text.empty() || text[0] == '-' || text[0] == '+')
        return std::nullopt;

    constexpr uint64_t signBit = uint64_t{1} << 63;
    if (const auto whole = parseWhole<uint64_t>(text, hexadecimal ? 16 : 10)) {
        if (!negative)
            return *whole < signBit ? Number::ofSize(*whole) : Number::ofUnsigned(*whole);
        // "-0" is read as a float, to keep its sign.
        if (*whole != 0 && *whole <= signBit)
            return Number{Number::Kind::Signed, 0 - *whole};
        if (*whole != 0)
            return Number::ofReal(std::nextafter(-static_cast<double>(*whole), -HUGE_VAL));
    }
    if (const auto real = parseWhole<double>(text, hexadecimal ? std::chars_format::hex : std::chars_format::general))
        return Number::ofReal(negative ? -*real : *real);
    return std::nullopt;
}

Number::Kind kindOf(Scalar scalar)
{
    if (isReal(scalar))
        return Number::Kind::Real;
    return scalar == Scalar::ULong ? Number::Kind::Unsigned : Number::Kind::Signed;
}

Number highestOf(Scalar scalar)
{
    switch (scalar) {
    case Scalar::Bool: return Number::ofSigned(1);
    case Scalar::Half: return Number::ofReal(65504);
    case Scalar::Float: return Number::ofReal(std::numeric_limits<float>::max());
    case Scalar::Double: return Number::ofReal(std::numeric_limits<double>::max());
    default: return {kindOf(scalar), ~uint64_t{0} >> (64 - 8 * sizeOf(scalar) + (isSignedInteger(scalar) ? 1 : 0))};
    }
}

Number lowestOf(Scalar scalar)
{
    if (isReal(scalar))
        return Number::ofReal(-highestOf(scalar).asReal());
    return Number::ofSigned(isSignedInteger(scalar) ? -highestOf(scalar).asSigned() - 1 : 0);
}

Number load(Scalar scalar, const std::byte* from)
{
    switch (scalar) {
    case Scalar::Char: return Number::ofSigned(loadAs<int8_t>(from));
    case Scalar::Bool:
    case Scalar::UChar: return Number::ofSigned(loadAs<uint8_t>(from));
    case Scalar::Short: return Number::ofSigned(loadAs<int16_t>(from));
    case Scalar::UShort: return Number::ofSigned(loadAs<uint16_t>(from));
    case Scalar::Int: return Number::ofSigned(loadAs<int32_t>(from));
    case Scalar::UInt: return Number::ofSigned(loadAs<uint32_t>(from));
    case Scalar::Long: return Number::ofSigned(loadAs<int64_t>(from));
    case Scalar::ULong: return Number::ofUnsigned(loadAs<uint64_t>(from));
    case Scalar::Half: return Number::ofReal(static_cast<double>(loadAs<_Float16>(from)));
    case Scalar::Float: return Number::ofReal(loadAs<float>(from));
    case Scalar::Double: return Number::ofReal(loadAs<double>(from));
    }
    return {};
}

bool store(Number number, Scalar scalar, std::byte* to)
{
    switch (scalar) {
    case Scalar::Bool: return number.asCount().value_or(2) <= 1 && storeInteger<uint8_t>(number, to);
    case Scalar::Char: return storeInteger<int8_t>(number, to);
    case Scalar::UChar: return storeInteger<uint8_t>(number, to);
    case Scalar::Short: return storeInteger<int16_t>(number, to);
    case Scalar::UShort: return storeInteger<uint16_t>(number, to);
    case Scalar::Int: return storeInteger<int32_t>(number, to);
    case Scalar::UInt: return storeInteger<uint32_t>(number, to);
    case Scalar::Long: return storeInteger<int64_t>(number, to);
    case Scalar::ULong: return storeInteger<uint64_t>(number, to);
    case Scalar::Half: return storeReal<_Float16>(number, to);
    case Scalar::Float: return storeReal<float>(number, to);
    case Scalar::Double: return storeReal<double>(number, to);
    }
    return false;
}

std::string doesNotFit(Number number, Scalar scalar)
{
    return fmt::format("{} does not fit {} {} ({}{} to {})", toString(number), scalar == Scalar::Int ? "an" : "a",
                       nameOf(scalar), isReal(scalar) ? "" : "whole numbers from ", toString(lowestOf(scalar), scalar),
                       toString(highestOf(scalar), scalar));
}

} // namespace kernlathe
