#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

const WorkaroundInfo& infoOf(Workaround workaround)
{
    static const std::array table{
#define KERNLATHE_WORKAROUND(Name, id) describe##Name(),
#define KERNLATHE_REWRITE(Name, id) describe##Name(),
#include "core/model/Workarounds.inc"
    };
    return table.at(static_cast<size_t>(workaround));
}

std::vector<Workaround> allRewrites()
{
    return {
#define KERNLATHE_WORKAROUND(Name, id)
#define KERNLATHE_REWRITE(Name, id) Workaround::Name,
#include "core/model/Workarounds.inc"
    };
}

uint64_t costlyOperatorsIn(const Traits& traits)
{
    uint64_t operators = 0;
    for (const Workaround rewrite : allRewrites())
        operators += infoOf(rewrite).easesBuild ? traits.targetsOf(rewrite) : 0;
    return operators;
}

} // namespace kernlathe
