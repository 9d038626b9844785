#pragma once

#include "core/runner/Runner.h"
#include "core/tasks/batch/BatchFiles.h"

namespace kernlathe {

struct BatchRequest {
    std::vector<BatchItem> items;
    bool resumes = false; ///< Leaves out what an earlier batch has done from the same project, settings and inputs.
    uint64_t threads = 0; ///< Files that are under way at once; 0 to choose by cores and memory.
    std::string ending;   ///< That the items were listed with.
};

struct BatchResult {
    struct Failure {
        std::string file;
        Status status = Status::BadInput;
        std::string message;
    };

    /// Its status is the worst of any file. Its diagnostics are those that `onItem` was not given.
    Report report;
    uint64_t done = 0;
    uint64_t resumed = 0;
    std::vector<Failure> failures; ///< In order of name.
};

/// Runs the project once for each item, unless an output would replace an input or another output. While one is on the
/// device, others are read and written. A file that fails is left out; the batch ends early only if it is stopped, the
/// program does not build, or the device fails three times in a row. `onItem` is called after each, on any thread but
/// on one at a time, with what is new to say.
BatchResult runBatch(const Project& project, const Device& device, const BatchRequest& request, Runner& runner,
                     const RunOptions& runOptions,
                     const std::function<void(const BatchResult&, const Diagnostics&)>& onItem);

/// Throws an Error unless the file is of a known kind by its contents or its ending. Any bytes could be raw data.
void checkIsData(const std::string& path);

} // namespace kernlathe
