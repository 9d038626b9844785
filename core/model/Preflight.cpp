#include "core/model/Preflight.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/model/Pieces.h"
#include "core/model/Programs.h"

#include <algorithm>

namespace kernlathe {
namespace {

Extent evaluateSizes(const std::vector<Formula>& sizes, std::span<const Number> variables, std::string_view what,
                     uint64_t least)
{
    Extent extent;
    for (const Formula& size : sizes)
        extent.push_back(evaluateCount(size, variables, what, least));
    return extent;
}

/// The divisors of `global` that are nearest to `local`.
std::string sizesThatFit(uint64_t global, uint64_t local, uint64_t most)
{
    std::vector<uint64_t> divisors;
    for (uint64_t size = 1; size <= std::min({global, most, uint64_t{1} << 16}); ++size) {
        if (global % size == 0)
            divisors.push_back(size);
    }
    const auto above = std::ranges::upper_bound(divisors, local) - divisors.begin();
    std::vector<std::string> nearest;
    for (auto i = std::max<std::ptrdiff_t>(above - 2, 0); i < std::min(above + 2, std::ssize(divisors)); ++i)
        nearest.push_back(std::to_string(divisors[i]));
    return joined(nearest);
}

void checkGroup(const Range& range, const Device& device, const KernelLimits* kernel, const Code& code)
{
    const uint64_t items = countOf(range.local);
    const auto atMost = [&](uint64_t limit, std::string_view whose) {
        if (items > limit)
            refuse({}, "a local size of {} has {} work-items, {} more than {} limit of {}.", toString(range.local),
                   items, items - limit, whose, limit);
    };
    atMost(device.groupSize, "the device's");
    if (kernel)
        atMost(kernel->groupSize, "this kernel's");
    for (size_t i = 0; i < range.local.size(); ++i) {
        const uint64_t local = range.local[i];
        const uint64_t most = device.groupSides.at(i);
        if (local > most)
            refuse({}, "the local size {} in dimension {} is {} more than the device's limit of {}.", local, i,
                   local - most, most);
        if (range.global[i] % local != 0 && !allowsNonUniformGroups(code.options, device))
            refuse({},
                   "the local size {} does not divide the global size {} in dimension {}. Local sizes that fit: {}. "
                   "Or round the global size up to {} with round_up, and check bounds in the kernel.{}",
                   local, range.global[i], i,
                   sizesThatFit(range.global[i], local, std::min(most, device.groupSize / (items / local))),
                   roundUp(range.global[i], local),
                   device.hasNonUniformGroups && code.form == Code::Form::Source && !asksForNewerLanguage(code.options)
                       ? fmt::format(" This device allows a smaller last group with standard = \"CL{}.0\".",
                                     device.version / 100)
                       : "");
    }
}

void checkImage(const Data& data, const Shape& shape, const Argument& argument, const Device& device)
{
    const ImageKind kind = argument.image;
    if (!device.hasImages)
        refuse({}, "'{}' is bound to an {}, and {} has no image objects.", data.name, nameOf(kind), device.name);
    Extent most;
    switch (kind) {
    case ImageKind::Image1d: most = {device.image2dSides[0], 1, 1}; break;
    case ImageKind::Image1dBuffer: most = {device.imageBufferWidth, 1, 1}; break;
    case ImageKind::Image1dArray: most = {device.image2dSides[0], device.imageLayers, 1}; break;
    case ImageKind::Image2d: most = {device.image2dSides[0], device.image2dSides[1], 1}; break;
    case ImageKind::Image2dArray: most = {device.image2dSides[0], device.image2dSides[1], device.imageLayers}; break;
    case ImageKind::Image3d: most = {device.image3dSides.begin(), device.image3dSides.end()}; break;
    }
    if (shape.width() > most[0] || shape.height() > most[1] || shape.depth() > most[2])
        refuse({}, "'{}' is {}, and the device's largest {} is {}.", data.name, toString(shape.extent), nameOf(kind),
               toString(most));
    const std::optional<Scalar> sample = commonScalar(shape.element);
    const bool sampleFits = sample && sample != Scalar::Bool && sizeOf(*sample) <= 4;
    if (!sampleFits || shape.element.size > 4 * sizeOf(*sample))
        refuse({}, "'{}' holds {}. An image object holds one to four samples of one type, of 8, 16 or 32 bits.",
               data.name, shape.element.name);
    if (argument.normalized && !isReal(*sample) && sizeOf(*sample) == 4)
        refuse({}, "'{}' holds {}. Only samples of 8 or 16 bits can be normalized.", data.name, shape.element.name);
}

class PlanChecker {
public:
    PlanChecker(const Plan& plan, const Device& device, const KernelLimitsByName& kernels)
        : m_plan(plan), m_device(device), m_kernels(kernels)
    {
    }

    void checkSteps(const std::vector<Step>& steps, std::vector<Number> variables)
    {
        const Number outer = variables[variable::iteration];
        for (const Step& step : steps) {
            variables[variable::iteration] = outer;
            uint64_t repeats = 1;
            if (step.repeat)
                repeats =
                    withErrorPlace(step.place, "", [&] { return evaluateCount(*step.repeat, variables, "repeat", 0); });
            // `until` may end the repeats before a size goes wrong. Each launch is checked again when its turn comes.
            if (step.until || !variesByIteration(step))
                repeats = std::min<uint64_t>(repeats, 1);
            for (uint64_t iteration = 0; iteration < repeats && (iteration == 0 || m_budget > 0); ++iteration) {
                --m_budget;
                step.enter(iteration, variables);
                if (const Launch* launch = step.launchAt(variables))
                    checkLaunch(*launch, variables);
                withErrorPlace(step.place, "", [&] { checkWrites(step, variables); });
                checkSteps(step.steps, variables);
            }
        }
    }

private:
    static bool variesByIteration(const Step& step)
    {
        const auto varies = [](const Formula& formula) {
            bool uses = formula.uses(variable::iteration);
            for (size_t i = 0; i < variable::namedSteps; ++i)
                uses = uses || formula.uses(variable::firstNamedStep + i);
            return uses;
        };
        const auto argumentVaries = [&](const Argument& argument) {
            return !argument.value.patches.empty() || varies(argument.localBytes) ||
                   (argument.offset && varies(*argument.offset));
        };
        const auto launchVaries = [&](const Launch& launch) {
            return std::ranges::any_of(launch.global, varies) || std::ranges::any_of(launch.local, varies) ||
                   std::ranges::any_of(launch.offset, varies) || std::ranges::any_of(launch.arguments, argumentVaries);
        };
        return step.launches.size() > 1 || !step.writes.empty() || std::ranges::any_of(step.launches, launchVaries) ||
               std::ranges::any_of(step.steps, [&](const Step& inner) {
                   return (inner.repeat && varies(*inner.repeat)) || variesByIteration(inner);
               });
    }

    void checkWrites(const Step& step, std::span<const Number> variables) const
    {
        for (const DataWrite& write : step.writes) {
            checkedOffset(write, m_plan.data.at(write.data), variables);
            std::vector<std::byte> bytes(write.value.bytes.size());
            write.value.writeTo(bytes.data(), variables);
        }
    }

    void checkLaunch(const Launch& launch, std::vector<Number>& variables)
    {
        withErrorPlace(launch.place, fmt::format("kernel '{}'", launch.kernel), [&] {
            if (!launch.split) {
                checkCall(launch, variables, [&](size_t data, const Shape& whole) {
                    return launch.cuts(data) ? Shape{scalarType(Scalar::UChar), {largestWindow(*launch.stream, data)}}
                                             : whole;
                });
                return;
            }
            const Split& split = *launch.split;
            const Pieces pieces(m_plan, launch, split, m_device);
            const uint64_t last = pieces.count() - 1;
            // Pieces differ in length only near the ends.
            for (const uint64_t index :
                 {uint64_t{0}, std::min<uint64_t>(1, last), last / 2, last - (last > 0 ? 1 : 0), last}) {
                const Piece piece = pieces.at(index);
                variables[variable::chunkStart] = Number::ofSize(piece.start);
                variables[variable::chunkLength] = Number::ofSize(piece.length);
                withErrorPlace(
                    {}, fmt::format("in a piece of {}", counted(piece.length, split.byRows ? "row" : "element")), [&] {
                        checkCall(launch, variables, [&](size_t data, const Shape& whole) {
                            return std::ranges::count(split.cut, data) > 0 ? pieces.shapeOf(whole, piece) : whole;
                        });
                    });
            }
        });
    }

    void checkCall(const Launch& launch, std::span<const Number> variables,
                   const std::function<Shape(size_t, const Shape&)>& shapeSeen)
    {
        const auto known = m_kernels.find(launch.kernel);
        const KernelLimits* kernel = known == m_kernels.end() ? nullptr : &known->second;
        if (kernel && kernel->parameters != launch.arguments.size())
            refuse({}, "the driver's compiler sees {}, and Clang saw {}. Does a macro of the driver change them?",
                   counted(kernel->parameters, "parameter"), launch.arguments.size());
        checkedRange(launch, variables, m_device, kernel, m_plan.code);

        uint64_t argumentBytes = 0;
        uint64_t constants = 0;
        for (const Argument& argument : launch.arguments) {
            std::vector<std::byte> bytes(argument.value.bytes.size());
            argument.value.writeTo(bytes.data(), variables);
            argumentBytes += argument.kind == Argument::Kind::Value ? bytes.size() : m_device.addressBits / 8;
            constants += argument.isConstant ? 1 : 0;
            if (argument.usesData())
                checkData(argument, shapeSeen(argument.data, m_plan.data.at(argument.data).shape));
            if (argument.offset)
                checkedOffset(argument, m_plan.data[argument.data], variables);
        }
        if (argumentBytes > m_device.argumentBytes)
            refuse({},
                   "its arguments take {} bytes, {} more than the device's limit of {}. Pass a large struct through a "
                   "pointer.",
                   argumentBytes, argumentBytes - m_device.argumentBytes, m_device.argumentBytes);
        if (constants > m_device.constantArguments)
            refuse({}, "it has {} constant arguments, and the device's limit is {}.", constants,
                   m_device.constantArguments);
    }

    void checkData(const Argument& argument, const Shape& shape) const
    {
        const Data& data = m_plan.data[argument.data];
        const auto atMost = [&](uint64_t limit, std::string_view what, std::string_view advice) {
            if (shape.bytes() > limit)
                refuse({}, "'{}' takes {}, {} more than the device's {} of {}. {}", data.name,
                       toString(Bytes{shape.bytes()}), shape.bytes() - limit, what, toString(Bytes{limit}), advice);
        };
        atMost(m_device.allocationBytes, "largest allocation", "Let the step work in smaller pieces with split.");
        if (argument.isConstant)
            atMost(m_device.constantBytes, "limit for constant memory", "Make the parameter global.");
        if (argument.kind == Argument::Kind::Image)
            checkImage(data, shape, argument, m_device);
    }

    const Plan& m_plan;
    const Device& m_device;
    const KernelLimitsByName& m_kernels;
    int64_t m_budget = 20'000;
};

} // namespace

Range checkedRange(const Launch& launch, std::span<const Number> variables, const Device& device,
                   const KernelLimits* kernel, const Code& code)
{
    Range range{evaluateSizes(launch.global, variables, "global", 1),
                evaluateSizes(launch.local, variables, "local", 1),
                evaluateSizes(launch.offset, variables, "offset", 0)};
    const size_t dimensions = range.global.size();
    if (dimensions < 1 || dimensions > 3)
        refuse({}, "global has one to three values, not {}.", dimensions);
    for (const Extent* other : {&range.local, &range.offset}) {
        if (!other->empty() && other->size() != dimensions)
            refuse({}, "global has {}, and {} has {}.", counted(dimensions, "value"),
                   other == &range.local ? "local" : "offset", other->size());
    }
    if (countOf(range.global) > limits::workItems)
        refuse({}, "a global size of {} is too large; the limit is {} work-items.", toString(range.global),
               limits::workItems);
    const uint64_t largestId = ~uint64_t{0} >> (64 - device.addressBits);
    for (size_t i = 0; i < dimensions; ++i) {
        if (range.global[i] > largestId || (!range.offset.empty() && range.offset[i] > largestId - range.global[i]))
            refuse({}, "in dimension {}, the ids do not fit the device's {} bits.", i, device.addressBits);
    }
    if (!range.local.empty())
        checkGroup(range, device, kernel, *partsOf(code).at(partWith(code, launch.kernel)));

    for (const Argument& argument : launch.arguments) {
        if (argument.kind == Argument::Kind::Local)
            range.localBytes +=
                std::min(evaluateCount(argument.localBytes, variables, argument.name, 1), limits::workItems);
    }
    const uint64_t own = kernel ? kernel->localBytes : 0;
    if (const uint64_t needed = range.localBytes + own; needed > device.localBytes)
        refuse({}, "it needs {} of local memory, {} more than the device's limit of {}. {} come from its arguments.",
               toString(Bytes{needed}), needed - device.localBytes, toString(Bytes{device.localBytes}),
               counted(range.localBytes, "byte"));
    return range;
}

void checkPlan(const Plan& plan, const Device& device, const KernelLimitsByName& kernels)
{
    const std::vector<Usage> usage = usageOf(plan);
    uint64_t resident = 0;
    for (size_t i = 0; i < usage.size(); ++i) {
        const Data& data = plan.data[i];
        withErrorPlace(data.place, fmt::format("'{}'", data.name), [&] { checkShape(data.shape); });
        for (const MemoryPtr& memory : {data.initial, data.result}) {
            if (memory && memory->size() != data.shape.bytes())
                refuse(data.place, "'{}' takes {} bytes, and its memory has {}.", data.name, data.shape.bytes(),
                       memory->size());
        }
        resident += usage[i].whole ? data.shape.bytes() : 0;
    }
    PlanChecker(plan, device, kernels).checkSteps(plan.steps, initialVariables());
    if (resident > device.globalBytes)
        refuse({}, "the data takes {} together, and the device has {}. Let steps work in smaller pieces with split.",
               toString(Bytes{resident}), toString(Bytes{device.globalBytes}));
}

uint64_t checkedOffset(const Argument& argument, const Data& data, std::span<const Number> variables)
{
    const uint64_t offset =
        evaluateCount(argument.offset.value(), variables, fmt::format("the offset of '{}' in bytes", argument.name), 0);
    if (offset >= data.shape.bytes())
        refuse({}, "the offset of '{}' lies beyond '{}', which has {}.", argument.name, data.name,
               counted(data.shape.count(), "element"));
    return offset;
}

uint64_t checkedOffset(const DataWrite& write, const Data& data, std::span<const Number> variables)
{
    const uint64_t index = evaluateCount(write.element, variables, "the index in set", 0);
    if (index >= data.shape.count())
        refuse({}, "set writes {0}[{1}], but the last element is {0}[{2}].", data.name, index, data.shape.count() - 1);
    return data.shape.offsetOf(index) + write.offset;
}

std::vector<Number> initialVariables()
{
    return std::vector<Number>(variable::firstUntilRead);
}

} // namespace kernlathe
