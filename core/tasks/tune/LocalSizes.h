#pragma once

#include "core/model/Report.h"

namespace kernlathe {

/// Local sizes to try for each kernel, the likeliest first. The kernel that takes longest comes first.
using LocalSizes = std::vector<std::pair<std::string, std::vector<Extent>>>;

/// For the launches that state none, after a run of the plan. Each divides its launch's range, and is within the
/// device's and the kernel's limits. A kernel that takes too little of the time to give a winner gets none.
LocalSizes localSizesFor(const Plan& plan, const Device& device, const Report& run);

} // namespace kernlathe
