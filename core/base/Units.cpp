#include "core/base/Units.h"

#include "core/base/Limits.h"
#include "core/base/Text.h"

#include <fmt/core.h>

#include <array>

namespace kernlathe {

std::string toString(Bytes bytes)
{
    if (bytes.count < 10 * limits::KiB)
        return counted(bytes.count, "byte");
    static constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double scaled = static_cast<double>(bytes.count) / 1024;
    size_t unit = 0;
    for (; scaled >= 1024; ++unit)
        scaled /= 1024;
    return fmt::format("{} bytes ({:.4g} {})", bytes.count, scaled, units.at(unit));
}

std::optional<Amount> splitByteUnit(std::string_view text)
{
    static constexpr std::array<std::pair<std::string_view, uint64_t>, 9> units{{{"bytes", 1},
                                                                                 {"byte", 1},
                                                                                 {"kib", limits::KiB},
                                                                                 {"mib", limits::MiB},
                                                                                 {"gib", limits::GiB},
                                                                                 {"kb", 1'000},
                                                                                 {"mb", 1'000'000},
                                                                                 {"gb", 1'000'000'000},
                                                                                 {"b", 1}}};
    text = trimmed(text);
    const std::string lower = lowered(text);
    for (const auto& [name, size] : units) {
        if (!lower.ends_with(name))
            continue;
        const std::string_view before = text.substr(0, text.size() - name.size());
        const std::string_view quantity = trimmed(before);
        if (quantity.empty())
            continue;
        // In "photo.bytes", "2 * b" and "0x1b" the ending is part of the expression.
        const bool isNumber = quantity.find_first_not_of("0123456789.") == std::string_view::npos;
        const bool standsApart = quantity.size() < before.size() && isWordCharacter(quantity.back());
        if (isNumber || standsApart || quantity.back() == ')')
            return Amount{quantity, {size}};
    }
    return std::nullopt;
}

} // namespace kernlathe
