#pragma once

#include "core/model/Optimised.h"

namespace kernlathe {

/// The recipes that are worth trying for one kernel on one device.
class RecipeSpace {
public:
    /// The kernel must be readable.
    RecipeSpace(OptimisedKernel kernel, const Device& device);

    const std::string& kernel() const { return m_kernel.name; }

    /// Of different kinds, the likeliest first.
    std::vector<Recipe> starts() const;
    /// Those that differ in one thing.
    std::vector<Recipe> neighboursOf(const Recipe& recipe) const;

private:
    Recipe untiled() const;
    std::vector<Recipe> startsForCpu(const Recipe& base) const;
    std::vector<Recipe> startsForGpu(const Recipe& base) const;
    /// Takes out what makes no difference for this kernel, and drops the recipes that cannot suit it.
    std::vector<Recipe> fitted(std::vector<Recipe> recipes) const;

    OptimisedKernel m_kernel;
    bool m_isCpu;
    uint64_t m_largestGroup;
};

} // namespace kernlathe
