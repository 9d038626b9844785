#include "core/editor/LineDiff.h"

#include "core/base/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace kernlathe {
namespace {

std::vector<std::string_view> linesOf(std::string_view text)
{
    std::vector<std::string_view> lines;
    while (!text.empty())
        lines.push_back(takeLine(text));
    return lines;
}

} // namespace

std::string lineDiff(std::string_view before, std::string_view after)
{
    const std::vector<std::string_view> old = linesOf(before);
    const std::vector<std::string_view> now = linesOf(after);
    std::unordered_map<std::string_view, std::vector<size_t>> whereNow;
    for (size_t j = 0; j < now.size(); ++j)
        whereNow[now[j]].push_back(j);

    std::string diff;
    for (size_t i = 0, j = 0; i < old.size() || j < now.size(); ++i, ++j) {
        if (i < old.size() && j < now.size() && old[i] == now[j])
            continue;
        // The texts meet again at the nearest line that they share. A lone brace says too little, unless it is near.
        size_t oldEnd = old.size();
        size_t nowEnd = now.size();
        for (size_t at = i; at < old.size() && at + j < oldEnd + nowEnd; ++at) {
            const std::vector<size_t>& twins = whereNow[old[at]];
            const auto twin = std::ranges::lower_bound(twins, j);
            if (twin != twins.end() && at + *twin < oldEnd + nowEnd &&
                (trimmed(old[at]).size() > 2 || at - i == *twin - j)) {
                oldEnd = at;
                nowEnd = *twin;
            }
        }
        while (oldEnd > i && nowEnd > j && old[oldEnd - 1] == now[nowEnd - 1]) {
            --oldEnd;
            --nowEnd;
        }
        diff += fmt::format("@@ line {}\n", i + 1);
        for (; i < oldEnd; ++i)
            diff += fmt::format("- {}\n", old[i]);
        for (; j < nowEnd; ++j)
            diff += fmt::format("+ {}\n", now[j]);
    }
    return diff;
}

} // namespace kernlathe
