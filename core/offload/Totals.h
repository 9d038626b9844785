#pragma once

#include "core/model/Preflight.h"
#include "core/model/Report.h"

namespace kernlathe {

// These add to the Report's totals for the launch's kernel.

/// Once for a launch, in however many pieces it is done. Throws an Error if its flops are no count.
void countLaunch(const Launch& launch, std::span<const Number> variables, KernelTotals& totals);

/// For each range that the driver is given. `bytesOf` says how much of some data that range is shown.
void countPiece(const Launch& launch, const Range& range, std::span<const Number> variables,
                const std::function<uint64_t(size_t)>& bytesOf, KernelTotals& totals);

} // namespace kernlathe
