#pragma once

#include "core/model/Plan.h"
#include "core/model/Tiling.h"

// What Clang is told of a plan's launches, and what it answers, for the tuner's rewrites and for streaming.

namespace kernlathe {

/// What holds for one argument in all launches of its kernel.
struct ArgumentFacts {
    std::optional<int64_t> value; ///< Of an integer, as Recipe::constants has it.
    uint64_t bytes = 0;           ///< The least that its data has; 0 if that is not known.
    size_t firstSharer = 0;       ///< The first parameter that may get the same data. That can be its own.

    bool operator==(const ArgumentFacts&) const = default;
};

/// What holds in all launches of one kernel.
struct LaunchFacts {
    std::string kernel;
    Extent global; ///< Empty if it differs between them.
    Extent offset; ///< As many values as `global`.
    std::vector<ArgumentFacts> arguments;

    bool operator==(const LaunchFacts&) const = default;
};

/// The plan must launch that kernel.
LaunchFacts factsOf(const Plan& plan, const Kernel& kernel);

struct KernelRecipe {
    LaunchFacts facts;
    Recipe recipe;
    uint64_t loopCap = 0; ///< The driver stops a work-item's loops after so many rounds in total, unless it is 0.

    bool operator==(const KernelRecipe&) const = default;
};

/// What became of one kernel.
struct OptimisedKernel {
    std::string name;
    std::optional<Diagnostic> refusal; ///< Why the recipe was not applied.
    std::optional<Tiling> tiling;
    std::map<std::string, int64_t> constants; ///< The arguments that the new code has as constants.

    // What a recipe can do for this kernel, if it was refused or not.

    bool isReadable = false;            ///< If not, no recipe applies.
    std::optional<Diagnostic> obstacle; ///< Why it cannot be tiled.
    Extent extent;                      ///< Of the range, after folding.
    bool hasInterior = false;
    bool hasBuiltIns = false;      ///< That Recipe::selects changes.
    bool hasOtherIntegers = false; ///< Among its arguments, beside the sizes.
    std::vector<uint64_t> rounds;  ///< Of its loops, where they are known. In order, and each number once.
    uint64_t narrowestAccess = 0;  ///< In bytes.
};

struct Optimised {
    Code code;
    std::vector<OptimisedKernel> kernels;
};

struct ArgumentFootprint {
    bool isSize = false; ///< The footprints depend on its value.
    bool isWritten = false;
    /// For each piece, the bytes that it may read or write. Arguments that share data have them at the first.
    std::vector<Interval> touched;
};

/// What the pieces of a launch need of its data.
struct Footprints {
    std::optional<Diagnostic> refusal; ///< Why it cannot be done in pieces.
    Code code;                         ///< Its kernel has the further parameters that StreamPlan describes.
    std::vector<ArgumentFootprint> arguments;
};

} // namespace kernlathe
