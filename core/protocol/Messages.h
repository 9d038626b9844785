#pragma once

#include "core/model/Device.h"
#include "core/model/Instrumented.h"
#include "core/model/Optimised.h"
#include "core/model/Report.h"

#include <variant>

/// What the runner and its helpers say to each other. The messages may change in any version, so both sides start with
/// a handshake, and refuse a partner whose messages differ.
namespace kernlathe::message {

/// To the front end; answered by Program.
struct Analyse {
    Sources sources;
    std::optional<Device> device;
    bool textOnly = false; ///< Join the sources, and leave Clang out.
};

/// To the front end; answered by Rewritten.
struct Rewrite {
    Code code;
    Sources sources;
    Device device;
    std::vector<Workaround> workarounds;
    bool capsLoops = false;
    /// By kernel, the pointers that it is to move by a further `ulong` argument each. That comes after the workarounds.
    std::map<std::string, std::vector<uint64_t>> offsets;

    bool operator==(const Rewrite&) const = default;
};

/// To the front end; answered by Instrumented.
struct Instrument {
    Code code;
    Sources sources;
    Device device;
    Instruments instruments = Instruments::Bounds;
    std::vector<std::string> kernels;

    bool operator==(const Instrument&) const = default;
};

/// To the front end; answered by Optimised.
struct Optimise {
    Code code;
    Sources sources;
    Device device;
    std::vector<KernelRecipe> kernels;

    bool operator==(const Optimise&) const = default;
};

/// To the front end; answered by Footprints.
struct FindFootprints {
    Code written;
    Code running;
    Sources sources;
    Device device;
    LaunchFacts facts;
    std::vector<Interval> pieces;

    bool operator==(const FindFootprints&) const = default;
};

/// To the front end; answered by a Binary, which is SPIR of the device's width.
struct Compile {
    Code code;
    Sources sources;
    Device device;
};

/// To a worker, or without a library to a host; answered by DeviceList.
struct ListDevices {
    std::string library;
};

/// To a worker, with the memory's descriptor; not answered.
struct Attach {
    uint64_t id = 0;
    uint64_t size = 0;
};

/// To a host, or a worker that cannot share memory; not answered. It makes memory of its own, which holds zeros.
struct Allocate {
    uint64_t id = 0;
    uint64_t size = 0;
};

/// A part of such memory, in either direction; not answered.
struct Block {
    static constexpr uint64_t mostBytes = uint64_t{256} << 10;

    uint64_t id = 0;
    uint64_t offset = 0;
    std::string_view bytes; ///< In a Block that was received, they last until the next message is.
};

/// To a worker; answered by all Blocks of the memory, in order.
struct Fetch {
    uint64_t id = 0;
};

/// From a helper whose standard output carries the messages, at any time: what it would have printed there.
struct Printed {
    std::string text;
};

/// To a helper; not answered. A request is about to follow, so the helper stays awake for a moment.
struct Wake {
    uint64_t microseconds = 0;
};

/// The ids of one Data's memory. An id of 0 means none.
struct Binding {
    uint64_t initial = 0;
    uint64_t revision = 0;
    uint64_t result = 0;
    uint64_t initialFlow = 0; ///< The memory that holds its Flow.
    uint64_t resultFlow = 0;
};

/// To a worker; answered by any number of Progress, and then Outcome.
struct Execute {
    int device = 0;
    Plan plan;
    std::vector<Binding> bindings;
    std::vector<uint64_t> released; ///< Memory that will not be named again.
    bool describe = false;          ///< Ask the driver for the kernels' signatures too.
};

/// To a host; answered by any number of Progress, by the Blocks of all results if the run finishes, and then by
/// Outcome.
struct ExecuteOn {
    Device device;
    Execute request;
    double timeoutSeconds = 0;
    Bytes buildMemory;
};

/// Between the runner and a host, at any time; not answered.
struct Signal {
    enum class Kind : uint8_t { Alive, Stop };

    Kind kind = Kind::Alive;
};

struct Outcome {
    Report report;
    std::vector<Kernel> kernels;
    double hostMs = 0; ///< How long a host took for the run, without the sending of results.
};

/// The answer to any request that ended in an Error.
struct Failure {
    Status status = Status::DeviceError;
    Diagnostic diagnostic;
    FailureCause cause;
};

using Any = std::variant<Analyse, Program, Rewrite, Rewritten, Instrument, Instrumented, Optimise, Optimised,
                         FindFootprints, Footprints, Compile, Binary, ListDevices, DeviceList, Attach, Allocate, Block,
                         Fetch, Printed, Wake, Execute, ExecuteOn, Signal, Progress, Outcome, Failure>;

std::string encode(const Any& message);
/// Appends to the bytes.
void encode(const Any& message, std::string& bytes);

/// Throws an Error if the bytes are no message. A driver may have overwritten the memory of the helper that sent them.
Any decode(std::string_view bytes);

/// Changes whenever a message, a member of one or an enum in one does.
const std::string& layoutFingerprint();

} // namespace kernlathe::message
