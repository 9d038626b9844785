#pragma once

#include "core/project/plan/Tunables.h"

namespace kernlathe {

// The tuner's winners are cached in files, one for each device and each TuningTerms::identity.

/// Whether the device has any winner at all. If not, a run need not work out its identity.
bool hasWinners(const Device& device);

/// Text that changes whenever a winner for that device does.
std::string winnersStamp(const Device& device);

/// Empty if there is none, or its file is damaged.
Choice winnerOf(const Device& device, const TuningTerms& terms);

/// An empty winner removes the cached one. Throws an Error if the cache cannot be written.
void keepWinner(const Device& device, const TuningTerms& terms, const Choice& winner);

} // namespace kernlathe
