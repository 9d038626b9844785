#pragma once

#include "core/model/Device.h"
#include "core/model/Report.h"

#include <variant>

/// What the runner and its helpers say to each other. They are built and installed together, so this is no contract.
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

    bool operator==(const Rewrite&) const = default;
};

/// To the front end; answered by a Binary, which is SPIR of the device's width.
struct Compile {
    Code code;
    Sources sources;
    Device device;
};

/// To a worker; answered by DeviceList.
struct ListDevices {
    std::string library;
};

/// To a worker, with the memory's descriptor; not answered.
struct Attach {
    uint64_t id = 0;
    uint64_t size = 0;
};

/// Stands for the memory of one Data. An id of 0 is none.
struct Binding {
    uint64_t initial = 0;
    uint64_t revision = 0;
    uint64_t result = 0;
};

/// To a worker; answered by any number of Progress, and then Outcome.
struct Execute {
    int device = 0;
    Plan plan;
    std::vector<Binding> bindings;
    std::vector<uint64_t> released; ///< Memory that will not be named again.
    bool describe = false;          ///< Ask the driver for the kernels' signatures too.
};

struct Outcome {
    Report report;
    std::vector<Kernel> kernels;
};

/// The answer to any request that ended in an Error.
struct Failure {
    Status status = Status::DeviceError;
    Diagnostic diagnostic;
};

using Any = std::variant<Analyse, Program, Rewrite, Rewritten, Compile, Binary, ListDevices, DeviceList, Attach,
                         Execute, Progress, Outcome, Failure>;

std::string encode(const Any& message);

/// Throws an Error if the bytes are no message. A driver may have scribbled over the helper that sent them.
Any decode(std::string_view bytes);

} // namespace kernlathe::message
