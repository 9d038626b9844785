#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describeStaticInline()
{
    return {.remedy = "Makes plain inline functions static.",
            .logPhrases = {"undefined", "unresolved", "cannot find symbol"}};
}

} // namespace kernlathe
