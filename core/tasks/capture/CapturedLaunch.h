#pragma once

#include "core/base/Memory.h"
#include "core/spool/Spool.h"

namespace kernlathe {

/// A launch of some program, from the layer or from another tool.
struct CapturedLaunch {
    spool::Launch launch;
    std::shared_ptr<const spool::Program> program;
    /// Why there is nothing to expect, such as "It had not ended when the program did."; empty if it ended.
    std::string whyUnfinished;
    /// The bytes of the memory at that position, from before or after the launch. Null if those after are not known.
    std::function<MemoryPtr(size_t, bool isAfter)> read;
    std::string file; ///< That can be deleted once the launch is in a project.
};

} // namespace kernlathe
