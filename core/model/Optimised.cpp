#include "core/model/Optimised.h"

#include "core/model/Programs.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// Empty unless all are constants.
Extent constantsOf(const std::vector<Formula>& sizes)
{
    Extent extent;
    for (const Formula& size : sizes) {
        const std::optional<uint64_t> count = size.usesVariables() ? std::nullopt : size.evaluate().asCount();
        if (!count)
            return {};
        extent.push_back(*count);
    }
    return extent;
}

LaunchFacts factsOfOne(const Launch& launch, const Plan& plan, const Kernel& kernel)
{
    LaunchFacts facts{std::string(kernelNameIn(kernel.name)), constantsOf(launch.global)};
    facts.offset = launch.offset.empty() ? Extent(facts.global.size()) : constantsOf(launch.offset);
    if (launch.split || facts.offset.size() != facts.global.size() || countOf(facts.global) == 0)
        facts.global = facts.offset = {};
    for (size_t i = 0; i < launch.arguments.size(); ++i) {
        const Argument& argument = launch.arguments[i];
        const Type& type = kernel.parameters.at(i).type;
        ArgumentFacts& each = facts.arguments.emplace_back(ArgumentFacts{.firstSharer = i});
        if (argument.kind == Argument::Kind::Value && type.kind == Type::Kind::Scalar && !isReal(type.scalar) &&
            argument.value.patches.empty() && argument.value.bytes.size() == type.size)
            each.value = load(type.scalar, argument.value.bytes.data()).asSigned();
        if (!argument.usesData())
            continue;
        each.bytes = launch.split ? 0 : plan.data.at(argument.data).shape.bytes();
        const auto first = std::ranges::find_if(
            launch.arguments, [&](const Argument& other) { return other.usesData() && other.data == argument.data; });
        each.firstSharer = static_cast<size_t>(first - launch.arguments.begin());
    }
    return facts;
}

void keepCommon(LaunchFacts& facts, const LaunchFacts& other)
{
    if (facts.global != other.global || facts.offset != other.offset)
        facts.global = facts.offset = {};
    for (size_t i = 0; i < facts.arguments.size(); ++i) {
        ArgumentFacts& own = facts.arguments[i];
        const ArgumentFacts& others = other.arguments.at(i);
        own.value = own.value == others.value ? own.value : std::nullopt;
        own.bytes = std::min(own.bytes, others.bytes);
        const size_t one = own.firstSharer;
        const size_t another = facts.arguments[others.firstSharer].firstSharer;
        for (ArgumentFacts& each : facts.arguments)
            each.firstSharer = each.firstSharer == std::max(one, another) ? std::min(one, another) : each.firstSharer;
    }
}

} // namespace

LaunchFacts factsOf(const Plan& plan, const Kernel& kernel)
{
    std::optional<LaunchFacts> facts;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        if (launch.kernel == kernel.name && facts)
            keepCommon(*facts, factsOfOne(launch, plan, kernel));
        else if (launch.kernel == kernel.name)
            facts = factsOfOne(launch, plan, kernel);
    });
    return facts.value();
}

} // namespace kernlathe
