#include "core/tasks/trace/Values.h"

#include "core/base/Text.h"

#include <cmath>

namespace kernlathe {

namespace {

Json tracedNumber(Scalar scalar, const std::byte* at)
{
    const Number number = load(scalar, at);
    if (!isReal(scalar))
        return isSignedInteger(scalar) ? Json(number.asSigned()) : Json(number.bits);
    if (std::isnan(number.asReal()))
        return "nan";
    if (std::isinf(number.asReal()))
        return number.asReal() > 0 ? "inf" : "-inf";
    // The double with the float's shortest digits, so that 0.1f reads as 0.1.
    return std::copysign(parseNumber(toString(number, scalar)).value_or(number).asReal(), number.asReal());
}

void appendText(const Json& value, size_t longest, std::string& text)
{
    if (!value.is_structured()) {
        if (value.is_number_float())
            text += toString(Number::ofReal(value.get<double>()));
        else
            text += value.is_null() ? "?" : value.is_string() ? value.get<std::string>() : value.dump();
        return;
    }
    text += value.is_object() ? '{' : '(';
    for (auto item = value.begin(); item != value.end(); ++item) {
        text += item == value.begin() ? "" : ", ";
        if (text.size() > longest) {
            text += "…";
            break;
        }
        text += value.is_object() ? item.key() + " = " : "";
        appendText(*item, longest, text);
    }
    text += value.is_object() ? '}' : ')';
}

} // namespace

Json valueAsJson(const Type& type, std::span<const std::byte> bytes, uint64_t offset, const std::vector<bool>* isKnown)
{
    constexpr uint64_t mostItems = 4096;
    if (type.kind == Type::Kind::Scalar || type.kind == Type::Kind::Opaque) {
        const bool isThere = offset + type.size <= bytes.size() &&
                             (type.size == 4 || type.size == 8 || type.isNumeric()) &&
                             (!isKnown || ((*isKnown)[offset] && (*isKnown)[offset + type.size - 1]));
        if (!isThere)
            return {};
        if (type.isNumeric())
            return tracedNumber(type.scalar, &bytes[offset]);
        return fmt::format("{:#x}", load(type.size == 4 ? Scalar::UInt : Scalar::ULong, &bytes[offset]).bits);
    }
    if (type.isRecord()) {
        Json value = Json::object();
        for (const Field& field : type.fields) {
            Json own = valueAsJson(field.type, bytes, offset + field.offset, isKnown);
            if (field.name.empty() && own.is_object())
                value.update(own);
            else
                value[field.name] = std::move(own);
        }
        return value;
    }
    const Type& lane = type.kind == Type::Kind::Array ? type.item() : scalarType(type.scalar);
    Json value = Json::array();
    for (uint64_t i = 0; i < std::min(type.count, mostItems); ++i)
        value.push_back(valueAsJson(lane, bytes, offset + i * lane.size, isKnown));
    return value;
}

std::string toText(const Json& value, size_t longest)
{
    std::string text;
    appendText(value, longest, text);
    return text;
}

void VariableValues::apply(const Change& change)
{
    Contents& contents = m_contents[change.variable];
    if (change.bytes.empty()) {
        contents = {.pointer = change.pointer};
        return;
    }
    const uint64_t size = m_program->types[m_program->variables[change.variable].type].size;
    if (change.offset > size || change.bytes.size() > size - change.offset)
        return;
    const size_t end = change.offset + change.bytes.size();
    contents.bytes.resize(std::max(contents.bytes.size(), end));
    contents.isKnown.resize(contents.bytes.size());
    std::ranges::copy(change.bytes, contents.bytes.begin() + static_cast<std::ptrdiff_t>(change.offset));
    std::fill_n(contents.isKnown.begin() + static_cast<std::ptrdiff_t>(change.offset), change.bytes.size(), true);
    // Only the start of a large value is recorded, and the rest has changed too.
    if (change.bytes.size() == record::largestValue) {
        contents.bytes.resize(end);
        contents.isKnown.resize(end);
    }
}

Json VariableValues::valueOf(size_t variable) const
{
    static const Contents nothing;
    const Contents& contents = m_contents.contains(variable) ? m_contents.at(variable) : nothing;
    const Variable& own = m_program->variables[variable];
    if (own.isPointer)
        return contents.pointer.empty() ? Json() : Json(contents.pointer);
    return valueAsJson(m_program->types[own.type], contents.bytes, 0, &contents.isKnown);
}

std::pair<std::string, Json> VariableValues::describe(const Change& change) const
{
    constexpr uint64_t largestWhole = 256;
    const Variable& variable = m_program->variables[change.variable];
    const Type& type = m_program->types[variable.type];
    if (variable.isPointer || (type.kind != Type::Kind::Array && type.size <= largestWhole))
        return {variable.name, valueOf(change.variable)};

    // The smallest element or field that holds all of the change, but no mere lane.
    std::string name = variable.name;
    const Type* part = &type;
    uint64_t start = 0;
    const uint64_t size = change.bytes.size() == record::largestValue ? UINT32_MAX : change.bytes.size();
    while (true) {
        const uint64_t within = change.offset - start;
        const auto field = std::ranges::find_if(part->fields, [&](const Field& each) {
            const uint64_t rest = part->isRecord() ? within - each.offset : within % each.type.size;
            return rest < each.type.size && size <= each.type.size - rest;
        });
        if (field == part->fields.end() || within >= part->size || (within == 0 && size >= part->size))
            break;
        const uint64_t index = part->isRecord() ? 0 : within / field->type.size;
        name += !part->isRecord() ? fmt::format("[{}]", index) : field->name.empty() ? "" : "." + field->name;
        start += field->offset + index * field->type.size;
        part = &field->type;
    }
    const Contents& contents = m_contents.at(change.variable);
    return {name, valueAsJson(*part, contents.bytes, start, &contents.isKnown)};
}

std::string summaryOf(const Event& event, size_t longest)
{
    std::vector<std::string> parts = event.problems;
    if (event.firstNonFinite != UINT64_MAX)
        parts.emplace_back("makes a NaN or an infinity");
    for (const auto& [name, value] : event.values.items()) {
        const bool isPointer = value.is_string() && value != "nan" && value != "inf" && value != "-inf";
        parts.push_back(fmt::format("{} {} {}", name, isPointer ? "→" : "=", toText(value, longest)));
    }
    for (const auto& [accesses, verb] : {std::pair(&event.writes, ""), std::pair(&event.reads, "read ")}) {
        for (const TracedAccess& each : *accesses) {
            if (!each.isLeftOut)
                parts.push_back(
                    each.value.is_null()
                        ? fmt::format("copies {} {}", accesses == &event.writes ? "to" : "from", each.element)
                        : fmt::format("{}{} = {}", verb, each.element, toText(each.value, longest)));
        }
    }
    return joined(parts, "; ");
}

} // namespace kernlathe
