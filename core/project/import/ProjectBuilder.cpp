#include "core/project/import/ProjectBuilder.h"

#include "core/base/Refuse.h"
#include "core/model/BuildOptions.h"
#include "core/project/edit/Editing.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// Gives the place to the value, and to all in it that has none yet.
Value placedAt(const Place& place, Value value)
{
    if (value.file)
        return value;
    value.file = std::make_shared<const std::string>(place.file);
    value.start = {place.line, place.column};
    for (Value& item : value.items)
        item = placedAt(place, std::move(item));
    return value;
}

Value listOfTexts(const std::vector<std::string>& texts)
{
    std::vector<Value> items;
    std::ranges::transform(texts, std::back_inserter(items), Value::ofText);
    return Value::ofArray(std::move(items));
}

/// A float gets its shortest digits, and not those of the double that it equals.
Number shortestOf(Scalar scalar, const std::byte* bytes)
{
    const Number number = load(scalar, bytes);
    if (scalar != Scalar::Float || number.asReal() == 0)
        return number;
    return Number::ofReal(parseNumber(toString(number, scalar)).value_or(number).asReal());
}

/// Integers keep every bit, where a float might be a NaN.
const Field& fullestMember(const Type& unionType)
{
    const Field& widest = widestMember(unionType);
    const auto ofIntegers = std::ranges::find_if(unionType.fields, [&](const Field& each) {
        return each.type.size == widest.type.size && !isReal(commonScalar(each.type).value_or(Scalar::Float));
    });
    return ofIntegers != unionType.fields.end() ? *ofIntegers : widest;
}

Value tableWith(const char* name, Value member)
{
    Value table;
    table.set({name}, std::move(member));
    return table;
}

struct ArgumentWriter {
    Value operator()(const ProjectBuilder::DataName& data) const { return Value::ofText(data.name); }
    Value operator()(const Sampler& sampler) const { return tableOf(sampler); }
    Value operator()(ProjectBuilder::NullPointer /*null*/) const
    {
        return tableWith(key::null, Value::ofBoolean(true));
    }
    Value operator()(ProjectBuilder::LocalMemory local) const
    {
        return tableWith(key::local, Value::ofSize(local.count.count));
    }

    Value operator()(const ProjectBuilder::ByValue& given) const
    {
        if (given.bytes.size() < given.type.size)
            refuse({}, "a {} takes {} bytes, and only {} are given.", given.type.name, given.type.size,
                   given.bytes.size());
        return unpacked(given.type, given.bytes.data());
    }
};

} // namespace

Value unpacked(const Type& type, const std::byte* bytes)
{
    if (type.kind == Type::Kind::Scalar)
        return Value::ofNumber(shortestOf(type.scalar, bytes));
    Value value;
    if (type.kind == Type::Kind::Vector || type.kind == Type::Kind::Array) {
        const Type item = type.kind == Type::Kind::Vector ? scalarType(type.scalar) : type.item();
        value = Value::ofArray({});
        for (uint64_t i = 0; i < type.count; ++i)
            value.items.push_back(unpacked(item, bytes + i * item.size));
        return value;
    }
    for (const Field& field : type.kind == Type::Kind::Union ? std::span(&fullestMember(type), 1) : type.fields) {
        const Value member = unpacked(field.type, bytes + field.offset);
        if (field.name.empty())
            value.items.insert(value.items.end(), member.items.begin(), member.items.end());
        else
            value.set({field.name}, member);
    }
    return value;
}

Value tableOf(const Sampler& sampler)
{
    Value table = tableWith(key::normalized, Value::ofBoolean(sampler.normalized));
    table.set({key::address}, Value::ofText(std::string(samplerAddressNames.at(static_cast<size_t>(sampler.address)))));
    table.set({key::filter}, Value::ofText(std::string(filterNames.at(sampler.linear ? 1 : 0))));
    return table;
}

Value literalTemplate(std::string_view text)
{
    std::string doubled;
    for (const char c : text)
        doubled.append(c == '{' || c == '}' ? 2 : 1, c);
    return Value::ofText(doubled);
}

Value tableOf(const Sources& sources)
{
    Value program;
    for (const auto& [name, texts] :
         {std::pair(key::sources, &sources.files), std::pair(key::include, &sources.includeFolders),
          std::pair(key::options, &sources.options), std::pair(key::binaries, &sources.binaries)}) {
        if (!texts->empty())
            program.set({name}, listOfTexts(*texts));
    }
    for (const Define& define : sources.defines)
        program.set({key::defines, define.name}, placedAt(define.place, literalTemplate(define.value)));
    if (sources.standard != 0) {
        const auto notNewer = std::ranges::upper_bound(standards, sources.standard) - standards.begin();
        program.set({key::standard}, Value::ofText(std::string(standardNames.at(std::max<size_t>(notNewer, 1) - 1))));
    }
    return program;
}

ProjectBuilder::ProjectBuilder(const Sources& sources, const Place& place)
{
    m_project.root.set({key::format}, Value::ofSize(projectFormat));
    m_project.root.set({key::program}, placedAt(place, tableOf(sources)));
    m_project.unsaved = sources.unsaved;
}

void ProjectBuilder::addData(const Data& data)
{
    const Type& element = data.shape.element;
    Value table = element.channels == Channels::None
                      ? tableWith(key::type, Value::ofText(element.name))
                      : tableWith(key::pixels, Value::ofText(pixelType(element.channels, element.scalar).name));
    table.set({key::size}, Value::ofSizes(data.shape.extent));
    if (data.shape.rowAlign != 1)
        table.set({key::rowAlign}, Value::ofSize(data.shape.rowAlign));
    if (data.normalized)
        table.set({key::normalized}, Value::ofBoolean(*data.normalized));
    if (data.contents) {
        const std::string file = data.name + ".raw";
        table.set({key::file}, Value::ofText(file));
        m_project.unsavedData[file] = {data.shape, data.contents};
    }
    m_project.root.set({key::data, data.name}, placedAt(data.place, std::move(table)));
}

void ProjectBuilder::addExpectation(const Expectation& expectation)
{
    const std::string file = expectation.data + ".expected.raw";
    m_project.unsavedData[file] = expectation.wanted;
    Value table = tableWith(key::file, Value::ofText(file));
    table.set({key::abs}, Value::ofNumber(Number::ofReal(expectation.tolerance.absolute)));
    table.set({key::rel}, Value::ofNumber(Number::ofReal(expectation.tolerance.relative)));
    table.set({key::ulp}, Value::ofSize(expectation.tolerance.ulps));
    m_project.root.set({key::expect, expectation.data}, placedAt(expectation.place, std::move(table)));
}

void ProjectBuilder::addLaunch(const Launch& launch)
{
    Value step = tableWith(key::kernel, literalTemplate(launch.kernel));
    step.set({key::global}, Value::ofSizes(launch.global));
    if (!launch.local.empty())
        step.set({key::local}, Value::ofSizes(launch.local));
    if (!launch.offset.empty())
        step.set({key::offset}, Value::ofSizes(launch.offset));
    for (const Argument& argument : launch.arguments)
        step.set({key::args, argument.parameter},
                 placedAt(argument.place, std::visit(ArgumentWriter{}, argument.value)));
    appendTo(m_project.root, {key::step}, placedAt(launch.place, std::move(step)));
}

} // namespace kernlathe
