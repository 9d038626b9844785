#pragma once

#include "core/language/optimise/Survey.h"

namespace kernlathe::optimise {

/// The body of a kernel that does the subject's work in the range that Tiling describes. Its work-items must be
/// independent of each other.
Listing tiledBodyOf(const Subject& subject, const Survey& survey, const Tiling& tiling, Evaluator::Settings settings,
                    Names& names);

} // namespace kernlathe::optimise
