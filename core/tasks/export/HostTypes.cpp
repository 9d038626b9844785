#include "core/tasks/export/HostTypes.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {

std::string HostTypes::arrayOf(const std::string& item, uint64_t count) const
{
    return m_text.isPython() ? fmt::format("({}, ({},))", item, count) : fmt::format("std::array<{}, {}>", item, count);
}

std::string HostTypes::spellingOf(const Type& type)
{
    switch (type.kind) {
    case Type::Kind::Scalar: return m_text.typeOf(type.scalar);
    case Type::Kind::Vector: return arrayOf(m_text.typeOf(type.scalar), type.size / sizeOf(type.scalar));
    case Type::Kind::Array: return arrayOf(spellingOf(type.item()), type.count);
    case Type::Kind::Struct: return declare(type).name;
    default: return arrayOf(m_text.typeOf(Scalar::UChar), type.size);
    }
}

const HostTypes::Record& HostTypes::declare(const Type& type)
{
    if (const auto known = std::ranges::find(m_records, type, &Record::type); known != m_records.end())
        return *known;
    const std::string_view own = type.name;
    Record record{type, m_names.fresh(own.substr(own.starts_with("struct ") ? 7 : 0), "_type")};
    const bool isPython = m_text.isPython();
    Identifiers fields;
    std::string lines;
    std::string assertions;
    const auto add = [&](const std::string& spelling, const std::string& name, const std::string& remark) {
        lines +=
            isPython ? fmt::format("    (\"{}\", {}),", name, spelling) : fmt::format("    {} {};", spelling, name);
        lines += (remark.empty() ? "" : m_text.either(" ", "  ") + m_text.comment(remark)) + "\n";
    };
    uint64_t end = 0;
    const auto padTo = [&](uint64_t offset) {
        if (offset > end)
            add(arrayOf(m_text.typeOf(Scalar::UChar), offset - end), fields.fresh("padding", ""), "");
    };
    for (const Field& field : type.fields) {
        // C++ has keywords and macros that OpenCL C has not.
        const std::string& name = record.fields.emplace_back(fields.fresh(field.name, isPython ? "" : "_"));
        if (field.type.size == 0)
            continue;
        padTo(field.offset);
        add(spellingOf(field.type), name, field.type.name);
        end = field.offset + field.type.size;
        assertions += isPython
                          ? fmt::format("assert {}.fields[\"{}\"][1] == {}\n", record.name, name, field.offset)
                          : fmt::format("static_assert(offsetof({}, {}) == {});\n", record.name, name, field.offset);
    }
    padTo(type.size);
    m_declarations += isPython ? fmt::format("{0} = np.dtype([\n{1}])\nassert {0}.itemsize == {2}\n{3}\n", record.name,
                                             lines, type.size, assertions)
                               : fmt::format("struct {0} {{\n{1}}};\nstatic_assert(sizeof({0}) == {2});\n{3}\n",
                                             record.name, lines, type.size, assertions);
    return m_records.emplace_back(std::move(record));
}

std::vector<HostTypes::Member> HostTypes::membersOf(const Type& type)
{
    std::vector<Member> members;
    addMembers(type, 0, "", members);
    return members;
}

void HostTypes::addMembers(const Type& type, uint64_t offset, const std::string& path, std::vector<Member>& members)
{
    if (type.kind == Type::Kind::Scalar) {
        members.push_back({{offset, type.scalar}, path});
    } else if (type.kind == Type::Kind::Struct) {
        const Record& record = declare(type);
        for (size_t i = 0; i < type.fields.size(); ++i)
            addMembers(type.fields[i].type, offset + type.fields[i].offset,
                       path + (m_text.isPython() ? fmt::format("[\"{}\"]", record.fields[i]) : "." + record.fields[i]),
                       members);
    } else {
        const bool isBytes = type.kind != Type::Kind::Array && type.kind != Type::Kind::Vector;
        const Type item =
            type.kind == Type::Kind::Array ? type.item() : scalarType(isBytes ? Scalar::UChar : type.scalar);
        for (uint64_t i = 0; i < (isBytes ? type.size : type.count); ++i)
            addMembers(item, offset + i * item.size, fmt::format("{}[{}]", path, i), members);
    }
}

} // namespace kernlathe
