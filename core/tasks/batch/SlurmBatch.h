#pragma once

#include "core/tasks/batch/Batch.h"

namespace kernlathe {

struct SlurmBatchRequest {
    Project project;
    std::vector<BatchItem> items;
    uint64_t shards = 1;
    std::vector<std::string> command; ///< That does the whole batch. Each shard runs it with its own flags added.
    std::vector<std::string> sbatchOptions;
};

/// Submits the shards as one job array, waits for them, and gathers their reports. A stop cancels the jobs. The files,
/// the program and the current folder must be at the same paths on the nodes.
BatchResult runTask(const SlurmBatchRequest& request, const TaskContext& context);

} // namespace kernlathe
