#pragma once

#include "core/protocol/Messages.h"

// What comes from a host is not trusted. These functions make it safe to show and to compute with, or throw an Error.
// They cannot tell whether results are true.

namespace kernlathe {

/// Without the characters that control a terminal. Tabs and line ends stay.
std::string printable(std::string_view text);

void vet(DeviceList& list);
void vet(Progress& progress);
void vet(message::Failure& failure);
/// `plan` is what the host was asked to run.
void vet(message::Outcome& outcome, const Plan& plan);

} // namespace kernlathe
