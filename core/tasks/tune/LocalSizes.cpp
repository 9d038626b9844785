#include "core/tasks/tune/LocalSizes.h"

#include "core/model/Pieces.h"
#include "core/model/Preflight.h"
#include "core/statistics/Ratio.h"

#include <cmath>
#include <set>
#include <utility>

namespace kernlathe {
namespace {

/// For each power of two, the largest divisor that is no larger.
std::set<uint64_t> sidesFor(uint64_t global, uint64_t most)
{
    std::set<uint64_t> sides;
    for (uint64_t power = 1; power <= most; power *= 2) {
        uint64_t side = std::min(power, global);
        while (global % side != 0)
            --side;
        sides.insert(side);
    }
    return sides;
}

std::vector<Extent> groupsFor(const Extent& global, const Device& device, uint64_t largest)
{
    constexpr size_t kept = 24;
    std::vector<Extent> groups(1);
    for (size_t dimension = 0; dimension < global.size(); ++dimension) {
        for (const Extent& group : std::exchange(groups, {})) {
            const uint64_t most = std::min(device.groupSides.at(dimension), largest / countOf(group));
            for (const uint64_t side : sidesFor(global[dimension], most))
                groups.emplace_back(group).push_back(side);
        }
    }
    // Most kernels are fastest with about 200 work-items that are neighbours in memory. On a CPU, a kernel with long
    // loops may be fastest in work-groups of one.
    const auto oddness = [&](const Extent& group) {
        const auto items = static_cast<double>(countOf(group));
        if (items == 1 && device.type == DeviceType::Cpu)
            return 2.0;
        return std::abs(std::log2(items / 200)) + std::log2(items / static_cast<double>(group[0])) / 2;
    };
    std::ranges::stable_sort(groups, {}, oddness);
    groups.resize(std::min(groups.size(), kept));
    return groups;
}

} // namespace

LocalSizes localSizesFor(const Plan& plan, const Device& device, const Report& run)
{
    LocalSizes sizes;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        const auto total = run.totals.find(launch.kernel);
        if (!launch.local.empty() || std::ranges::count(sizes, launch.kernel, &LocalSizes::value_type::first) > 0 ||
            total == run.totals.end() || total->second.ms < (1 - 1 / Ratio::allowance) * run.timings.kernelMs)
            return;
        std::vector<Number> variables = initialVariables();
        if (launch.split)
            variables[variable::chunkLength] = Number::ofSize(Pieces(plan, launch, *launch.split, device).at(0).length);
        const KernelLimits& kernel = run.kernels.at(launch.kernel);
        try {
            sizes.emplace_back(launch.kernel,
                               groupsFor(checkedRange(launch, variables, device, &kernel, plan.code).global, device,
                                         std::min(kernel.groupSize, device.groupSize)));
        } catch (const Error&) {
            return; // A launch that is never made in its first iteration.
        }
    });
    std::ranges::stable_sort(sizes, std::greater(), [&](const auto& entry) { return run.totals.at(entry.first).ms; });
    return sizes;
}

} // namespace kernlathe
