#include "core/formats/NpyHeader.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/base/Units.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace kernlathe {
namespace {

[[noreturn]] void damaged(std::string_view why)
{
    refuse({}, "its .npy header is damaged: {}.", why);
}

/// A Python literal. A dict is the sequence of its keys and values.
struct Literal {
    bool isSequence = false;
    std::string_view text;
    std::vector<Literal> items;

    const Literal& at(size_t index) const
    {
        if (index >= items.size())
            damaged("a field is incomplete");
        return items[index];
    }
};

void skipFiller(std::string_view& text)
{
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,:"), text.size()));
    if (text.empty())
        damaged("it ends too early");
}

Literal parseLiteral(std::string_view& text, int depth)
{
    skipFiller(text);
    if (depth > 2 * limits::structDepth + 4)
        damaged("it is nested too deeply");
    Literal literal;
    const char first = text[0];
    if (first == '{' || first == '[' || first == '(') {
        literal.isSequence = true;
        text.remove_prefix(1);
        for (skipFiller(text); text[0] != '}' && text[0] != ']' && text[0] != ')'; skipFiller(text))
            literal.items.push_back(parseLiteral(text, depth + 1));
        text.remove_prefix(1);
        return literal;
    }
    const bool quoted = first == '\'' || first == '"';
    const size_t end = quoted ? text.find(first, 1) : text.find_first_of(" ,:)]}");
    if (end == std::string_view::npos || end == 0)
        damaged("it is no Python literal");
    literal.text = quoted ? text.substr(1, end - 1) : text.substr(0, end);
    text.remove_prefix(end + (quoted ? 1 : 0));
    return literal;
}

uint64_t countIn(std::string_view text)
{
    // Python 2 wrote long integers as 3L.
    const std::optional<Number> number = parseNumber(text.substr(0, text.find('L')));
    if (!number || number->kind != Number::Kind::Signed || number->asSigned() < 0)
        damaged(fmt::format("'{}' is no size", excerpt(text)));
    return number->bits;
}

std::string codeOf(Scalar scalar)
{
    if (scalar == Scalar::Bool)
        return "b1";
    const char integer = isSignedInteger(scalar) ? 'i' : 'u';
    return fmt::format("{}{}", isReal(scalar) ? 'f' : integer, sizeOf(scalar));
}

void checkSize(uint64_t size)
{
    if (size > limits::elementBytes)
        refuse({}, "one of its elements is larger than the limit of {}.", toString(Bytes{limits::elementBytes}));
}

Type simpleType(std::string_view code, std::vector<bool>& swapped)
{
    const bool isBigEndian = code.starts_with('>');
    const std::string_view bare = code.substr(std::min(code.find_first_not_of("<>|="), code.size()));
    if (const auto* scalar = std::ranges::find(numericScalars, bare, codeOf);
        scalar != numericScalars.end() || bare == "b1") {
        swapped.push_back(isBigEndian);
        return scalarType(bare == "b1" ? Scalar::Bool : *scalar);
    }
    if (bare == "c8" || bare == "c16") {
        swapped.insert(swapped.end(), 2, isBigEndian);
        return vectorType(bare == "c8" ? Scalar::Float : Scalar::Double, 2);
    }
    if (!bare.starts_with('V'))
        refuse({}, "its type '{}' is not a number that OpenCL has. Convert it with astype.", excerpt(code));
    checkSize(countIn(bare.substr(1)));
    return {Type::Kind::Opaque, "void", countIn(bare.substr(1))};
}

Type typeOf(const Literal& description, std::vector<bool>& swapped)
{
    if (!description.isSequence)
        return simpleType(description.text, swapped);
    Type record{Type::Kind::Struct, "record"};
    for (const Literal& field : description.items) {
        std::vector<bool> ofOne;
        Type type = typeOf(field.at(1), ofOne);
        uint64_t copies = 1;
        for (size_t axis = field.items.size() > 2 ? field.items[2].items.size() : 0; axis > 0; --axis) {
            const uint64_t length = countIn(field.items[2].items[axis - 1].text);
            checkSize(countOf({std::max<uint64_t>(type.size, 1), length}));
            if (length == 0 || field.items[2].items.size() > 8)
                damaged("a field has no elements, or too many axes");
            type = arrayType(std::move(type), length);
            copies *= length;
        }
        checkSize(record.size + type.size);
        for (uint64_t copy = 0; !ofOne.empty() && copy < copies; ++copy)
            swapped.insert(swapped.end(), ofOne.begin(), ofOne.end());
        // A name can come as (title, name).
        const std::string_view name = field.at(0).isSequence ? field.at(0).at(1).text : field.at(0).text;
        const uint64_t offset = std::exchange(record.size, record.size + type.size);
        if (!ofOne.empty())
            record.fields.push_back({std::string(name), offset, std::move(type)});
    }
    return record;
}

std::string tupleOf(const std::vector<uint64_t>& axes)
{
    std::vector<std::string> numbers;
    numbers.reserve(axes.size());
    for (const uint64_t axis : axes)
        numbers.push_back(std::to_string(axis));
    return fmt::format("({}{})", joined(numbers), axes.size() == 1 ? "," : "");
}

std::string descriptionOf(const Type& type);

/// Padding becomes fields without a name, as NumPy writes it. The members of an unnamed struct become the record's own.
void describeFields(const Type& record, uint64_t base, uint64_t& end, std::vector<std::string>& fields)
{
    const auto padTo = [&](uint64_t offset) {
        if (offset > end)
            fields.push_back(fmt::format("('', '|V{}')", offset - end));
        end = offset;
    };
    for (const Field& field : record.fields) {
        if ((record.kind == Type::Kind::Union && &field != &widestMember(record)) || leavesOf(field.type).empty())
            continue;
        if (field.name.empty()) {
            describeFields(field.type, base + field.offset, end, fields);
            continue;
        }
        padTo(base + field.offset);
        std::vector<uint64_t> axes;
        const Type* item = &field.type;
        for (; item->kind == Type::Kind::Array; item = &item->item())
            axes.push_back(item->count);
        // In an array, the unused fourth lane of a three-lane vector has to be kept.
        if (item->kind == Type::Kind::Vector)
            axes.push_back(axes.empty() ? item->count : item->size / sizeOf(item->scalar));
        fields.push_back(fmt::format("('{}', {}{}{})", field.name, descriptionOf(*item), axes.empty() ? "" : ", ",
                                     axes.empty() ? "" : tupleOf(axes)));
        end += countOf(axes) * (item->isNumeric() ? sizeOf(item->scalar) : item->size);
    }
    padTo(base + record.size);
}

std::string descriptionOf(const Type& type)
{
    if (type.isNumeric())
        return fmt::format("'{}{}'", sizeOf(type.scalar) == 1 ? '|' : '<', codeOf(type.scalar));
    std::vector<std::string> fields;
    uint64_t end = 0;
    describeFields(type, 0, end, fields);
    return fmt::format("[{}]", joined(fields));
}

} // namespace

NpyHeader parseNpyHeader(const Input& input)
{
    const std::string file = input.textAt(0, 12);
    if (!file.starts_with(npyMagic) || file.size() < 12)
        damaged("it ends too early");
    if (file[6] < 1 || file[6] > 3)
        refuse({}, "it has version {} of the .npy format; versions 1 to 3 can be read.", static_cast<int>(file[6]));
    const size_t lengthBytes = file[6] == 1 ? 2 : 4;
    uint64_t length = 0;
    std::memcpy(&length, file.data() + 8, lengthBytes);
    NpyHeader header;
    header.dataOffset = 8 + lengthBytes + length;
    if (header.dataOffset > input.size() || length > limits::MiB)
        damaged("its length is impossible");

    const std::string written = input.textAt(8 + lengthBytes, length);
    std::string_view text = written;
    const Literal dictionary = parseLiteral(text, 0);
    const auto entry = [&](std::string_view key) -> const Literal& {
        for (size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
            if (dictionary.items[i].text == key)
                return dictionary.items[i + 1];
        }
        damaged(fmt::format("it has no '{}'", key));
    };
    header.element = typeOf(entry("descr"), header.swapped);
    if (header.swapped.empty())
        refuse({}, "its elements hold no numbers.");
    header.fortranOrder = entry("fortran_order").text == "True";
    if (!header.fortranOrder && entry("fortran_order").text != "False")
        damaged("its order is neither True nor False");
    if (!entry("shape").isSequence || entry("shape").items.size() > 64)
        damaged("its shape is not a tuple of up to 64 sizes");
    for (const Literal& axis : entry("shape").items)
        header.axes.push_back(countIn(axis.text));
    return header;
}

std::string formatNpyHeader(const Type& element, const std::vector<uint64_t>& axes)
{
    std::string text =
        fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", descriptionOf(element), tupleOf(axes));
    // Version 3 differs from 2 in being UTF-8, and 2 from 1 in a longer length.
    const bool isAscii = std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 128; });
    const char version = text.size() < 65000 && isAscii ? 1 : 3;
    const size_t start = version == 1 ? 10 : 12;
    text.resize(roundUp(start + text.size() + 1, 64) - start - 1, ' ');
    const uint64_t length = text.size() + 1;
    std::string header(npyMagic);
    header.append({version, '\0'}).append(reinterpret_cast<const char*>(&length), start - 8);
    return header.append(text).append("\n");
}

} // namespace kernlathe
