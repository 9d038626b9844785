#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describeVariadicMacros()
{
    return {.remedy = "Writes out the uses of variadic macros.", .logPhrases = {"variadic macro"}};
}

} // namespace kernlathe
