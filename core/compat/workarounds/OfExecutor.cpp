// The workarounds that the executor carries out; see Remedies.
#include "core/base/Limits.h"
#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describePinLimit()
{
    return {.remedy = "Moves data through smaller pinned windows, and at last through pageable memory.",
            .defaultLimit = 128 * limits::KiB,
            .onlyMovesData = true,
            .isExported = true};
}

WorkaroundInfo describeRecycleContext()
{
    return {.remedy = "Renews the context long before the driver would hang.",
            .defaultLimit = 300,
            .onlyMovesData = true,
            .isExported = true,
            .isAppliedByRetry = true};
}

WorkaroundInfo describeHostClock()
{
    return {.remedy = "Times kernels by the host's clock instead of the driver's events.", .isExported = true};
}

WorkaroundInfo describeFillByKernel()
{
    return {.remedy = "Clears large buffers with a kernel instead of the driver's fill.",
            .waitsForLargeSizes = true,
            .onlyMovesData = true};
}

WorkaroundInfo describeLargeBuffers()
{
    return {.remedy = "Lifts Intel's limit on the size of one buffer.", .waitsForLargeSizes = true};
}

WorkaroundInfo describeKernelGroupLimit()
{
    return {.remedy = "Allows work-groups up to the device's limit, whatever the driver says of the kernel."};
}

WorkaroundInfo describeDeviceGroupLimit()
{
    return {.remedy = "Allows work-groups up to the kernel's limit, whatever the driver says of the device."};
}

WorkaroundInfo describeImageByHost()
{
    return {.remedy = "Moves the pixels of an image1d_array_t through the host's memory."};
}

} // namespace kernlathe
