#include "core/library/Calls.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"

#include <algorithm>

namespace kernlathe {
namespace {

using Holds = Operand::Holds;

std::optional<Scalar> scalarOf(const Operand& operand)
{
    if (operand.holds == Holds::Other)
        return std::nullopt;
    return scalarWith(operand.elementSize * 8, operand.holds == Holds::Real, operand.holds == Holds::Signed);
}

/// A number is converted if it fits. Anything else must have the parameter's size.
Packed valueFor(const Operand& operand, const Parameter& parameter)
{
    const Type& type = parameter.type;
    if (operand.kind == Operand::Kind::Local || operand.kind == Operand::Kind::Null)
        refuse({}, "'{}' ({}) is not a pointer, so it takes a value.", parameter.name, parameter.spelling);
    const std::optional<Scalar> number = operand.kind == Operand::Kind::Value ? scalarOf(operand) : std::nullopt;
    if (number && type.kind == Type::Kind::Scalar) {
        Packed packed{std::vector<std::byte>(type.size)};
        const Number value = load(*number, operand.bytes.data());
        if (!store(value, type.scalar, packed.bytes.data()))
            refuse({}, "'{}': {}.", parameter.name, doesNotFit(value, type.scalar));
        return packed;
    }
    if (number && type.kind != Type::Kind::Opaque)
        refuse({}, "'{}' is a {}, and was given one number.", parameter.name, parameter.spelling);
    if (type.size != 0 && operand.bytes.size() != type.size)
        refuse({},
               "'{}' ({}) takes {} on the device, and was given {}. OpenCL C aligns a vector to its size, and a vector "
               "of three lanes takes the room of four.",
               parameter.name, parameter.spelling, counted(type.size, "byte"), operand.bytes.size());
    checkElements(operand, type, parameter.name);
    return {{operand.bytes.begin(), operand.bytes.end()}};
}

bool overlap(std::span<const std::byte> one, std::span<const std::byte> other)
{
    return std::less()(one.data(), other.data() + other.size()) && std::less()(other.data(), one.data() + one.size());
}

class CallPlanner {
public:
    CallPlanner(const Kernel& kernel, const Grid& grid) : m_grid(grid), m_launch{kernel.name}
    {
        const auto formulasOf = [](const std::vector<uint64_t>& sizes) {
            std::vector<Formula> formulas;
            std::ranges::transform(sizes, std::back_inserter(formulas), Formula::ofSize);
            return formulas;
        };
        m_launch.global = formulasOf(grid.global);
        m_launch.local = formulasOf(grid.local);
        m_launch.offset = formulasOf(grid.offset);
        if (grid.local.empty() && !kernel.requiredGroup.empty()) {
            m_launch.local = formulasOf(kernel.requiredGroup);
            m_launch.local.resize(std::min(m_launch.local.size(), grid.global.size()));
        }
    }

    void add(const Operand& operand, const Parameter& parameter)
    {
        Argument argument{parameter.name};
        if (parameter.kind == Parameter::Kind::Value) {
            argument.value = valueFor(operand, parameter);
        } else if (parameter.kind != Parameter::Kind::Pointer) {
            refuse({}, "'{}' ({}) is neither a value nor a pointer. Such a kernel is run through a project.",
                   parameter.name, parameter.spelling);
        } else if (parameter.space == AddressSpace::Local) {
            if (operand.kind != Operand::Kind::Local)
                refuse({}, "'{}' points to local memory. Say how many elements it has: local(64).", parameter.name);
            argument.kind = Argument::Kind::Local;
            argument.localBytes = Formula::ofSize(std::min<uint64_t>(operand.count, limits::GiB) *
                                                  std::max<uint64_t>(parameter.type.size, 1));
        } else if (operand.kind == Operand::Kind::Null) {
            argument.kind = Argument::Kind::Null;
        } else {
            const size_t data = dataFor(operand, parameter);
            argument = dataArgument(parameter, data, m_plan.data[data].shape.element.size);
        }
        m_launch.arguments.push_back(std::move(argument));
    }

    Plan plan()
    {
        if (m_launch.split)
            m_launch.global = {Formula::ofVariable(variable::chunkLength)};
        for (const size_t index : m_mayBeWritten) {
            Data& data = m_plan.data[index];
            const auto overlaps = [&](const Data& other) {
                return overlap(other.initial->bytes(), data.initial->bytes());
            };
            // Arrays that overlap are taken for the inputs that they seem to be.
            if (std::ranges::count_if(m_plan.data, overlaps) == 1)
                data.result = data.initial;
        }
        m_plan.steps.push_back({{}, {std::move(m_launch)}});
        return std::move(m_plan);
    }

private:
    static Shape shapeOf(const Operand& array, const Parameter& parameter)
    {
        const bool isOneStruct = array.kind == Operand::Kind::Value && array.holds == Holds::Other &&
                                 parameter.space == AddressSpace::Constant;
        if (array.kind != Operand::Kind::Array && !isOneStruct)
            refuse({}, "'{}' is a {}. Give it an array, such as a vector or a span.", parameter.name,
                   parameter.spelling);
        if (array.bytes.empty())
            refuse({}, "the array for '{}' is empty.", parameter.name);
        if (array.isConst && (array.isOverwritten || parameter.access == Access::Write))
            refuse({}, "the kernel writes '{}', and its array is const.", parameter.name);
        if (array.isOverwritten && !writes(parameter.possibleAccess()))
            refuse({}, "'{}' is given as an output, and the kernel does not write it.", parameter.name);
        checkElements(array, parameter.type, parameter.name);
        const Type element = parameter.type.size != 0 ? parameter.type : scalarType(Scalar::UChar);
        return {element, {array.bytes.size() / element.size}};
    }

    /// An array that is given twice is one piece of data.
    size_t dataFor(const Operand& array, const Parameter& parameter)
    {
        const Shape shape = shapeOf(array, parameter);
        const bool isResult = writes(parameter.access) && !array.isConst;
        size_t index = 0;
        for (; index < m_plan.data.size(); ++index) {
            const Data& earlier = m_plan.data[index];
            const std::span<const std::byte> bytes = earlier.initial->bytes();
            if (bytes.data() == array.bytes.data() && bytes.size() == array.bytes.size() &&
                isCut(index) == array.isStreamed && (!array.isStreamed || shape.extent == earlier.shape.extent))
                break;
            if (overlap(bytes, array.bytes) && (isResult || earlier.result))
                refuse({}, "the arrays for '{}' and '{}' overlap, and one is written.", earlier.name, parameter.name);
        }
        if (index == m_plan.data.size()) {
            m_plan.data.push_back(
                {.name = parameter.name, .shape = shape, .initial = borrow(array.bytes), .isOverwritten = true});
            if (array.isStreamed)
                cut(index);
        }
        Data& data = m_plan.data[index];
        data.isOverwritten = data.isOverwritten && array.isOverwritten;
        if (isResult)
            data.result = data.initial;
        else if (writes(parameter.possibleAccess()) && !array.isConst)
            m_mayBeWritten.push_back(index);
        return index;
    }

    bool isCut(size_t index) const { return m_launch.split && std::ranges::count(m_launch.split->cut, index) > 0; }

    void cut(size_t index)
    {
        const Data& data = m_plan.data[index];
        if (m_grid.global != data.shape.extent || !m_grid.offset.empty())
            refuse({}, "'{}' is streamed, so the grid must be its {}, with no offset. It is {}.", data.name,
                   counted(data.shape.count(), "element"), toString(m_grid.global));
        if (!m_launch.split)
            m_launch.split = Split{};
        m_launch.split->cut.push_back(index);
    }

    const Grid& m_grid;
    Launch m_launch;
    Plan m_plan;
    std::vector<size_t> m_mayBeWritten; ///< Data that seems to be only read, which is not proven.
};

} // namespace

std::shared_ptr<std::byte> Allocations::add(size_t count, size_t size)
{
    if (count == 0 || count > limits::dataBytes / size)
        refuse({}, "an array has from one element to {}, and not {} of {}.", toString(Bytes{limits::dataBytes}), count,
               counted(size, "byte"));
    std::erase_if(m_all, [](const std::weak_ptr<Memory>& each) { return each.expired(); });
    const MemoryPtr memory = m_allocate(count * size);
    m_all.push_back(memory);
    return {memory, memory->data()};
}

MemoryPtr Allocations::find(std::span<const std::byte> bytes) const
{
    for (const std::weak_ptr<Memory>& each : m_all) {
        if (MemoryPtr memory = each.lock();
            memory && memory->data() == bytes.data() && memory->size() == bytes.size()) {
            memory->touch();
            return memory;
        }
    }
    return nullptr;
}

Sources sourcesOf(const Source& source)
{
    Sources sources{{source.name}};
    addOptions(source.options, "", {}, sources);
    return sources;
}

Plan planCall(const Kernel& kernel, const Grid& grid, const std::vector<Operand>& operands)
{
    if (operands.size() != kernel.parameters.size())
        refuse({}, "kernel '{}' has {} ({}), and was given {}.", kernel.name,
               counted(kernel.parameters.size(), "parameter"), joined(namesOf(kernel.parameters)),
               counted(operands.size(), "argument"));
    CallPlanner planner(kernel, grid);
    for (size_t i = 0; i < operands.size(); ++i)
        planner.add(operands[i], kernel.parameters[i]);
    return planner.plan();
}

void checkElements(const Operand& array, const Type& type, const std::string& name)
{
    if (type.size == 0)
        return;
    const std::optional<Scalar> held = scalarOf(array);
    const std::optional<Scalar> taken = type.isNumeric() ? commonScalar(type) : std::nullopt;
    // Bytes may stand for anything, and so may integers for halves, which C++ lacks. Small words may be read in packs.
    if (held && taken && sizeOf(*held) > 1 && *taken != Scalar::Half && *held != *taken &&
        (isReal(*held) || isReal(*taken) || sizeOf(*held) > sizeOf(*taken)))
        refuse({}, "'{}' holds {}, and was given {}.", name, type.name, nameOf(*held));
    const bool isOtherStruct = array.holds == Holds::Other && array.elementSize > 1 && array.elementSize != type.size &&
                               (type.kind != Type::Kind::Scalar || array.elementSize % type.size != 0);
    if (isOtherStruct)
        refuse({}, "a {} of '{}' takes {} on the device, and an element of its array {}.", type.name, name,
               counted(type.size, "byte"), array.elementSize);
    if (array.bytes.size() % type.size != 0)
        refuse({}, "the {} for '{}' are not a whole number of {}, which takes {}.", counted(array.bytes.size(), "byte"),
               name, type.name, type.size);
}

Completed completedFrom(const Report& report)
{
    Completed completed{report.timings, report.bytesUploaded, report.bytesDownloaded, {}, {}, report.printed};
    std::vector<std::string> errors;
    for (const Diagnostic& each : report.diagnostics) {
        if (each.severity != Severity::Error) {
            completed.warnings.push_back(each);
            continue;
        }
        errors.push_back(each.place.file.empty() ? each.message : toString(each));
    }
    if (report.status == Status::Cancelled)
        throw Error(report.status, "stopped before it finished.");
    if (const Diagnostic* first = firstError(report.diagnostics); report.status != Status::Ok)
        throw Error(report.status, joined(errors, "\n"), first ? first->place : Place{});
    for (const WorkaroundUse& use : report.workarounds)
        completed.workarounds.emplace_back(idOf(use.which));
    return completed;
}

} // namespace kernlathe
