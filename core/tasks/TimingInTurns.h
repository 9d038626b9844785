#pragma once

#include "core/statistics/Ratio.h"
#include "core/statistics/Spread.h"

#include <functional>

namespace kernlathe {

/// Runs one version once, and returns its time.
using Timer = std::function<double()>;

struct TimesInTurns {
    Ratio ratio; ///< The second version's time over the first's.
    Spread first;
    Spread second;
};

/// Times two versions in pairs, in a random order within each, so that whatever else the machine does meets both alike.
/// It ends once `isSettled` accepts the ratio, which it is shown after 8 pairs, 16, 32 and so on. It also ends after
/// about `seconds`, but never before Ratio::fewestPairs.
TimesInTurns timeInTurns(const Timer& first, const Timer& second, double seconds,
                         const std::function<bool(const Ratio&)>& isSettled);

} // namespace kernlathe
