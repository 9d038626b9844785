#include "core/project/plan/Arguments.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/project/schema/Steps.h"

namespace kernlathe {
namespace {

Sampler samplerOf(const Value& value)
{
    checkTable(value, Section::Sampler);
    Sampler sampler;
    if (const Value* normalized = value.find(key::normalized))
        sampler.normalized = normalized->asBoolean();
    if (const Value* address = value.find(key::address))
        sampler.address = static_cast<Sampler::Address>(address->asChoice(samplerAddressNames));
    if (const Value* filter = value.find(key::filter))
        sampler.linear = filter->asChoice(filterNames) == 1;
    if (sampler.address >= Sampler::Address::Repeat && !sampler.normalized)
        refuse(value.place(), "sampler '{}' can only repeat with normalized = true.", value.name);
    return sampler;
}

std::string samplerMistake(const Sampler& sampler, const Parameter& parameter)
{
    if (parameter.readsAtIntegers && (sampler.normalized || sampler.linear))
        return fmt::format("is {}, and the kernel reads through it at integer coordinates, which is undefined. Use "
                           "float coordinates.",
                           sampler.linear ? "linear" : "normalized");
    if (sampler.linear && (parameter.readsSigned || parameter.readsUnsigned))
        return "is linear, which is undefined for read_imagei and read_imageui. Use read_imagef, or filter = "
               "\"nearest\".";
    return "";
}

Formula localBytesOf(const Value& value, const Parameter& parameter, const Names& names)
{
    if (!value.isTable() || !value.find(key::local))
        refuse(value.place(), "'{}' points to local memory. Say how many {} it holds: {{ local = 64 }}.",
               parameter.name, parameter.type.name);
    checkTable(value, Section::LocalMemory);
    if (parameter.type.size == 0 && parameter.type.name != "void")
        refuse(value.place(), "the size of '{}' is not known, so '{}' cannot be sized.", parameter.type.name,
               parameter.name);
    const Formula count = formulaOf(*value.find(key::local), names, parameter.name);
    if (!count.usesVariables())
        countOf(*value.find(key::local), names, parameter.name, 1);
    return Formula::apply(Formula::Op::Multiply, {count, Formula::ofSize(std::max<uint64_t>(parameter.type.size, 1))});
}

/// If the project gives the data's `access`, that replaces what the analysis found.
void applyStatedAccess(const Parameter& parameter, const Value& data, Argument& argument)
{
    const Value* given = data.find(key::access);
    if (!given)
        return;
    const auto stated = static_cast<Access>(given->asChoice(accessNames) + 1);
    if (stated == Access::Read && parameter.access == Access::Write)
        refuse(given->place(), "'{}' has access = \"read\", but the kernel writes it through '{}'.", data.name,
               parameter.name);
    if (parameter.kind == Parameter::Kind::Image || parameter.space == AddressSpace::Constant)
        return;
    argument.access = stated;
    argument.isAccessProven = true;
    argument.fillsOwnElement = argument.fillsOwnElement && stated == Access::Write;
}

void applyOffset(const Value& table, const Parameter& parameter, const Data& data, const Names& names,
                 Argument& argument)
{
    checkTable(table, Section::Pointer);
    const Value* given = table.find(key::offset);
    const Formula index = given ? formulaOf(*given, names, key::offset) : Formula::ofSize(0);
    if (!index.usesVariables() && (!given || countOf(*given, names, key::offset, 0) == 0))
        return;
    if (parameter.kind == Parameter::Kind::Image)
        refuse(table.place(), "'{}' is an image, which cannot have an offset.", parameter.name);
    using Op = Formula::Op;
    const Shape& shape = data.shape;
    const auto with = [](Op op, const Formula& left, uint64_t right) {
        return Formula::apply(op, {left, Formula::ofSize(right)});
    };
    if (index.payload().kind == Number::Kind::Real)
        refuse(table.place(), "the offset of '{}' must be an integer.", parameter.name);
    Formula bytes = with(Op::Multiply, index, shape.element.size);
    if (const uint64_t padding = shape.pitch() - shape.rowBytes(); padding != 0)
        bytes = Formula::apply(Op::Add, {bytes, with(Op::Multiply, with(Op::Divide, index, shape.width()), padding)});
    if (!bytes.usesVariables() && bytes.evaluate().bits % parameter.type.align != 0)
        refuse(table.place(), "'{}' would start {} into '{}', and a {} must start at a multiple of {}.", parameter.name,
               counted(bytes.evaluate().bits, "byte"), data.name, parameter.type.name, parameter.type.align);
    argument.offset = bytes;
    argument.fillsOwnElement = false;
}

/// Without `normalized` in the project, the image gets the format for which the kernel's read_image calls are defined.
bool isNormalized(const Parameter& parameter, const Value& table, const Type& element)
{
    if (const Value* stated = table.find(key::normalized))
        return stated->asBoolean();
    const bool readsIntegers = parameter.readsSigned || parameter.readsUnsigned;
    if (parameter.readsReals == readsIntegers)
        return element.channels != Channels::None;
    return parameter.readsReals && sizeOf(commonScalar(element).value_or(Scalar::Int)) <= 2;
}

std::string likelyMistake(const Data& data, const Parameter& parameter, bool normalized)
{
    const Type& element = data.shape.element;
    const Type& pointee = parameter.type;
    const std::optional<Scalar> held = commonScalar(element);
    if (parameter.kind == Parameter::Kind::Image) {
        const bool givesReals = normalized || (held && isReal(*held));
        if (parameter.readsReals && !givesReals)
            return "holds plain integers, for which read_imagef and write_imagef are undefined. Give it normalized = "
                   "true, or use read_imageui.";
        if ((parameter.readsSigned || parameter.readsUnsigned) && givesReals)
            return "is a normalized or float image, for which the functions for integers are undefined. Use "
                   "read_imagef, or give it normalized = false.";
        if (held && !givesReals && (isSignedInteger(*held) ? parameter.readsUnsigned : parameter.readsSigned))
            return fmt::format("holds {0}, for which read_image{1} and write_image{1} are undefined. Use read_image{2} "
                               "and write_image{2}.",
                               nameOf(*held), isSignedInteger(*held) ? "ui" : "i", isSignedInteger(*held) ? "i" : "ui");
        return "";
    }
    const std::optional<Scalar> taken = commonScalar(pointee);
    if (pointee.kind == Type::Kind::Vector && pointee.count == 3 && held == taken &&
        element.size == 3 * sizeOf(pointee.scalar))
        return fmt::format("is packed, {} bytes an element, but {} steps {}. Use {}* with vload3 and vstore3.",
                           element.size, parameter.spelling, pointee.size, nameOf(pointee.scalar));
    // Bytes are often read as something else on purpose, and floats as integers for atomics.
    if (held && taken && isReal(*taken) && held != taken && (element.channels != Channels::None || sizeOf(*held) > 1) &&
        taken != Scalar::Half)
        return fmt::format("holds {}, and the kernel takes its bytes for {}.", element.name, pointee.name);
    return "";
}

} // namespace

std::vector<Value> argumentValues(const Value& root, const Value& step, const Kernel& kernel)
{
    const std::span<const Value> given = step.membersOf(key::args);
    for (const Value& argument : given) {
        if (!findNamed(kernel.parameters, argument.name))
            refuse(argument.keyPlace(), "kernel '{}' has no parameter '{}'. {}", kernel.name, excerpt(argument.name),
                   suggestion(argument.name, namesOf(kernel.parameters)));
    }
    for (const Value& rule : step.listOf(key::rest))
        rule.asChoice(restNames);
    std::vector<Value> values;
    std::vector<std::string> missing;
    for (const Parameter& parameter : kernel.parameters) {
        const Value* own = findNamed(given, parameter.name);
        if (const std::optional<Value> value = own ? *own : restArgument(root, step, parameter))
            values.push_back(*value);
        else
            missing.push_back(fmt::format("'{}' ({})", parameter.name, parameter.spelling));
    }
    if (!missing.empty())
        refuse((step.find(key::args) ? *step.find(key::args) : step).place(), "kernel '{}' needs {} for {}.",
               kernel.name, missing.size() == 1 ? "an argument" : "arguments", joined(missing));
    return values;
}

Argument planArgument(const Value& value, const Parameter& parameter, const Plan& plan, const Names& names,
                      Scope& scope)
{
    Argument argument{parameter.name};
    if (parameter.kind == Parameter::Kind::Unsupported ||
        (parameter.kind == Parameter::Kind::Value && parameter.type.kind == Type::Kind::Opaque))
        refuse(value.place(), "parameter '{}' is a {}, which cannot be set: {}.", parameter.name, parameter.spelling,
               parameter.kind == Parameter::Kind::Value ? "its layout is not known"
                                                        : "Kernlathe does not support that type");
    if (parameter.kind == Parameter::Kind::Value) {
        argument.value = pack(value, parameter.type, names, parameter.name);
    } else if (parameter.kind == Parameter::Kind::Sampler) {
        argument.kind = Argument::Kind::Sampler;
        argument.sampler = samplerOf(value);
        if (const std::string mistake = samplerMistake(argument.sampler, parameter); !mistake.empty())
            scope.warnings.push_back({value.file ? value.place() : parameter.place, Severity::Warning,
                                      fmt::format("sampler '{}' {}", parameter.name, mistake)});
    } else if (!parameter.takesData()) {
        argument.kind = Argument::Kind::Local;
        argument.localBytes = localBytesOf(value, parameter, names);
    } else if (value.isTable() && value.items.size() == 1 && value.find(key::null) &&
               value.find(key::null)->asBoolean()) {
        if (parameter.kind == Parameter::Kind::Image)
            refuse(value.place(), "'{}' is an image, which OpenCL does not allow to be null.", parameter.name);
        argument.kind = Argument::Kind::Null;
    } else {
        const Value* name = dataNameIn(value);
        if (!name)
            refuse(value.place(), "'{}' is a {}. Give it the name of some [data], in quotes, or {{ null = true }}.",
                   parameter.name, parameter.spelling);
        const size_t index = scope.indexOf(name->text, name->place());
        const Data& data = plan.data[index];
        argument = dataArgument(parameter, index, data.shape.element.size);
        applyStatedAccess(parameter, scope.data()[index], argument);
        if (value.isTable())
            applyOffset(value, parameter, data, names, argument);
        argument.normalized = isNormalized(parameter, scope.data()[index], data.shape.element);
        if (const std::string mistake = likelyMistake(data, parameter, argument.normalized); !mistake.empty())
            scope.warnings.push_back({value.file ? value.place() : parameter.place, Severity::Warning,
                                      fmt::format("'{}' {}", data.name, mistake)});
    }
    return argument;
}

} // namespace kernlathe
