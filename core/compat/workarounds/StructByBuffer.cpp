#include "core/compat/ProbePlans.h"
#include "core/compat/WorkaroundInfo.h"

#include <algorithm>

namespace kernlathe {
namespace {

bool takesStructByValue(const Kernel& kernel)
{
    return std::ranges::any_of(kernel.parameters, &Parameter::isStructByValue);
}

} // namespace

WorkaroundInfo describeStructByBuffer()
{
    return {.remedy = "Passes structs in a buffer instead of by value.",
            .appliesTo = takesStructByValue,
            .rulesOutBinaries = true,
            .probeName = "struct-arguments",
            .probe = probeStructArguments};
}

} // namespace kernlathe
