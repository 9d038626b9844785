#include "core/model/Plan.h"

#include <algorithm>

namespace kernlathe {
namespace {

bool overwrites(const Launch& launch, const Argument& argument, const Data& data)
{
    if (argument.offset)
        return false;
    if (data.isOverwritten)
        return writes(argument.access);
    const Shape& shape = data.shape;
    const auto isThisData = [&](const Argument& other) { return other.usesData() && other.data == argument.data; };
    const bool isCut = launch.split && std::ranges::count(launch.split->cut, argument.data) > 0;
    const Formula length = Formula::ofVariable(variable::chunkLength);
    Formula count = isCut ? length : Formula::ofSize(shape.count());
    if (isCut && launch.split->byRows)
        count = Formula::apply(Formula::Op::Multiply, {length, Formula::ofSize(shape.width())});
    // The kernel may keep its index in an int.
    return argument.fillsOwnElement && (isCut || shape.count() <= INT32_MAX) && launch.offset.empty() &&
           launch.global == std::vector{count} && shape.pitch() == shape.rowBytes() &&
           std::ranges::count_if(launch.arguments, isThisData) == 1;
}

void addUsage(const Plan& plan, const std::vector<Step>& steps, bool repeated, std::vector<Usage>& usage)
{
    for (const Step& step : steps) {
        const bool repeats = repeated || step.repeat.has_value();
        for (const Launch& launch : step.launches) {
            for (const Argument& argument : launch.arguments) {
                if (!argument.usesData())
                    continue;
                Usage& each = usage.at(argument.data);
                if (!each.whole && each.cutLaunches == 0)
                    each.overwritten = !repeats && overwrites(launch, argument, plan.data[argument.data]);
                each.access = each.access | argument.possibleAccess();
                each.isConstant = each.isConstant || argument.isConstant;
                if (launch.cuts(argument.data))
                    each.cutLaunches += repeats ? 2 : 1;
                else
                    each.whole = true;
            }
        }
        for (const DataWrite& write : step.writes) {
            usage.at(write.data).whole = true;
            usage[write.data].access = Access::ReadWrite;
            if (write.from) {
                usage.at(*write.from).whole = true;
                usage[*write.from].access = usage[*write.from].access | Access::Read;
            }
        }
        addUsage(plan, step.steps, repeats, usage);
        for (const size_t data : step.reset)
            usage.at(data).reset = true;
        for (const size_t data : step.swap) {
            usage.at(data).swapped = true;
            usage[data].access = Access::ReadWrite;
        }
    }
}

void forEachStep(const std::vector<Step>& steps, const std::function<void(const Step&)>& visit)
{
    for (const Step& step : steps) {
        visit(step);
        forEachStep(step.steps, visit);
    }
}

} // namespace

bool Launch::cuts(size_t data) const
{
    return (split && std::ranges::count(split->cut, data) > 0) ||
           (stream && stream->pieces.at(0).windows.contains(data));
}

bool Launch::usesTunedLocal(const Extent& range, uint64_t most) const
{
    const auto divides = [](uint64_t side, uint64_t whole) { return side != 0 && whole % side == 0; };
    return local.empty() && std::ranges::equal(tunedLocal, range, divides) && countOf(tunedLocal) <= groupLimit(most);
}

void Step::enter(uint64_t iteration, std::span<Number> variables) const
{
    if (repeat)
        variables[variable::iteration] = Number::ofSize(iteration);
    if (counter)
        variables[*counter] = Number::ofSize(iteration);
}

const Launch* Step::launchAt(std::span<const Number> variables) const
{
    return launches.empty() ? nullptr : &launches.at(launches.size() > 1 ? variables[chooser].bits : 0);
}

uint64_t largestWindow(const StreamPlan& stream, size_t data)
{
    uint64_t largest = 0;
    for (const StreamPlan::Part& piece : stream.pieces)
        largest = std::max(largest, piece.windows.at(data).loaded.size());
    return largest;
}

Argument dataArgument(const Parameter& parameter, size_t data, uint64_t elementBytes)
{
    return {.name = parameter.name,
            .kind = parameter.kind == Parameter::Kind::Image ? Argument::Kind::Image : Argument::Kind::Buffer,
            .data = data,
            .access = parameter.access,
            .isAccessProven = parameter.possibleAccess() == parameter.access,
            .isConstant = parameter.space == AddressSpace::Constant,
            .fillsOwnElement =
                parameter.fillsOwnElement && parameter.isAccessProven && parameter.type.size == elementBytes,
            .image = parameter.image};
}

void forEachLaunch(const std::vector<Step>& steps, const std::function<void(const Launch&)>& visit)
{
    forEachStep(steps, [&](const Step& step) { std::ranges::for_each(step.launches, visit); });
}

void changeLaunches(std::vector<Step>& steps, const std::function<void(Launch&)>& change)
{
    for (Step& step : steps) {
        std::ranges::for_each(step.launches, change);
        changeLaunches(step.steps, change);
    }
}

bool hasOffsets(const Launch& launch)
{
    return std::ranges::any_of(launch.arguments, [](const Argument& each) { return each.offset.has_value(); });
}

std::map<size_t, Access> accessesOf(const Launch& launch)
{
    std::map<size_t, Access> accesses;
    for (const Argument& argument : launch.arguments) {
        if (argument.usesData())
            accesses[argument.data] = accesses[argument.data] | argument.access;
    }
    return accesses;
}

uint64_t bytesOf(const Plan& plan)
{
    uint64_t bytes = 0;
    for (const Data& data : plan.data)
        bytes += data.shape.bytes();
    return bytes;
}

void touchResults(const Plan& plan)
{
    for (const Data& data : plan.data) {
        if (data.result)
            data.result->touch();
    }
}

std::vector<Usage> usageOf(const Plan& plan)
{
    std::vector<Usage> usage(plan.data.size());
    addUsage(plan, plan.steps, false, usage);
    forEachStep(plan.steps, [&](const Step& step) {
        for (const UntilRead& read : step.untilReads)
            usage.at(read.data).overwritten = false;
    });
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        for (const auto& [data, access] : accessesOf(launch))
            usage[data].isOutput = writes(access);
    });
    const bool swapsConstants =
        std::ranges::any_of(usage, [](const Usage& each) { return each.swapped && each.isConstant; });
    for (size_t i = 0; i < usage.size(); ++i) {
        if (const std::optional<size_t> from = plan.data[i].carriesFrom)
            usage[i].whole = usage.at(*from).whole = true;
    }
    for (Usage& each : usage) {
        // A run that ends early may never reach the launch that overwrites the data.
        each.overwritten = each.overwritten && !each.swapped && !each.reset && !plan.lastLaunch;
        each.isConstant = each.isConstant || (each.swapped && swapsConstants);
    }
    return usage;
}

} // namespace kernlathe
