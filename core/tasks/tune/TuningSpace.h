#pragma once

#include "core/project/plan/Tunables.h"
#include "core/tasks/tune/RecipeSpace.h"
#include "core/tasks/tune/Trial.h"

#include <random>

namespace kernlathe {

/// Says what to try next, and never the same choice twice. The most promising ones come first, in case the budget cuts
/// the search short:
/// - Most are bred from the fastest choices so far. Of several such children, the one is taken whose values the fast
///   choices have most often.
/// - One in five is drawn from the whole space, so the search does not stay with the first good family that it finds.
/// - One in three is the fastest choice with another local size, while there are any.
/// - One in four is a fast choice with other rewrites of a kernel. Without parameters, three in four are.
class TuningSpace {
public:
    struct RuledOut {
        uint64_t count = 0;
        bool isEstimate = false; ///< From a sample, in a space of more than a million combinations.
    };

    /// `rules` are as TuningTerms has them. Throws an Error past the limit of combinations.
    TuningSpace(std::vector<Tunable> tunables, std::vector<Formula> rules, uint32_t seed);

    /// The values that the project has.
    const Choice& start() const { return m_start; }
    uint64_t combinations() const { return m_combinations; }
    RuledOut ruledOut() const;

    /// The kernel that takes longest should come first.
    void addRewrites(RecipeSpace recipes) { m_recipes.push_back(std::move(recipes)); }

    /// For a choice that an earlier search has tried. Returns false if it is known already.
    bool take(const Choice& choice) { return m_given.insert(toString(choice)).second; }

    /// At most `count` choices. It may give none although some remain, where the rules allow very few.
    std::vector<Choice> next(const std::vector<Trial>& trials, size_t count);
    /// Whether the last call of next() found that every choice has been tried.
    bool isExhausted() const { return m_isExhausted; }

private:
    /// A value for each tunable.
    using Point = std::vector<Number>;

    /// What the trials say of each tunable.
    struct Evidence {
        std::vector<Point> fastest;              ///< In order.
        std::vector<std::vector<double>> merits; ///< For each of its candidates.
        std::vector<double> effects;             ///< How much the time depends on it.
        bool isStuck = false; ///< Nothing has been faster for a while, so children should differ more.
    };

    Point pointOf(const Choice& choice) const;
    Point pointAt(uint64_t visit) const;
    Choice choiceOf(const Point& point) const;
    size_t positionOf(size_t tunable, Number value) const;
    bool isAllowed(const Point& point) const;
    Evidence evidenceOf(const std::vector<Trial>& trials, const std::vector<size_t>& best) const;
    Point childOf(const Evidence& evidence);
    std::optional<Choice> bred(const Evidence& evidence);
    std::optional<Choice> otherLocal(const Trial& from);
    std::optional<Choice> otherRecipe(const std::vector<Trial>& trials, const std::vector<size_t>& best);
    std::optional<Choice> anyCombination();

    std::vector<Tunable> m_tunables;
    std::vector<Formula> m_rules;
    std::vector<RecipeSpace> m_recipes;
    size_t m_recipeTurn = 0;
    std::mt19937 m_random;
    Choice m_start;
    uint64_t m_combinations = 1;
    uint64_t m_firstVisit = 0;
    uint64_t m_visited = 0;
    uint64_t m_turn = 0;
    bool m_isExhausted = false;
    std::set<std::string> m_given;
};

} // namespace kernlathe
