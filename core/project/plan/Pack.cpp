#include "core/project/plan/Pack.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/base/Units.h"

#include <algorithm>
#include <cmath>

namespace kernlathe {
namespace {

/// The fields that a table can name, which include those of unnamed structs and unions within.
void collectFields(const Type& record, uint64_t base, std::vector<std::pair<const Field*, uint64_t>>& fields)
{
    for (const Field& field : record.fields) {
        if (field.name.empty())
            collectFields(field.type, base + field.offset, fields);
        else
            fields.emplace_back(&field, base + field.offset);
    }
}

class Packer {
public:
    Packer(Packed& packed, const Names& names) : m_packed(packed), m_names(names) {}

    void add(const Value& value, const Type& type, uint64_t offset, const std::string& subject)
    {
        switch (type.kind) {
        case Type::Kind::Scalar:
            // A scalar may also be written as an array of one number.
            addNumber(value.isArray() && value.items.size() == 1 ? value.items[0] : value, type, offset, subject);
            break;
        case Type::Kind::Vector:
        case Type::Kind::Array: addItems(value, type, offset, subject); break;
        case Type::Kind::Opaque:
            refuse(value.place(), "{} is a {}, which cannot be set from the host.", subject, type.name);
        default: addFields(value, type, offset, subject);
        }
    }

private:
    void addNumber(const Value& value, const Type& type, uint64_t offset, const std::string& subject)
    {
        Names withEnumerators;
        if (!type.enumerators.empty()) {
            withEnumerators = m_names;
            withEnumerators.value = [&](std::string_view name) {
                const Enumerator* enumerator = findNamed(type.enumerators, name);
                return enumerator ? Formula::constant(Number::ofSigned(enumerator->value)) : m_names.value(name);
            };
        }
        Patch patch{offset, type.scalar,
                    formulaOf(value, type.enumerators.empty() ? m_names : withEnumerators, subject), subject};
        if (patch.value.usesVariables())
            m_packed.patches.push_back(std::move(patch));
        else
            withErrorPlace(value.place(), "", [&] { patch.applyTo(m_packed.bytes.data(), {}); });
    }

    void addItems(const Value& value, const Type& type, uint64_t offset, const std::string& subject)
    {
        const bool isVector = type.kind == Type::Kind::Vector;
        const Type lane = scalarType(type.scalar);
        const Type& item = isVector ? lane : type.item();
        if (value.isTable() && isVector) {
            Type lanes{Type::Kind::Struct, type.name};
            for (uint64_t i = 0; i < type.count; ++i)
                lanes.fields.push_back({laneName(type, i), i * lane.size, lane});
            addFields(value, lanes, offset, subject);
            return;
        }
        const uint64_t given = value.isArray() ? value.items.size() : type.count;
        if (given > type.count || (isVector && given < type.count))
            refuse(value.place(), "{} is a {}, which takes {}, not {}.", subject, type.name,
                   counted(type.count, "value"), given);
        for (uint64_t i = 0; i < given; ++i)
            add(value.isArray() ? value.items[i] : value, item, offset + i * item.size,
                fmt::format("{}[{}]", subject, i));
    }

    void addFields(const Value& value, const Type& type, uint64_t offset, const std::string& subject)
    {
        std::vector<std::pair<const Field*, uint64_t>> fields;
        collectFields(type, offset, fields);
        const auto fieldNames = [&] {
            std::vector<std::string> names;
            names.reserve(fields.size());
            for (const auto& [field, at] : fields)
                names.push_back(field->name);
            return names;
        };
        if (value.kind == Value::Kind::Number && !value.number.isTrue())
            return;
        if ((!value.isTable() && !value.isArray()) || value.items.size() > (value.isArray() ? fields.size() : SIZE_MAX))
            refuse(value.place(), "{} is a {}, which takes a table of its fields: {}.", subject, type.name,
                   excerpt(joined(fieldNames())));
        if (type.kind == Type::Kind::Union && value.items.size() > 1 && findNamed(type.fields, value.items[0].name))
            refuse(value.place(), "{} is a union, so only one of its members can be given.", subject);
        for (size_t i = 0; i < value.items.size(); ++i) {
            const Value& member = value.items[i];
            const auto found = value.isArray()
                                   ? fields.begin() + static_cast<std::ptrdiff_t>(i)
                                   : std::ranges::find(fields, member.name, [](const auto& each) -> const std::string& {
                                         return each.first->name;
                                     });
            if (found == fields.end())
                refuse(member.keyPlace(), "{} has no field '{}'. {}", subject, member.name,
                       suggestion(member.name, fieldNames()));
            add(member, found->first->type, found->second, fmt::format("{}.{}", subject, found->first->name));
        }
    }

    Packed& m_packed;
    const Names& m_names;
};

std::string sourceTextOf(Number number)
{
    if (number.kind == Number::Kind::Real && !std::isfinite(number.asReal()))
        return std::isnan(number.asReal()) ? "NAN" : fmt::format("{}INFINITY", number.asReal() < 0 ? "-" : "");
    return toLiteral(number);
}

} // namespace

Formula formulaOf(const Value& value, const Names& names, std::string_view subject)
{
    if (value.isTable() || value.isArray())
        refuse(value.place(), "{} takes one number or expression, not {}.", subject,
               value.isTable() ? "a table" : "an array");
    if (!value.isText())
        return Formula::constant(value.number);
    return withErrorPlace(value.place(), subject, [&] { return parseExpression(value.text, names); });
}

Number numberOf(const Value& value, const Names& names, std::string_view subject)
{
    const Formula formula = formulaOf(value, names, subject);
    return withErrorPlace(value.place(), subject, [&] { return formula.evaluate(); });
}

uint64_t countOf(const Value& value, const Names& names, std::string_view subject, uint64_t least)
{
    const Formula formula = formulaOf(value, names, subject);
    return withErrorPlace(value.place(), "", [&] { return evaluateCount(formula, {}, subject, least); });
}

std::string interpolated(const Value& value, const Names& names)
{
    if (!value.isText())
        return sourceTextOf(numberOf(value, names, value.name));
    std::string result;
    for (std::string_view rest = value.text; !rest.empty();) {
        const bool isEscape = rest.starts_with("{{") || rest.starts_with("}}");
        if (isEscape || rest[0] != '{') {
            result += rest[0];
            rest.remove_prefix(isEscape ? 2 : 1);
            continue;
        }
        const size_t close = rest.find('}');
        if (close == std::string_view::npos)
            refuse(value.place(), "{}: a {{ is never closed. Write {{{{ for the brace itself.", value.name);
        const std::string_view expression = rest.substr(1, close - 1);
        result += sourceTextOf(
            withErrorPlace(value.place(), value.name, [&] { return parseExpression(expression, names).evaluate(); }));
        rest.remove_prefix(close + 1);
    }
    return result;
}

Packed pack(const Value& value, const Type& type, const Names& names, const std::string& subject)
{
    if (type.size > limits::elementBytes)
        refuse(value.place(), "{} takes {}; the limit is {}.", subject, toString(Bytes{type.size}),
               toString(Bytes{limits::elementBytes}));
    Packed packed{std::vector<std::byte>(type.size)};
    Packer(packed, names).add(value, type, 0, subject);
    return packed;
}

} // namespace kernlathe
