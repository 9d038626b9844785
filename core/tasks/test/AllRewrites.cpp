#include "core/tasks/test/AllRewrites.h"

namespace kernlathe {

Job withAllRewrites(Job job, const Device& device, const TaskContext& context)
{
    const Recipe untiled{.unroll = 16, .restricts = true, .selects = true, .fixesAll = true};
    std::vector<Recipe> recipes;
    for (const Recipe::Sides tile : {Recipe::Sides{4, 2, 1}, {2, 1, 1}, {1, 1, 1}}) {
        Recipe& recipe = recipes.emplace_back(untiled);
        recipe.isTiled = recipe.hasInterior = recipe.isWide = true;
        recipe.tile = tile;
    }
    recipes.push_back(untiled);

    std::set<std::string> settled;
    for (const Recipe& recipe : recipes) {
        changeLaunches(job.plan.steps, [&](Launch& launch) {
            if (!settled.contains(launch.kernel))
                launch.recipe = recipe;
        });
        for (const OptimisedKernel& kernel : context.runner().optimise(job, device, context.options).kernels) {
            if (!kernel.refusal)
                settled.insert(kernel.name);
        }
    }
    return job;
}

} // namespace kernlathe
