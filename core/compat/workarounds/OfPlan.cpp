// The workarounds that change how a program is read or planned.
#include "core/base/Limits.h"
#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describeSmallGroups()
{
    return {.remedy = "Chooses work-groups small enough for their private memory.",
            .defaultLimit = limits::MiB,
            .waitsForLargeSizes = true};
}

WorkaroundInfo describeBinaryWidth()
{
    return {.remedy = "Runs the binary that suits the device, or else builds the sources.", .isOnByDefault = true};
}

WorkaroundInfo describeNewerStandard()
{
    return {.remedy = "Builds kernels that use images as OpenCL C 3.0."};
}

WorkaroundInfo describeStructLayout()
{
    return {.remedy = "Measures structs on the device instead of trusting Clang's layout."};
}

WorkaroundInfo describeLegacyQualifiers()
{
    return {.remedy = "Drops read_only and write_only from parameters that are not images.", .isOnByDefault = true};
}

} // namespace kernlathe
