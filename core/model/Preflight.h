#pragma once

#include "core/model/Device.h"
#include "core/model/Plan.h"

namespace kernlathe {

/// The sizes of one launch.
struct Range {
    Extent global;
    Extent local;
    Extent offset;
    uint64_t localBytes = 0; ///< Of the `local` arguments together.
};

using KernelLimitsByName = std::map<std::string, KernelLimits>;

/// Evaluates a launch's sizes, and throws an Error that explains any which the device or the kernel cannot take.
/// Drivers check little of this, or crash on it. `kernel` may be null.
Range checkedRange(const Launch& launch, std::span<const Number> variables, const Device& device,
                   const KernelLimits* kernel, const Code& code);

/// Checks all data and all launches that can be foreseen. It reads no contents, so it can come before they are made.
void checkPlan(const Plan& plan, const Device& device, const KernelLimitsByName& kernels = {});

/// The variables of a step outside any repeat or split.
std::vector<Number> initialVariables();

/// The byte at which the pointer starts. Throws an Error if that is not within the data.
uint64_t checkedOffset(const Argument& argument, const Data& data, std::span<const Number> variables);

/// The byte at which the value goes. Throws an Error if the data has no such element.
uint64_t checkedOffset(const DataWrite& write, const Data& data, std::span<const Number> variables);

} // namespace kernlathe
