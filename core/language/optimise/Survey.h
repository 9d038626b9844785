#pragma once

#include "core/language/optimise/Evaluator.h"
#include "core/model/Tiling.h"

namespace kernlathe::optimise {

using IdBounds = std::array<Interval, 3>;

/// What a first evaluation of all work-items shows of a kernel. It throws an Error for a kernel that cannot be
/// followed.
class Survey {
public:
    /// With `fixesAll`, all integer arguments count as constants. Otherwise only the sizes do.
    Survey(const Subject& subject, bool fixesAll, bool mayFold);

    /// What the work-items in that part of the range do.
    Evaluator::Findings findingsIn(const IdBounds& part) const;
    /// The part of the range in which the most tests of the ids are decided.
    IdBounds interior() const;
    /// That the loops of one work-item make together, if none is unrolled. It can be infinite.
    double mostRounds() const;
    /// Why the work-items must keep their ids and groups, if they must.
    std::optional<Diagnostic> obstacle() const;

    /// The original ids of the work-item at that place in the range, which may be folded.
    std::array<Affine, 3> idsAt(const std::array<Affine, 3>& place) const;
    /// Adds the three unknowns for a place in that part of the range.
    static std::array<Affine, 3> addPlace(const IdBounds& part, Unknowns& unknowns, Names& names);

    Evaluator::Settings settings;
    Evaluator::Findings findings;
    Tiling range; ///< With no recipe and no box.
    IdBounds whole{};

private:
    Evaluator::Findings evaluate(const IdBounds& part, Unknowns& unknowns, bool seeksInterior) const;
    void setRange(const Extent& extent);

    const Subject& m_subject;
    Unknowns m_unknowns;
};

} // namespace kernlathe::optimise
