#include "core/tasks/tune/TuningSpace.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/model/Pieces.h"

#include <cmath>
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

LocalSizes localSizesFor(const Plan& plan, const Device& device, const KernelLimitsByName& kernels)
{
    LocalSizes sizes;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        if (!launch.local.empty() || sizes.contains(launch.kernel) || !kernels.contains(launch.kernel))
            return;
        std::vector<Number> variables = initialVariables();
        if (launch.split)
            variables[variable::chunkLength] = Number::ofSize(Pieces(plan, launch, *launch.split, device).at(0).length);
        const KernelLimits& kernel = kernels.at(launch.kernel);
        try {
            sizes[launch.kernel] = groupsFor(checkedRange(launch, variables, device, &kernel, plan.code).global, device,
                                             std::min(kernel.groupSize, device.groupSize));
        } catch (const Error&) {
            return; // A launch that is never made in its first iteration.
        }
    });
    return sizes;
}

std::string_view outcomeName(const Trial& trial)
{
    static constexpr std::array<std::string_view, 5> names{"right", "wrong", "refused", "", "unfinished"};
    return trial.outcome == Trial::Outcome::Failed ? statusName(trial.status)
                                                   : names.at(static_cast<size_t>(trial.outcome));
}

std::vector<size_t> ranking(const std::vector<Trial>& trials)
{
    std::vector<size_t> right;
    for (size_t i = 0; i < trials.size(); ++i) {
        if (trials[i].outcome == Trial::Outcome::Right)
            right.push_back(i);
    }
    std::ranges::stable_sort(right, {}, [&](size_t i) { return trials[i].ms.median; });
    return right;
}

TuningSpace::TuningSpace(std::vector<Tunable> tunables) : m_tunables(std::move(tunables))
{
    std::erase_if(m_tunables, [](const Tunable& each) { return each.candidates.empty(); });
    for (const Tunable& tunable : m_tunables) {
        m_start.parameters[tunable.name] = tunable.value;
        m_combinations *= tunable.candidates.size();
        if (m_combinations > limits::tuningCombinations)
            refuse({}, "the tune lists make more than {} combinations, which is the limit.",
                   limits::tuningCombinations);
    }
    isNew(m_start);
}

std::optional<Choice> TuningSpace::next(const std::vector<Trial>& trials)
{
    const std::vector<size_t> best = ranking(trials);
    std::optional<Choice> choice =
        otherParameter({best.empty() ? m_start.parameters : trials[best[0]].choice.parameters});
    if (!choice && !best.empty())
        choice = otherLocal(trials[best[0]]);
    if (!choice)
        choice = anyCombination();
    for (size_t i = 0; !choice && i < best.size(); ++i) {
        if (trials[best[i]].choice.locals.empty())
            choice = otherLocal(trials[best[i]]);
    }
    return choice;
}

std::optional<Choice> TuningSpace::otherParameter(Choice from)
{
    for (size_t left = m_tunables.size(); left > 0; --left, m_varied = (m_varied + 1) % m_tunables.size()) {
        const Tunable& tunable = m_tunables[m_varied];
        Number& value = from.parameters[tunable.name];
        const Number own = value;
        for (const Number candidate : tunable.candidates) {
            value = candidate;
            if (isNew(from))
                return from;
        }
        value = own;
    }
    return std::nullopt;
}

std::optional<Choice> TuningSpace::otherLocal(const Trial& from)
{
    for (const auto& [kernel, groups] : from.locals) {
        Choice choice = from.choice;
        for (const Extent& group : groups) {
            choice.locals[kernel] = group;
            if (isNew(choice))
                return choice;
        }
    }
    return std::nullopt;
}

std::optional<Choice> TuningSpace::anyCombination()
{
    // A stride that is a prime above the limit visits each combination once, and spreads the early ones evenly.
    constexpr uint64_t stride = 2'654'435'761;
    static_assert(stride > limits::tuningCombinations);
    while (m_visited < m_combinations) {
        Choice choice;
        uint64_t rest = m_visited++ * stride % m_combinations;
        for (const Tunable& tunable : m_tunables) {
            choice.parameters[tunable.name] = tunable.candidates[rest % tunable.candidates.size()];
            rest /= tunable.candidates.size();
        }
        if (isNew(choice))
            return choice;
    }
    return std::nullopt;
}

} // namespace kernlathe
