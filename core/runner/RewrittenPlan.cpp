#include "core/runner/RewrittenPlan.h"

#include "core/base/Text.h"
#include "core/model/Programs.h"
#include "core/runner/DriverProber.h"
#include "core/runner/Frontend.h"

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
    const auto isUnread = [](const Program* part) { return !part->traits || !part->binaries.empty(); };
    if (!program || std::ranges::any_of(partsOf(*program), isUnread) || job.plan.code != program->code)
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
    std::set<std::string> withOffsets;
    changeLaunches(result.plan.steps, [&](Launch& launch) {
        if (hasOffsets(launch))
            withOffsets.insert(launch.kernel);
        if (std::optional<Recipe> recipe = std::exchange(launch.recipe, std::nullopt))
            recipes.emplace(launch.kernel, *recipe);
    });
    if (recipes.empty() || job.plan.observation || job.plan.isSimulated)
        return result;

    std::map<size_t, std::vector<KernelRecipe>> wanted; // By the program that has them.
    const std::optional<Diagnostic> doubt = doubtAbout(job);
    for (const auto& [name, recipe] : recipes) {
        const Kernel& kernel = job.program->kernelNamed(name, {});
        LaunchFacts facts = factsOf(job.plan, kernel);
        std::string why = recipe.constants ? keepConstants(kernel, *recipe.constants, facts) : "";
        if (overflowsStack(recipe, kernel, device))
            why = "its groups would need too much private memory.";
        if (withOffsets.contains(name))
            why = "it is given a pointer with an offset.";
        if (doubt || !why.empty())
            result.kernels.push_back({name, doubt.value_or(Diagnostic{kernel.place, Severity::Note, why})});
        else
            wanted[partWith(job.plan.code, name)].push_back(
                {std::move(facts), recipe, loopCapFor(recipe, kernel, device, runOptions, prober)});
    }
    for (const auto& [part, kernels] : wanted) {
        Code& code = *partsOf(result.plan.code).at(part);
        const Sources& sources = *partsOf(job.program->sources).at(part);
        const std::shared_ptr<const Optimised> optimised =
            frontend.optimise({alone(code), alone(sources), device, kernels}, runOptions);
        replacePart(code, optimised->code);
        for (OptimisedKernel kernel : optimised->kernels) {
            kernel.name = qualifiedName(code.name, kernel.name);
            result.kernels.push_back(std::move(kernel));
        }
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
