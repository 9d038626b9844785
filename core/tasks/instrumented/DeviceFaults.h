#pragma once

#include "core/tasks/instrumented/Fault.h"
#include "core/tasks/instrumented/InstrumentedJob.h"

namespace kernlathe {

/// What the last run of an instrumented job has recorded of all its work-items.
struct DeviceFaults {
    std::vector<Fault> faults;    ///< In the order of their launches and lines.
    std::vector<Place> unchecked; ///< Where the bounds of a pointer were unknown.
};

DeviceFaults faultsOf(const InstrumentedJob& job);

/// The earliest launch's lowest work-item that made a NaN or an infinity, if any did.
std::optional<WorkItem> firstNonFiniteOf(const InstrumentedJob& job);

} // namespace kernlathe
