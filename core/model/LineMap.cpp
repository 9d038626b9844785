#include "core/model/LineMap.h"

#include <algorithm>
#include <climits>
#include <utility>

namespace kernlathe {
namespace {

/// A line and a column.
using Spot = std::pair<int, int>;

Spot startOf(const LineMap::Run& run)
{
    return {run.line, run.column};
}

Spot after(Spot spot, std::string_view text)
{
    for (const char c : text)
        spot = c == '\n' ? Spot{spot.first + 1, 1} : Spot{spot.first, spot.second + 1};
    return spot;
}

bool isGenerated(const LineMap::Run& run)
{
    return run.origin.column != 0 || run.origin.line == 0;
}

/// The rest of the run from `from` on, once that has moved to `to`.
LineMap::Run moved(const LineMap::Run& run, Spot from, Spot to)
{
    LineMap::Run rest{to.first, run.origin, to.second};
    if (!isGenerated(run)) {
        rest.origin.line += from.first - run.line;
        rest.shift = from.second + (from.first == run.line ? run.shift : 0) - to.second;
    }
    return rest;
}

} // namespace

void LineMap::add(int line, const Place& origin)
{
    if (!runs.empty()) {
        const Run& last = runs.back();
        if (last.origin.file == origin.file && origin.column == 0 && last.origin.column == 0 &&
            origin.line - last.origin.line == line - last.line)
            return;
    }
    runs.push_back({line, origin});
}

Place LineMap::placeOf(int line, int column) const
{
    const auto next = std::ranges::upper_bound(runs, Spot{line, std::max(column, 1)}, {}, startOf);
    if (next == runs.begin())
        return {};
    const Run& run = *(next - 1);
    if (isGenerated(run))
        return run.origin;
    if (line == run.line && column > 0 && column < INT_MAX / 2)
        column += run.shift;
    return {run.origin.file, run.origin.line + std::min(line - run.line, INT_MAX - run.origin.line), column};
}

void LineMap::edit(std::string& text, std::span<const TextEdit> edits)
{
    std::string edited;
    std::vector<Run> newRuns;
    Spot from{1, 1};
    Spot to{1, 1};
    size_t done = 0;
    const auto copyUpTo = [&](size_t offset) {
        const std::string_view kept = std::string_view(text).substr(done, offset - done);
        const Spot end = after(from, kept);
        auto run = std::ranges::upper_bound(runs, from, {}, startOf);
        if (run != runs.begin())
            newRuns.push_back(moved(*(run - 1), from, to));
        for (; run != runs.end() && startOf(*run) < end; ++run) {
            const int column = run->column + (run->line == from.first ? to.second - from.second : 0);
            newRuns.push_back(moved(*run, startOf(*run), {run->line + to.first - from.first, column}));
        }
        edited += kept;
        from = end;
        to = after(to, kept);
    };
    for (const TextEdit& each : edits) {
        copyUpTo(each.offset);
        newRuns.push_back({to.first, placeOf(from.first, from.second), to.second});
        edited += each.text;
        to = after(to, each.text);
        from = after(from, std::string_view(text).substr(each.offset, each.length));
        done = each.offset + each.length;
    }
    copyUpTo(text.size());
    text = std::move(edited);
    runs = std::move(newRuns);
}

} // namespace kernlathe
