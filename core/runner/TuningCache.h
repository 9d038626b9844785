#pragma once

#include "core/project/plan/Tunables.h"

namespace kernlathe {

// The tuner's winners, in the cache: one for each device and identity of TuningTerms.

/// Whether there is any for that device. It spares most runs the work of an identity.
bool hasWinners(const Device& device);

/// Text that changes whenever a winner for that device does.
std::string winnersStamp(const Device& device);

/// Empty if there is none, or its file is damaged.
Choice winnerOf(const Device& device, const TuningTerms& terms);

/// An empty one is forgotten. Throws an Error if the cache cannot be written.
void keepWinner(const Device& device, const TuningTerms& terms, const Choice& winner);

} // namespace kernlathe
