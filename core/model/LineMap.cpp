#include "core/model/LineMap.h"

#include <algorithm>
#include <climits>

namespace kernlathe {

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
    const auto after = std::ranges::upper_bound(runs, line, {}, &Run::line);
    if (after == runs.begin())
        return {};
    const Run& run = *(after - 1);
    // An origin with a column stands for generated text, such as a define from the project file.
    if (run.origin.column != 0 || run.origin.line == 0)
        return run.origin;
    return {run.origin.file, run.origin.line + std::min(line - run.line, INT_MAX - run.origin.line), column};
}

} // namespace kernlathe
