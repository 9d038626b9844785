#include "core/tasks/TimingInTurns.h"

#include "core/base/Stopwatch.h"

#include <bit>
#include <random>

namespace kernlathe {

TimesInTurns timeInTurns(const Timer& first, const Timer& second, double seconds,
                         const std::function<bool(const Ratio&)>& isSettled)
{
    std::vector<double> ofFirst;
    std::vector<double> ofSecond;
    std::mt19937 random(std::random_device{}());
    const Stopwatch watch;
    for (size_t pairs = 1;; ++pairs) {
        const bool isSwapped = random() % 2 == 0;
        if (isSwapped)
            ofSecond.push_back(second());
        ofFirst.push_back(first());
        if (!isSwapped)
            ofSecond.push_back(second());
        const double nextEndsMs = watch.ms() * static_cast<double>(pairs + 1) / static_cast<double>(pairs);
        const bool isLate = pairs >= Ratio::fewestPairs && nextEndsMs > seconds * 1000;
        // Each look at the interval is a further chance for luck, so there are few.
        if (!isLate && (pairs < 8 || !std::has_single_bit(pairs)))
            continue;
        if (const Ratio ratio = Ratio::of(ofSecond, ofFirst); isLate || isSettled(ratio))
            return {ratio, Spread::of(ofFirst), Spread::of(ofSecond)};
    }
}

} // namespace kernlathe
