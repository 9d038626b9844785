#pragma once

#include "core/tasks/instrumented/InstrumentedJob.h"

#include <nlohmann/json.hpp>

namespace kernlathe {

/// A read or a write of global, constant or local memory, or of an image.
struct TracedAccess {
    std::string data;             ///< The name of the data or of the variable.
    std::optional<int64_t> index; ///< Unset where a sampler reads beyond an image's edge.
    std::string element;          ///< As the source would name it: "src[1042].g".
    Json value;                   ///< Null if it was left out, or is a whole asynchronous copy.
    AddressSpace space = AddressSpace::Global;
    bool isLeftOut = false;
    std::optional<Watch> watch; ///< For finding its writer. Unset for what no kernel can write.
    uint64_t entry = 0;         ///< Its place in the record, which gives the order in time.
};

/// New contents for a private variable, or for a part of it.
struct Change {
    size_t variable = 0;
    uint64_t entry = 0;
    uint64_t offset = 0;
    std::vector<std::byte> bytes; ///< Without these and `pointer`, the variable is new and has no value yet.
    std::string pointer;          ///< Where it points, if it is a pointer.
};

/// One time that a line ran.
struct Event {
    Place place;
    std::string function;
    unsigned depth = 0;           ///< Of calls. The kernel is at 0.
    size_t call = 0;              ///< The index of the first event of this call of its function.
    uint64_t entry = 0;           ///< Its first entry in the record.
    Json values = Json::object(); ///< By name: the variables, or their parts, that the line changed.
    std::vector<Change> changes;
    std::vector<TracedAccess> reads;
    std::vector<TracedAccess> writes;
    std::vector<std::string> problems; ///< Such as "a[4] is out of bounds".
    uint64_t firstNonFinite =
        UINT64_MAX; ///< The entry at which it first makes a NaN or an infinity, if that is looked for.
};

/// All that one work-item did, in the order in which its lines started.
struct Trace {
    std::string kernel;
    WorkItem item;
    Extent global; ///< The launch's range.
    Extent offset;
    std::vector<Event> events;
    /// If the record was too long: the first event after the part that is missing.
    std::optional<size_t> resumesAt;
    std::shared_ptr<const Instrumented> program;
};

/// Reads the record of the job's last run, which has recorded that work-item.
Trace traceOf(const InstrumentedJob& job, const WorkItem& item);

} // namespace kernlathe
