#include "core/model/LaunchMark.h"

#include "core/base/Text.h"
#include "core/model/Number.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

constexpr std::string_view markWord = "kernlathe-launch";

} // namespace

std::string LaunchMark::text() const
{
    std::string line = fmt::format("{} {} {}", markWord, chunkStart, part);
    for (const Buffer& buffer : buffers)
        line += fmt::format(" {} {:#x}", buffer.data, buffer.address);
    return line;
}

std::optional<LaunchMark> LaunchMark::from(std::string_view line)
{
    const std::vector<std::string_view> words = split(line);
    if (words.size() < 3 || words[0] != markWord)
        return std::nullopt;
    const auto number = [&](size_t index) { return parseNumber(words[index]).value_or(Number{}).bits; };
    LaunchMark mark{number(1), number(2)};
    for (size_t i = 3; i + 1 < words.size(); i += 2)
        mark.buffers.push_back({number(i), number(i + 1)});
    return mark;
}

} // namespace kernlathe
