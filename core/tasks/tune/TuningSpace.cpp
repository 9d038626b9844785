#include "core/tasks/tune/TuningSpace.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/statistics/Ratio.h"

#include <cmath>
#include <numeric>

namespace kernlathe {

TuningSpace::TuningSpace(std::vector<Tunable> tunables, std::vector<Formula> rules, uint32_t seed)
    : m_tunables(std::move(tunables)), m_rules(std::move(rules)), m_random(seed)
{
    for (const Tunable& tunable : m_tunables) {
        m_start.parameters[tunable.name] = tunable.value;
        m_combinations *= tunable.candidates.size();
        if (m_combinations > limits::tuningCombinations)
            refuse({}, "the tune lists make more than {} combinations, which is the limit.",
                   limits::tuningCombinations);
    }
    m_firstVisit = m_random() % m_combinations;
    take(m_start);
}

TuningSpace::Point TuningSpace::pointOf(const Choice& choice) const
{
    Point point;
    for (const Tunable& tunable : m_tunables)
        point.push_back(choice.parameters.at(tunable.name));
    return point;
}

TuningSpace::Point TuningSpace::pointAt(uint64_t visit) const
{
    // A stride that is a prime above the limit visits each combination once, and spreads the early ones evenly.
    constexpr uint64_t stride = 2'654'435'761;
    static_assert(stride > limits::tuningCombinations);
    uint64_t rest = (m_firstVisit + visit) * stride % m_combinations;
    Point point;
    point.reserve(m_tunables.size());
    for (const Tunable& tunable : m_tunables) {
        point.push_back(tunable.candidates[rest % tunable.candidates.size()]);
        rest /= tunable.candidates.size();
    }
    return point;
}

Choice TuningSpace::choiceOf(const Point& point) const
{
    Choice choice;
    for (size_t i = 0; i < point.size(); ++i)
        choice.parameters[m_tunables[i].name] = point[i];
    return choice;
}

/// One past the candidates for the project's own value, if that is not among them.
size_t TuningSpace::positionOf(size_t tunable, Number value) const
{
    const std::vector<Number>& candidates = m_tunables[tunable].candidates;
    return static_cast<size_t>(std::ranges::find(candidates, value) - candidates.begin());
}

bool TuningSpace::isAllowed(const Point& point) const
{
    try {
        return std::ranges::all_of(m_rules, [&](const Formula& rule) { return rule.evaluate(point).isTrue(); });
    } catch (const Error&) {
        return true; // Its trial will name the mistake, such as a division by zero.
    }
}

TuningSpace::RuledOut TuningSpace::ruledOut() const
{
    constexpr uint64_t mostCounted = uint64_t{1} << 20;
    constexpr uint64_t sampled = mostCounted / 8;
    const uint64_t looks = m_combinations <= mostCounted ? m_combinations : sampled;
    if (m_rules.empty())
        return {};
    uint64_t broken = 0;
    for (uint64_t visit = 0; visit < looks; ++visit)
        broken += isAllowed(pointAt(visit)) ? 0 : 1;
    if (m_combinations <= mostCounted)
        return {broken};
    return {broken * m_combinations / sampled, true};
}

std::vector<Choice> TuningSpace::next(const std::vector<Trial>& trials, size_t count)
{
    const std::vector<size_t> best = ranking(trials);
    const Evidence evidence = evidenceOf(trials, best);
    // Until there is something to learn from, half of the choices are drawn at random.
    const uint64_t drawsEvery = best.size() < 4 * m_tunables.size() ? 2 : 5;
    std::vector<Choice> choices;
    for (size_t ranked = 0; choices.size() < count; ++m_turn) {
        std::optional<Choice> choice;
        if ((m_turn % 4 == 3) != m_tunables.empty())
            choice = otherRecipe(trials, best);
        if (!choice && m_turn % 3 == 2 && !best.empty())
            choice = otherLocal(trials[best[0]]);
        if (!choice && m_turn % drawsEvery != 1 && m_visited < m_combinations)
            choice = bred(evidence);
        if (!choice)
            choice = anyCombination();
        if (!choice)
            choice = otherRecipe(trials, best);
        for (; !choice && ranked < best.size(); ranked += choice ? 0 : 1) {
            if (const Choice& from = trials[best[ranked]].choice;
                ranked == 0 || (from.locals.empty() && from.rewrites.empty()))
                choice = otherLocal(trials[best[ranked]]);
        }
        if (!choice)
            break;
        choices.push_back(std::move(*choice));
    }
    m_isExhausted = choices.empty() && m_visited == m_combinations;
    return choices;
}

TuningSpace::Evidence TuningSpace::evidenceOf(const std::vector<Trial>& trials, const std::vector<size_t>& best) const
{
    constexpr double leastEffect = 0.03;
    Evidence evidence;
    std::vector<double> times;
    for (size_t rank = 0; rank < best.size() && times.size() < std::clamp<size_t>(best.size() / 6, 3, 24); ++rank) {
        const Trial& trial = trials[best[rank]];
        const Point point = pointOf(trial.choice);
        // Choices that differ only in what has no effect would crowd out all other families.
        bool isTwin = false;
        for (size_t i = 0; i < times.size(); ++i) {
            const auto changes = std::inner_product(point.begin(), point.end(), evidence.fastest[i].begin(), 0,
                                                    std::plus(), std::not_equal_to());
            isTwin = isTwin || changes == 0 || (changes <= 2 && trial.ms.median < times[i] * Ratio::allowance);
        }
        if (!isTwin) {
            evidence.fastest.push_back(point);
            times.push_back(trial.ms.median);
        }
    }
    const auto firstAsFast = std::ranges::find_if(trials, [&](const Trial& trial) {
        return trial.isRight() && trial.ms.median <= times.at(0) * Ratio::allowance;
    });
    evidence.isStuck = trials.end() - firstAsFast > 3 * std::ssize(m_tunables);
    if (evidence.fastest.empty())
        evidence.fastest.push_back(pointOf(m_start));
    for (size_t i = 0; i < m_tunables.size(); ++i) {
        const size_t values = m_tunables[i].candidates.size() + 1;
        std::vector<double> amongFastest(values, 0.5);
        std::vector<double> amongAll(values, 0.5 * static_cast<double>(trials.size()) /
                                                 static_cast<double>(evidence.fastest.size()));
        std::vector<double> leastMs(values, HUGE_VAL);
        for (const Point& point : evidence.fastest)
            ++amongFastest[positionOf(i, point[i])];
        for (const Trial& trial : trials) {
            const size_t value = positionOf(i, trial.choice.parameters.at(m_tunables[i].name));
            ++amongAll[value];
            leastMs[value] = std::min(leastMs[value], trial.isRight() ? std::max(trial.ms.median, 1e-6) : HUGE_VAL);
        }
        std::vector<double>& merits = evidence.merits.emplace_back();
        std::ranges::transform(amongFastest, amongAll, std::back_inserter(merits),
                               [](double fast, double all) { return std::log(fast / all); });
        // A parameter of a kernel that takes little of the time gives about the same best time with each value.
        leastMs.pop_back();
        const auto [least, greatest] = std::ranges::minmax(leastMs);
        const double effect = greatest < HUGE_VAL ? std::log(greatest / least) : 1;
        evidence.effects.push_back(values > 2 ? std::clamp(effect, leastEffect, 8 * leastEffect) : leastEffect / 100);
    }
    return evidence;
}

TuningSpace::Point TuningSpace::childOf(const Evidence& evidence)
{
    const auto chance = [this](double share) { return std::bernoulli_distribution(share)(m_random); };
    const auto parent = [&]() -> const Point& {
        return evidence.fastest[std::geometric_distribution<size_t>(0.25)(m_random) % evidence.fastest.size()];
    };
    Point child = parent();
    if (chance(0.3)) {
        const Point& other = parent();
        for (size_t i = 0; i < child.size(); ++i)
            child[i] = chance(0.5) ? child[i] : other[i];
    }
    std::discrete_distribution<size_t> byEffect(evidence.effects.begin(), evidence.effects.end());
    for (bool changes = true; changes; changes = chance(evidence.isStuck ? 0.7 : 0.5)) {
        const size_t i = byEffect(m_random);
        const std::vector<Number>& candidates = m_tunables[i].candidates;
        const size_t neighbour = positionOf(i, child[i]) + 1 - (chance(0.5) ? 2 : 0);
        child[i] =
            candidates[chance(0.5) && neighbour < candidates.size() ? neighbour : m_random() % candidates.size()];
    }
    return child;
}

std::optional<Choice> TuningSpace::bred(const Evidence& evidence)
{
    constexpr int mostTries = 200;
    constexpr int siblings = 4;
    std::optional<Choice> best;
    double bestMerit = -HUGE_VAL;
    for (int tries = 0, found = 0; !m_tunables.empty() && tries < mostTries && found < siblings; ++tries) {
        const Point child = childOf(evidence);
        if (!isAllowed(child) || m_given.contains(toString(choiceOf(child))))
            continue;
        ++found;
        double merit = 0;
        for (size_t i = 0; i < child.size(); ++i)
            merit += evidence.merits[i][positionOf(i, child[i])];
        if (merit > bestMerit) {
            bestMerit = merit;
            best = choiceOf(child);
        }
    }
    if (best)
        take(*best);
    return best;
}

std::optional<Choice> TuningSpace::otherLocal(const Trial& from)
{
    for (const auto& [kernel, groups] : from.locals) {
        Choice choice = from.choice;
        if (choice.rewrites.contains(kernel) && choice.rewrites.at(kernel).isTiled)
            continue;
        for (const Extent& group : groups) {
            choice.locals[kernel] = group;
            if (take(choice))
                return choice;
        }
    }
    return std::nullopt;
}

std::optional<Choice> TuningSpace::otherRecipe(const std::vector<Trial>& trials, const std::vector<size_t>& best)
{
    constexpr size_t mostParents = 3;
    const auto firstNew = [&](const Choice& from, const std::string& kernel,
                              const std::vector<Recipe>& recipes) -> std::optional<Choice> {
        for (const Recipe& recipe : recipes) {
            Choice choice = from;
            choice.rewrites[kernel] = recipe;
            if (recipe.isTiled)
                choice.locals.erase(kernel);
            if (take(choice))
                return choice;
        }
        return std::nullopt;
    };
    // Other parameters are first tried without rewrites. The best of them then get those of the fastest choice.
    const auto plain = std::ranges::find_if(best, [&](size_t index) { return trials[index].choice.rewrites.empty(); });
    if (plain != best.end()) {
        Choice crossed = trials[best[0]].choice;
        crossed.parameters = trials[*plain].choice.parameters;
        if (!crossed.rewrites.empty() && take(crossed))
            return crossed;
    }
    for (size_t rank = 0; rank < std::min(best.size(), mostParents); ++rank) {
        const Choice& from = trials[best[rank]].choice;
        for (size_t tried = 0; tried < m_recipes.size(); ++tried) {
            const RecipeSpace& space = m_recipes[m_recipeTurn++ % m_recipes.size()];
            const auto own = from.rewrites.find(space.kernel());
            std::optional<Choice> choice = rank == 0 ? firstNew(from, space.kernel(), space.starts()) : std::nullopt;
            if (!choice && own != from.rewrites.end())
                choice = firstNew(from, space.kernel(), space.neighboursOf(own->second));
            if (choice)
                return choice;
        }
    }
    return std::nullopt;
}

std::optional<Choice> TuningSpace::anyCombination()
{
    // The caller looks at its budget between calls.
    constexpr uint64_t mostLooks = 200'000;
    for (const uint64_t end = std::min(m_visited + mostLooks, m_combinations); m_visited < end;) {
        if (const Point point = pointAt(m_visited++); isAllowed(point) && take(choiceOf(point)))
            return choiceOf(point);
    }
    return std::nullopt;
}

} // namespace kernlathe
