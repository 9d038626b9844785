#pragma once

#include "core/tasks/trace/Events.h"

namespace kernlathe {

/// Where two records of one work-item first differ.
struct Parting {
    size_t event = 0;     ///< In the first of them.
    std::string sentence; ///< What each has there.
};

/// Unset if they agree throughout. The names are those of the two devices.
std::optional<Parting> partingOf(const Trace& one, const std::string& name, const Trace& other,
                                 const std::string& otherName);

} // namespace kernlathe
