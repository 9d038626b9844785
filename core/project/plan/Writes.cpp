#include "core/project/plan/Writes.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

namespace kernlathe {
namespace {

/// The fields, lanes or items of a type that a name can follow. Those of unnamed members count as its own.
std::vector<Field> namedPartsOf(const Type& type)
{
    std::vector<Field> parts;
    for (uint64_t lane = 0; type.kind == Type::Kind::Vector && lane < type.count; ++lane)
        parts.push_back({laneName(type, lane), lane * sizeOf(type.scalar), scalarType(type.scalar)});
    for (const Field& field : type.isRecord() ? std::span(type.fields) : std::span<const Field>()) {
        for (Field part :
             field.name.empty() ? namedPartsOf(field.type) : std::vector<Field>{{field.name, 0, field.type}}) {
            part.offset += field.offset;
            parts.push_back(std::move(part));
        }
    }
    return parts;
}

/// Goes from the element's type down to what `member` names, such as "at.x" or "steps[2]".
void descend(std::string_view member, DataWrite& write)
{
    for (const std::string_view word : split(member, ".[]")) {
        const Type outer = write.type;
        const std::optional<uint64_t> index = parseNumber(word).value_or(Number::ofSigned(-1)).asCount();
        if (outer.kind == Type::Kind::Array) {
            if (!index || *index >= outer.count)
                refuse({}, "a {} takes an index from 0 to {}, not '{}'.", outer.name, outer.count - 1, word);
            write.type = outer.item();
            write.offset += *index * write.type.size;
            continue;
        }
        const std::vector<Field> parts = namedPartsOf(outer);
        const Field* part = findNamed(parts, word);
        if (!part)
            refuse({}, "a {} has no '{}'. {}", outer.name, word, suggestion(word, namesOf(parts)));
        write.type = part->type;
        write.offset += part->offset;
    }
}

DataWrite copyOfData(const Value& member, const Plan& plan, const Scope& scope)
{
    const DataWrite write{scope.indexOf(member.name, member.keyPlace()), scope.indexOf(member.text, member.place())};
    const Data& to = plan.data[write.data];
    const Data& from = plan.data[write.from.value_or(0)];
    if (&to == &from || !haveSameLayout(to.shape, from.shape))
        refuse(member.place(), "set copies between two data of one shape, but '{}' is {} and '{}' is {}.", to.name,
               toString(to.shape), from.name, &to == &from ? "the same data" : toString(from.shape));
    return write;
}

} // namespace

DataWrite planWrite(const Value& member, const Plan& plan, const Names& names, const Scope& scope)
{
    const bool namesAll = member.name.find('[') == npos;
    if (namesAll && member.isText() && findNamed(plan.data, member.text))
        return copyOfData(member, plan, scope);
    if (namesAll)
        refuse(member.keyPlace(),
               "set takes an element in quotes, such as \"{}[0]\" = 1, or data with the name of other data to copy.",
               excerpt(member.name));

    // The key is read as an expression, which must be nothing but one element.
    std::vector<DataWrite> targets;
    Formula marker = Formula::ofVariable(variable::firstUntilRead);
    Names withElements = names;
    withElements.element = [&](std::string_view name, Formula index, std::string_view part) {
        const size_t data = scope.indexOf(name, {});
        descend(part, targets.emplace_back(DataWrite{data, {}, std::move(index), 0, plan.data[data].shape.element}));
        return marker;
    };
    withErrorPlace(member.keyPlace(), key::set, [&] {
        if (parseExpression(member.name, withElements) != marker || targets.size() != 1)
            refuse({}, "'{}' is not one element or a part of one.", excerpt(member.name));
    });
    targets[0].value = pack(member, targets[0].type, names, member.name);
    return targets[0];
}

} // namespace kernlathe
