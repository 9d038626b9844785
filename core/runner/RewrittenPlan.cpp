#include "core/runner/RewrittenPlan.h"

#include "core/base/Text.h"
#include "core/runner/DriverProber.h"
#include "core/runner/connection/Frontend.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

/// Hides all values but those that the recipe was measured with. Says which of those has changed, if one has.
std::string keepConstants(const Kernel& kernel, const std::map<std::string, int64_t>& constants, LaunchFacts& facts)
{
    for (size_t i = 0; i < facts.arguments.size(); ++i) {
        const auto constant = constants.find(kernel.parameters[i].name);
        if (constant == constants.end())
            facts.arguments[i].value.reset();
        else if (facts.arguments[i].value != constant->second)
            return fmt::format("it was tuned for {} = {}. Tune again.", constant->first, constant->second);
    }
    return "";
}

/// A CPU keeps the private memory of a whole group on one stack.
bool overflowsStack(const Recipe& recipe, const Kernel& kernel, const Device& device)
{
    constexpr uint64_t mostBytes = 2 * limits::MiB;
    const uint64_t inGroup = recipe.items() / recipe.run * recipe.group[0] * recipe.group[1] * recipe.group[2];
    return recipe.isTiled && device.type == DeviceType::Cpu && kernel.privateBytes > mostBytes / inGroup;
}

/// The driver is asked only if the recipe makes loops, or adds those of several work-items together.
uint64_t loopCapFor(const Recipe& recipe, const Kernel& kernel, const Device& device, const RunOptions& runOptions,
                    DriverProber& prober)
{
    if (recipe.items() == 1 || (recipe.run == 1 && kernel.loopRounds == 0))
        return 0;
    const std::vector<FeatureProbe> probes = allProbes(device);
    prober.ensureProbed(*findNamed(probes, "loops"), device, runOptions);
    return prober.lastKnown(device, runOptions.switches).findings.loopCap;
}

void retile(Launch& launch, const Tiling& tiling)
{
    launch.global = {Formula::ofSize(tiling.size())};
    launch.local = launch.offset = {};
    launch.tunedLocal = {tiling.groupSize()};
}

} // namespace

std::optional<Diagnostic> doubtAbout(const Job& job)
{
    const Program* program = job.program.get();
    if (!program || !program->traits || !program->binaries.empty() || job.plan.code != program->code)
        return Diagnostic{{}, Severity::Note, "what runs is not a source that Clang can read."};
    if (program->doubt)
        return Diagnostic{program->doubt->place, Severity::Note, program->doubt->message + "."};
    if (!program->relaidTypes.empty())
        return Diagnostic{{}, Severity::Note, "the device lays out structs otherwise than Clang."};
    return std::nullopt;
}

RewrittenPlan rewrittenPlanOf(const Job& job, const Device& device, const RunOptions& runOptions, DriverProber& prober,
                              Frontend& frontend)
{
    RewrittenPlan result{job.plan, job.tuned};
    result.tuned.rewrites.clear();
    std::map<std::string, Recipe> recipes;
    changeLaunches(result.plan.steps, [&](Launch& launch) {
        if (std::optional<Recipe> recipe = std::exchange(launch.recipe, std::nullopt))
            recipes.emplace(launch.kernel, *recipe);
    });
    if (recipes.empty() || job.plan.observation || job.plan.isSimulated)
        return result;

    message::Optimise request{job.plan.code, job.program->sources, device};
    const std::optional<Diagnostic> doubt = doubtAbout(job);
    for (const auto& [name, recipe] : recipes) {
        const Kernel& kernel = job.program->kernelNamed(name, {});
        LaunchFacts facts = factsOf(job.plan, kernel);
        std::string why = recipe.constants ? keepConstants(kernel, *recipe.constants, facts) : "";
        if (overflowsStack(recipe, kernel, device))
            why = "its groups would need too much private memory.";
        if (doubt || !why.empty())
            result.kernels.push_back({name, doubt.value_or(Diagnostic{kernel.place, Severity::Note, why})});
        else
            request.kernels.push_back(
                {std::move(facts), recipe, loopCapFor(recipe, kernel, device, runOptions, prober)});
    }
    if (!request.kernels.empty()) {
        const std::shared_ptr<const Optimised> optimised = frontend.optimise(request, runOptions);
        result.plan.code = optimised->code;
        result.kernels.insert(result.kernels.end(), optimised->kernels.begin(), optimised->kernels.end());
    }

    // This follows from the original ranges.
    const std::vector<Usage> usage = usageOf(job.plan);
    for (size_t i = 0; i < usage.size(); ++i)
        result.plan.data[i].isOverwritten = result.plan.data[i].isOverwritten || usage[i].overwritten;
    for (const OptimisedKernel& kernel : result.kernels) {
        if (kernel.refusal) {
            result.notes.push_back(
                {kernel.refusal->place, Severity::Note,
                 fmt::format("'{}' runs as it is written, because {}", kernel.name, kernel.refusal->message)});
            continue;
        }
        (result.tuned.rewrites[kernel.name] = recipes.at(kernel.name)).constants = kernel.constants;
        changeLaunches(result.plan.steps, [&](Launch& launch) {
            if (launch.kernel == kernel.name && kernel.tiling)
                retile(launch, *kernel.tiling);
        });
    }
    return result;
}

} // namespace kernlathe
