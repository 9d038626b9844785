#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describeStructPerItem()
{
    return {.remedy = "Gives each work-item its own copy of a struct argument that the kernel changes.",
            .waitsForLargeSizes = true,
            .needsSeveralItems = true};
}

} // namespace kernlathe
