#pragma once

#include "core/language/optimise/Subject.h"
#include "core/language/optimise/Value.h"

namespace kernlathe::optimise {

/// The first write that may meet an access of another work-item. Null if it is proven that none does, so that the
/// order of the work-items cannot matter.
const MemoryAccess* firstSharedWrite(const std::vector<MemoryAccess>& accesses, const Unknowns& unknowns,
                                     const Subject& subject);

} // namespace kernlathe::optimise
