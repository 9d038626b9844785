#pragma once

#include "core/model/Number.h"

#include <optional>
#include <string>
#include <vector>

namespace kernlathe {

struct Field;

struct Enumerator {
    std::string name;
    int64_t value = 0;

    bool operator==(const Enumerator&) const = default;
};

enum class Channels : uint8_t { None, Gray, Rgb, Bgr, Rgba, Bgra };

/// A type of OpenCL C with its layout on one device.
struct Type {
    enum class Kind : uint8_t {
        Scalar, ///< Enums too.
        Vector,
        Array,
        Struct,
        Union,
        Opaque ///< Its inside is unknown or cannot be set from the host: void, or a pointer within a struct.
    };

    Kind kind = Kind::Opaque;
    std::string name;
    uint64_t size = 0;
    uint64_t align = 1;
    Scalar scalar = Scalar::UChar;      ///< Of a Scalar or a Vector.
    uint64_t count = 1;                 ///< Lanes of a Vector, or items of an Array.
    Channels channels = Channels::None; ///< Set for a pixel, which is a Scalar or a Vector without padding.
    std::vector<Field> fields;          ///< An Array has one, without a name: its item.
    std::vector<Enumerator> enumerators;

    bool isRecord() const { return kind == Kind::Struct || kind == Kind::Union; }
    bool isNumeric() const { return kind == Kind::Scalar || kind == Kind::Vector; }
    const Type& item() const;
    bool operator==(const Type& other) const;
};

struct Field {
    std::string name;
    uint64_t offset = 0;
    Type type;

    bool operator==(const Field&) const = default;
};

Type scalarType(Scalar scalar);
Type vectorType(Scalar scalar, uint64_t lanes);
Type arrayType(Type item, uint64_t count);
Type pixelType(Channels channels, Scalar sample);

/// "uint", "float3", "unsigned char" and the like.
std::optional<Type> builtInType(std::string_view name);
/// "gray8", "rgb16", "bgraf" and the like.
std::optional<Type> pixelTypeNamed(std::string_view name);
std::vector<std::string> pixelTypeNames();

uint64_t channelCount(Channels channels);
/// Gray, RGB or RGBA for 1, 3 or 4; otherwise None.
Channels channelsFor(uint64_t count);

/// One number inside a type.
struct Leaf {
    uint64_t offset = 0;
    Scalar scalar = Scalar::UChar;

    bool operator==(const Leaf&) const = default;
};

/// The numbers of a type in order, without padding. A union counts as its first largest member.
std::vector<Leaf> leavesOf(const Type& type);
/// The leaves' names, such as "at.x" or "steps[2]". The one leaf of a scalar has an empty name.
std::vector<std::string> leafNamesOf(const Type& type);
const Field& widestMember(const Type& unionType);
/// "x" to "w" or "s0" to "sf" for a vector; "r", "g", "b" and "a" for a pixel.
std::string laneName(const Type& vector, uint64_t lane);

/// The scalar that all leaves share, if they do.
std::optional<Scalar> commonScalar(const Type& type);

/// The kind of pixel that a type can be read as, if it has one, three or four numbers of one scalar. Fields named b, g,
/// r give BGR.
Channels channelsOf(const Type& type);

} // namespace kernlathe
