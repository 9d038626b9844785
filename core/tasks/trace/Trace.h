#pragma once

#include "core/tasks/run/Frame.h"
#include "core/tasks/trace/Parting.h"

#include <variant>

namespace kernlathe {

/// The work-item that last wrote an element.
struct WriterOfElement {
    std::string data;
    Extent at;                          ///< Its index, or its x, y and perhaps z.
    std::optional<uint64_t> lastLaunch; ///< Later launches do not count.
};

/// The work-item that wrote what another has read.
struct WriterOfRead {
    WorkItem reader;
    TracedAccess read; ///< From the reader's trace.
};

/// The work-item that made the first NaN or infinity from finite numbers.
struct FirstNan {};

struct TraceRequest {
    Project project;
    Device device;
    std::variant<WorkItem, WriterOfElement, WriterOfRead, FirstNan> target;
    std::optional<Device> otherDevice; ///< The work-item is recorded there too, and the records are compared.
    PlayState start;                   ///< It must have copies of the carried data.
};

struct TraceResult {
    /// It is Ok with no events if there is no such work-item, as when no NaN is made. `remark` then says so.
    Report report;
    Trace trace;
    size_t focus = 0; ///< The event that was asked for: the write, the NaN, or where the devices part.
    std::string remark;
    std::optional<Parting> parting;
    std::string otherDevice;
};

/// Finds the work-item and records it, in runs of an instrumented program on the device.
TraceResult runTask(const TraceRequest& request, const TaskContext& context);
Json toJson(const TraceResult& result);

/// "work-item (3, 4) of kernel 'blur', in launch 2".
std::string titleOf(const Trace& trace);

} // namespace kernlathe
