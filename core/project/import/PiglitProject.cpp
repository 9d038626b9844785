#include "core/project/import/PiglitPlanner.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>
#include <random>

namespace kernlathe {
namespace {

using Kind = PiglitArgument::Kind;

Array contentsOf(const PiglitArgument& argument, const Allocator& allocate)
{
    Array array = makeArray(argument.shape, allocate);
    const std::vector<Leaf> leaves = leavesOf(argument.shape.element);
    std::mt19937 random(static_cast<uint32_t>(argument.index));
    for (uint64_t n = 0; n < argument.shape.count() * leaves.size(); ++n) {
        const Leaf& leaf = leaves[n % leaves.size()];
        const Number number =
            argument.numbers.empty() ? Number::ofSize(random() % 128) : argument.numbers[n % argument.numbers.size()];
        std::ignore = store(number, leaf.scalar, array.at(n / leaves.size()) + leaf.offset);
    }
    return array;
}

std::vector<Formula> sizesOf(const Extent& given, size_t dimensions)
{
    std::vector<Formula> sizes;
    for (size_t i = 0; i < std::min(dimensions, given.size()); ++i)
        sizes.push_back(Formula::ofSize(given[i]));
    return sizes;
}

const PiglitArgument* atIndex(const std::vector<PiglitArgument>& arguments, size_t index)
{
    const auto found = std::ranges::find(arguments, index, &PiglitArgument::index);
    return found == arguments.end() ? nullptr : &*found;
}

void checkSuits(const PiglitArgument& given, const Parameter& parameter)
{
    static constexpr std::array kinds{Parameter::Kind::Value, Parameter::Kind::Pointer, Parameter::Kind::Image,
                                      Parameter::Kind::Sampler};
    const bool isLocal = parameter.space == AddressSpace::Local;
    const bool sizeFits =
        given.kind != Kind::Value || parameter.type.size == 0 || parameter.type.size == given.shape.bytes();
    if (kinds.at(static_cast<size_t>(given.kind)) != parameter.kind || !sizeFits ||
        (isLocal && given.contents != PiglitArgument::Contents::Null))
        refuse(given.place, "argument {} does not suit the parameter '{}', which is a {}{}.", given.index,
               parameter.name, isLocal ? "local " : "", parameter.spelling);
}

void bindData(const PiglitArgument& given, const PiglitArgument* input, const PiglitArgument* output,
              const Argument& argument, Job& job, const Allocator& allocate)
{
    if (input && input->shape.bytes() != given.shape.bytes())
        refuse(given.place, "argument {} takes {} bytes going in and {} coming out.", given.index, input->shape.bytes(),
               given.shape.bytes());
    Data& data = job.plan.data.emplace_back(Data{argument.name, given.place, given.shape});
    if (input && input->contents != PiglitArgument::Contents::Null)
        data.initial = contentsOf(*input, allocate).memory;
    if (!output)
        return;
    data.result = allocate(data.shape.bytes());
    job.outputs[data.name] = {data.shape, data.result};
    job.expectations.push_back({data.name, contentsOf(*output, allocateOnHeap), output->tolerance, output->place});
}

} // namespace

Sources piglitSources(const PiglitFile& file, const Device& device)
{
    Sources sources = file.sources;
    if (sources.standard == 0)
        sources.standard =
            file.greatestVersion != 0 ? std::min(file.greatestVersion, device.languageVersion) : device.languageVersion;
    return sources;
}

Job planPiglitTest(const PiglitTest& test, const Program& program, const Allocator& allocate)
{
    const Kernel& kernel = program.kernelNamed(test.kernel, test.place);
    for (const std::vector<PiglitArgument>* arguments : {&test.inputs, &test.outputs}) {
        for (const PiglitArgument& given : *arguments) {
            if (given.index >= kernel.parameters.size())
                refuse(given.place, "kernel '{}' has {}, so there is no argument {}.", kernel.name,
                       counted(kernel.parameters.size(), "parameter"), given.index);
            checkSuits(given, kernel.parameters[given.index]);
        }
    }
    Job job;
    job.plan.code = program.code;
    // The format judges by outputs alone, and some of piglit's own kernels write past their buffers.
    job.plan.toleratesOverrun = true;
    Launch launch{kernel.name, test.place, sizesOf(test.global, test.dimensions), sizesOf(test.local, test.dimensions),
                  sizesOf(test.offset, test.dimensions)};
    for (const Parameter& parameter : kernel.parameters) {
        const PiglitArgument* input = atIndex(test.inputs, launch.arguments.size());
        const PiglitArgument* output = atIndex(test.outputs, launch.arguments.size());
        const PiglitArgument* given = output && parameter.takesData() ? output : input;
        if (!given)
            refuse(test.place, "the test gives no argument {} for '{}'.", launch.arguments.size(), parameter.name);
        Argument& argument = launch.arguments.emplace_back(Argument{parameter.name});
        if (parameter.kind == Parameter::Kind::Value) {
            const Array value = contentsOf(*given, allocateOnHeap);
            argument.value.bytes.assign(value.memory->bytes().begin(), value.memory->bytes().end());
        } else if (parameter.kind == Parameter::Kind::Sampler) {
            argument.kind = Argument::Kind::Sampler;
            argument.sampler = given->sampler;
        } else if (!parameter.takesData()) {
            argument.kind = Argument::Kind::Local;
            argument.localBytes = Formula::ofSize(given->shape.bytes());
        } else if (!output && given->contents == PiglitArgument::Contents::Null) {
            argument.kind = Argument::Kind::Null;
        } else {
            argument = dataArgument(parameter, job.plan.data.size(), given->shape.element.size);
            argument.normalized = given->normalized;
            bindData(*given, input, output, argument, job, allocate);
        }
    }
    job.plan.steps.push_back({test.place, {std::move(launch)}});
    return job;
}

} // namespace kernlathe
