#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describeCompactDiv64()
{
    return {.remedy = "Divides 64-bit integers in 32 bits where they fit, and otherwise by one small routine.",
            .easesBuild = true,
            .suitsOfflineBuilds = true};
}

} // namespace kernlathe
