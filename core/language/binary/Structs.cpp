#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/language/binary/Binary.h"

#include <algorithm>

namespace kernlathe {
namespace {

constexpr std::string_view fieldsMark = ".kernlathe";

Type withScalar(const Type& type, Scalar scalar)
{
    if (type.kind == Type::Kind::Array)
        return arrayType(withScalar(type.item(), scalar), type.count);
    if (!type.isNumeric() || sizeOf(scalar) != sizeOf(type.scalar))
        return type;
    return type.kind == Type::Kind::Vector ? vectorType(scalar, type.count) : scalarType(scalar);
}

} // namespace

Type structOf(std::vector<Type> members, bool isPacked)
{
    Type record{Type::Kind::Struct, "struct"};
    for (Type& member : members) {
        if (member.size == 0 || member.size > limits::elementBytes)
            return {Type::Kind::Opaque, "struct"};
        const uint64_t align = isPacked ? 1 : member.align;
        const uint64_t offset = roundUp(record.size, align);
        record.size = offset + member.size;
        record.align = std::max(record.align, align);
        record.fields.push_back({fmt::format("field{}", record.fields.size()), offset, std::move(member)});
    }
    record.size = roundUp(record.size, record.align);
    return record;
}

std::string fieldsAsName(const Type& record)
{
    std::string name(fieldsMark);
    for (const Field& field : record.fields) {
        const Type* item = &field.type;
        while (item->kind == Type::Kind::Array)
            item = &item->item();
        name += fmt::format(".{}.{}.{}", field.offset, nameOf(item->scalar), field.name.empty() ? "-" : field.name);
    }
    return name;
}

Type withFieldsOf(std::string_view name, Type record)
{
    const size_t mark = name.find(fieldsMark);
    if (mark == npos || !record.isRecord())
        return record;
    const std::vector<std::string_view> words = split(name.substr(mark + fieldsMark.size()), ".");
    std::vector<Field> named;
    for (size_t i = 0; i + 2 < words.size(); i += 3) {
        const auto field =
            std::ranges::find(record.fields, parseNumber(words[i]).value_or(Number{}).bits, &Field::offset);
        if (field == record.fields.end())
            return record;
        named.push_back({std::string(words[i + 2] == "-" ? "" : words[i + 2]), field->offset,
                         withScalar(field->type, scalarNamed(words[i + 1]).value_or(Scalar::Bool))});
    }
    record.fields = std::move(named);
    return record;
}

} // namespace kernlathe
