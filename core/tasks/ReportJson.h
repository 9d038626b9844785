#pragma once

#include "core/tasks/Task.h"

#include <nlohmann/json.hpp>

// The parts that the JSON of several tasks has in common.

namespace kernlathe {

/// Sources, logs and file names need not be UTF-8. Bytes that are not become U+FFFD.
std::string jsonText(const Json& json, int indent = -1);

Json toJson(const Diagnostics& diagnostics);
Json toJson(const Choice& choice);

/// `status` and `diagnostics`, which every task has, followed by the members of `own`.
Json taskJson(const Report& report, const Json& own);

/// `device`, `workarounds` and `tuned`, followed by the members of `own`.
Json deviceJson(const Report& report, const Json& own);

/// The same, with the printed text, the timings and the transfers of one run.
Json runJson(const Report& report, const Json& own);

} // namespace kernlathe
