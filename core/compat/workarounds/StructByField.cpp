#include "core/compat/ProbePlans.h"
#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describeStructByField()
{
    return {.remedy = "Copies structs field by field where they are packed, loosely aligned, or changed by a callee.",
            .suitsOfflineBuilds = true,
            .rulesOutBinaries = true,
            .probeName = "struct-copies",
            .probe = probeStructCopies};
}

} // namespace kernlathe
