#include "core/tasks/compare/FirstDifference.h"

#include "core/tasks/Repetition.h"

namespace kernlathe {

std::optional<PartingLaunch> findPartingLaunch(const Project& project, const Device& reference, const Device& other,
                                               uint64_t launches, const ToleranceOfData& toleranceOf,
                                               const TaskContext& context)
{
    // A later launch may overwrite a difference, so only trying each launch is certain to find the first.
    constexpr uint64_t mostTriedInTurn = 64;
    const RunOptions options = context.quietOptions();
    const auto planFor = [&](const Device& device) {
        Report ignored;
        Job job = context.projects.plan(project, device, {.allWritten = true}, ignored, options);
        job.expectations.clear();
        return job;
    };
    std::optional<PartingLaunch> first;
    Report failure;
    reporting(failure, [&] {
        Job wanted = planFor(reference);
        Job actual = planFor(other);
        const auto differsAfter = [&](uint64_t launch) {
            context.onStage(fmt::format("comparing launch {} on {}", launch, other.name));
            wanted.plan.lastLaunch = actual.plan.lastLaunch = launch;
            const Report report = context.runner().execute(wanted, reference, options);
            throwIfFailed(report);
            throwIfFailed(context.runner().execute(actual, other, options));
            for (const auto& [name, array] : wanted.outputs) {
                const auto own = actual.outputs.find(name);
                if (own == actual.outputs.end() || own->second.shape != array.shape ||
                    !findMismatch({name, array, toleranceOf(name, array.shape)}, *own->second.memory, options.stop))
                    continue;
                first = {launch, report.lastKernel, name,
                         differenceOf({name, array}, *own->second.memory, options.stop)};
                return true;
            }
            return false;
        };
        uint64_t low = 0;
        for (; low < std::min(launches, mostTriedInTurn); ++low) {
            if (differsAfter(low))
                return;
        }
        if (low == launches || !differsAfter(launches - 1))
            return;
        for (uint64_t high = launches - 1; low < high;) {
            const uint64_t middle = low + (high - low) / 2;
            if (differsAfter(middle))
                high = middle;
            else
                low = middle + 1;
        }
        first->isBisected = true;
    });
    throwIfStopped(options.stop);
    return failure.status == Status::Ok ? first : std::nullopt;
}

} // namespace kernlathe
