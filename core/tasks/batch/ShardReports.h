#pragma once

#include "core/tasks/batch/Batch.h"

namespace kernlathe {

/// Adds what a shard has printed with --json to the result of the whole batch. Returns false, and adds nothing, unless
/// the text is a whole report.
bool addShardReport(std::string_view text, BatchResult& whole);

} // namespace kernlathe
