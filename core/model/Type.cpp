#include "core/model/Type.h"

#include "core/base/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace kernlathe {
namespace {

constexpr std::array<std::string_view, 6> channelNames{"", "gray", "rgb", "bgr", "rgba", "bgra"};

std::vector<Type> allPixelTypes()
{
    std::vector<Type> types;
    for (size_t channels = 1; channels < channelNames.size(); ++channels) {
        for (const Scalar sample : {Scalar::UChar, Scalar::UShort, Scalar::Float})
            types.push_back(pixelType(static_cast<Channels>(channels), sample));
    }
    return types;
}

/// Names are built only where `names` is given: a large array has millions of leaves.
void collectLeaves(const Type& type, uint64_t offset, const std::string& name, std::vector<Leaf>& leaves,
                   std::vector<std::string>* names)
{
    const auto member = [&](const std::string& part) {
        return name.empty() || part.empty() ? name + part : fmt::format("{}.{}", name, part);
    };
    const auto field = [&](const Field& each) {
        collectLeaves(each.type, offset + each.offset, names ? member(each.name) : name, leaves, names);
    };
    switch (type.kind) {
    case Type::Kind::Scalar:
    case Type::Kind::Vector:
        for (uint64_t lane = 0; lane < type.count; ++lane) {
            leaves.push_back({offset + lane * sizeOf(type.scalar), type.scalar});
            if (names)
                names->push_back(type.kind == Type::Kind::Vector ? member(laneName(type, lane)) : name);
        }
        break;
    case Type::Kind::Array:
        for (uint64_t i = 0; i < type.count && type.item().size > 0; ++i)
            collectLeaves(type.item(), offset + i * type.item().size, names ? fmt::format("{}[{}]", name, i) : name,
                          leaves, names);
        break;
    case Type::Kind::Struct: std::ranges::for_each(type.fields, field); break;
    case Type::Kind::Union:
        if (!type.fields.empty())
            field(widestMember(type));
        break;
    case Type::Kind::Opaque: break;
    }
}

} // namespace

const Type& Type::item() const
{
    return fields.at(0).type;
}

// Written out, because Clang 16 crashes on the default for a type that holds itself.
bool Type::operator==(const Type& other) const
{
    const auto members = [](const Type& type) {
        return std::tie(type.kind, type.name, type.size, type.align, type.scalar, type.count, type.channels,
                        type.fields, type.enumerators);
    };
    return members(*this) == members(other);
}

Type scalarType(Scalar scalar)
{
    return {Type::Kind::Scalar, std::string(nameOf(scalar)), sizeOf(scalar), sizeOf(scalar), scalar};
}

Type vectorType(Scalar scalar, uint64_t lanes)
{
    const uint64_t size = sizeOf(scalar) * (lanes == 3 ? 4 : lanes);
    return {Type::Kind::Vector, fmt::format("{}{}", nameOf(scalar), lanes), size, size, scalar, lanes};
}

Type arrayType(Type item, uint64_t count)
{
    std::string name = item.name;
    name.insert(std::min(name.find('['), name.size()), fmt::format("[{}]", count));
    Type array{Type::Kind::Array, name, item.size * count, item.align};
    array.count = count;
    array.fields.push_back({"", 0, std::move(item)});
    return array;
}

Type pixelType(Channels channels, Scalar sample)
{
    Type pixel = scalarType(sample);
    pixel.kind = channels == Channels::Gray ? Type::Kind::Scalar : Type::Kind::Vector;
    std::string depth = sample == Scalar::Float ? "f" : fmt::format(" {}", nameOf(sample));
    if (sample == Scalar::UChar || sample == Scalar::UShort)
        depth = std::to_string(8 * sizeOf(sample));
    pixel.name = fmt::format("{}{}", channelNames.at(static_cast<size_t>(channels)), depth);
    pixel.count = channelCount(channels);
    pixel.size *= pixel.count;
    pixel.channels = channels;
    return pixel;
}

std::optional<Type> builtInType(std::string_view name)
{
    if (name == "unsigned")
        return scalarType(Scalar::UInt);
    // The host sees an atomic as the number that it holds.
    if (name.starts_with("atomic_")) {
        const std::optional<Scalar> held = name == "atomic_flag" ? Scalar::Int : scalarNamed(name.substr(7));
        return held && sizeOf(*held) >= 4 ? std::optional(scalarType(*held)) : std::nullopt;
    }
    if (name.starts_with("unsigned "))
        return builtInType(fmt::format("u{}", trimmed(name.substr(9))));
    if (const auto scalar = scalarNamed(name))
        return scalarType(*scalar);
    for (const uint64_t lanes : {2, 3, 4, 8, 16}) {
        const std::string ending = std::to_string(lanes);
        if (!name.ends_with(ending))
            continue;
        const auto scalar = scalarNamed(name.substr(0, name.size() - ending.size()));
        if (scalar && scalar != Scalar::Bool)
            return vectorType(*scalar, lanes);
    }
    return std::nullopt;
}

std::optional<Type> pixelTypeNamed(std::string_view name)
{
    static const std::vector<Type> types = allPixelTypes();
    const Type* found = findNamed(types, lowered(name));
    return found ? std::optional(*found) : std::nullopt;
}

std::vector<std::string> pixelTypeNames()
{
    return namesOf(allPixelTypes());
}

uint64_t channelCount(Channels channels)
{
    static constexpr std::array<uint64_t, 6> counts{0, 1, 3, 3, 4, 4};
    return counts.at(static_cast<size_t>(channels));
}

Channels channelsFor(uint64_t count)
{
    switch (count) {
    case 1: return Channels::Gray;
    case 3: return Channels::Rgb;
    case 4: return Channels::Rgba;
    default: return Channels::None;
    }
}

std::vector<Leaf> leavesOf(const Type& type)
{
    std::vector<Leaf> leaves;
    collectLeaves(type, 0, "", leaves, nullptr);
    return leaves;
}

std::vector<std::string> leafNamesOf(const Type& type)
{
    std::vector<Leaf> leaves;
    std::vector<std::string> names;
    collectLeaves(type, 0, "", leaves, &names);
    return names;
}

const Field& widestMember(const Type& unionType)
{
    return *std::ranges::max_element(unionType.fields, {}, [](const Field& field) { return field.type.size; });
}

std::string laneName(const Type& vector, uint64_t lane)
{
    if (vector.channels != Channels::None)
        return {channelNames.at(static_cast<size_t>(vector.channels)).at(lane)};
    return vector.count <= 4 ? std::string{"xyzw"[lane]} : fmt::format("s{:x}", lane);
}

std::optional<Scalar> commonScalar(const Type& type)
{
    if (type.isNumeric())
        return type.scalar;
    std::optional<Scalar> common;
    for (const Field& field : type.fields) {
        const std::optional<Scalar> scalar = commonScalar(field.type);
        if (!scalar || (common && common != scalar))
            return std::nullopt;
        common = scalar;
    }
    return common;
}

Channels channelsOf(const Type& type)
{
    if (type.channels != Channels::None)
        return type.channels;
    if (!commonScalar(type) || type.size > 4 * sizeof(double))
        return Channels::None;
    const Channels channels = channelsFor(leavesOf(type).size());
    const auto fieldIs = [&](size_t index, std::string_view colour) {
        return index < type.fields.size() && type.kind == Type::Kind::Struct &&
               colour.starts_with(lowered(type.fields[index].name));
    };
    if (fieldIs(0, "blue") && fieldIs(2, "red") && channels != Channels::None)
        return channels == Channels::Rgb ? Channels::Bgr : Channels::Bgra;
    return channels;
}

} // namespace kernlathe
