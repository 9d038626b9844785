#include "core/language/optimise/Independence.h"

#include <algorithm>

namespace kernlathe::optimise {
namespace {

/// Looks for two work-items whose accesses overlap. The distance between the two addresses is a sum of multiples. Taken
/// from the largest factor down, each has only the few values that the smaller ones can still make up for.
class OverlapSearch {
public:
    explicit OverlapSearch(const Unknowns& unknowns) : m_unknowns(unknowns) {}

    /// Also true if the search is too long.
    bool mayOverlap(const MemoryAccess& one, const MemoryAccess& other)
    {
        const Bounds overlap{1 - one.size, other.size - 1};
        if (one.offset.bounds.low - other.offset.bounds.high > overlap.high ||
            one.offset.bounds.high - other.offset.bounds.low < overlap.low)
            return false;
        if (!one.offset.exact || !other.offset.exact)
            return true;
        std::map<size_t, Wide> own = one.offset.exact->terms;
        std::map<size_t, Wide> others = other.offset.exact->terms;
        m_terms.clear();
        bool mayDiffer = false;
        for (size_t id = 0; id < Unknowns::ids; ++id) {
            const Bounds a = m_unknowns.boundsOf(id, one.box);
            const Bounds b = m_unknowns.boundsOf(id, other.box);
            const Bounds difference{a.low - b.high, a.high - b.low};
            const bool isSame = own[id] == others[id];
            mayDiffer = mayDiffer || ((!isSame || own[id] == 0) && !difference.within({0, 0}));
            if (!isSame)
                continue;
            add(own[id], difference, true);
            own.erase(id);
            others.erase(id);
        }
        for (const auto& [unknown, factor] : own)
            add(factor, m_unknowns.boundsOf(unknown, one.box), false);
        for (const auto& [unknown, factor] : others)
            add(-factor, m_unknowns.boundsOf(unknown, other.box), false);
        std::ranges::sort(m_terms, std::greater(), &Term::factor);
        const Wide distance = one.offset.exact->constant - other.offset.exact->constant;
        return reaches(0, {overlap.low - distance, overlap.high - distance}, mayDiffer);
    }

private:
    struct Term {
        Wide factor = 1; ///< Above 0.
        Bounds values;
        bool isDifference = false; ///< Of one id of the two work-items.
    };

    void add(Wide factor, Bounds values, bool isDifference)
    {
        if (factor != 0)
            m_terms.push_back(
                {magnitudeOf(factor), factor > 0 ? values : Bounds{-values.high, -values.low}, isDifference});
    }

    bool reaches(size_t first, Bounds wanted, bool differs)
    {
        if (first == m_terms.size())
            return differs && wanted.low <= 0 && wanted.high >= 0;
        Bounds rest;
        for (size_t i = first + 1; i < m_terms.size(); ++i) {
            rest.low += m_terms[i].factor * m_terms[i].values.low;
            rest.high += m_terms[i].factor * m_terms[i].values.high;
        }
        const Term& term = m_terms[first];
        const Wide last = std::min(term.values.high, floorDivide(wanted.high - rest.low, term.factor));
        for (Wide value = std::max(term.values.low, -floorDivide(rest.high - wanted.low, term.factor)); value <= last;
             ++value) {
            const Wide part = value * term.factor;
            if (--m_budget < 0 || reaches(first + 1, {wanted.low - part, wanted.high - part},
                                          differs || (term.isDifference && value != 0)))
                return true;
        }
        return false;
    }

    const Unknowns& m_unknowns;
    std::vector<Term> m_terms;
    int64_t m_budget = 2'000'000;
};

} // namespace

const MemoryAccess* firstSharedWrite(const std::vector<MemoryAccess>& accesses, const Unknowns& unknowns,
                                     const Subject& subject)
{
    OverlapSearch search(unknowns);
    for (const MemoryAccess& write : accesses) {
        const auto meets = [&](const MemoryAccess& other) {
            return subject.sharerOf(write.parameter) == subject.sharerOf(other.parameter) &&
                   search.mayOverlap(write, other);
        };
        if (write.isWrite && std::ranges::any_of(accesses, meets))
            return &write;
    }
    return nullptr;
}

} // namespace kernlathe::optimise
