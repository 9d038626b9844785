#pragma once

#include <string>

namespace kernlathe {

/// Our worker, and how it gets to a host. Launchers differ in how they pass on arguments, so the script goes to the
/// standard input of a plain `sh`.
struct WorkerCopy {
    /// The line with which the script asks for the program.
    static constexpr std::string_view request = "Kernlathe wants its worker";

    std::string program;
    std::string script; ///< It keeps the program in the host's cache folder, unless it is there, and starts it.
};

const WorkerCopy& workerCopy();

} // namespace kernlathe
