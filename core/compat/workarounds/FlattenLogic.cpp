#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describeFlattenLogic()
{
    return {.remedy = "Replaces && and || by & and |, where that changes no result.",
            .easesBuild = true,
            .suitsOfflineBuilds = true};
}

} // namespace kernlathe
