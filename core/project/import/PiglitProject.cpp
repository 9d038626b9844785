#include "core/project/import/PiglitProject.h"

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

Extent firstSizes(Extent sizes, size_t dimensions)
{
    sizes.resize(std::min(dimensions, sizes.size()));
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

/// `given` is the output if there is one, and otherwise the input.
void addData(const Parameter& parameter, const PiglitArgument& given, const PiglitArgument* input,
             const PiglitArgument* output, const Allocator& allocate, ProjectBuilder& builder)
{
    if (input && input->shape.bytes() != given.shape.bytes())
        refuse(given.place, "argument {} takes {} bytes going in and {} coming out.", given.index, input->shape.bytes(),
               given.shape.bytes());
    ProjectBuilder::Data data{.name = parameter.name, .shape = given.shape, .place = given.place};
    if (input && input->contents != PiglitArgument::Contents::Null)
        data.contents = contentsOf(*input, allocate).memory;
    if (given.kind == Kind::Image)
        data.normalized = given.normalized;
    builder.addData(data);
    if (output)
        builder.addExpectation({data.name, contentsOf(*output, allocateOnHeap), output->tolerance, output->place});
}

} // namespace

ProjectBuilder piglitProgram(const PiglitFile& file, const std::string& path, const Device& device)
{
    Sources sources = file.sources;
    if (sources.standard == 0)
        sources.standard =
            file.greatestVersion != 0 ? std::min(file.greatestVersion, device.languageVersion) : device.languageVersion;
    return {sources, {path}};
}

Project piglitProject(ProjectBuilder builder, const PiglitTest& test, const Program& program, const Allocator& allocate)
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
    ProjectBuilder::Launch launch{kernel.name,
                                  firstSizes(test.global, test.dimensions),
                                  firstSizes(test.local, test.dimensions),
                                  firstSizes(test.offset, test.dimensions),
                                  {},
                                  test.place};
    for (const Parameter& parameter : kernel.parameters) {
        const PiglitArgument* input = atIndex(test.inputs, launch.arguments.size());
        const PiglitArgument* output = atIndex(test.outputs, launch.arguments.size());
        const PiglitArgument* given = output && parameter.takesData() ? output : input;
        if (!given)
            refuse(test.place, "the test gives no argument {} for '{}'.", launch.arguments.size(), parameter.name);
        auto& value = launch.arguments.emplace_back(ProjectBuilder::Argument{parameter.name, {}, given->place}).value;
        if (parameter.kind == Parameter::Kind::Value) {
            const MemoryPtr bytes = contentsOf(*given, allocateOnHeap).memory;
            value = ProjectBuilder::ByValue{parameter.type, {bytes->bytes().begin(), bytes->bytes().end()}};
        } else if (parameter.kind == Parameter::Kind::Sampler) {
            value = given->sampler;
        } else if (!parameter.takesData()) {
            const uint64_t each = std::max<uint64_t>(parameter.type.size, 1);
            value = ProjectBuilder::LocalMemory{{(given->shape.bytes() + each - 1) / each}};
        } else if (output || given->contents != PiglitArgument::Contents::Null) {
            addData(parameter, output ? *output : *given, input, output, allocate, builder);
            value = ProjectBuilder::DataName{parameter.name};
        }
    }
    builder.addLaunch(launch);
    return builder.project();
}

} // namespace kernlathe
