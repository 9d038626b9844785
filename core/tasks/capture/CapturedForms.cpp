#include "core/tasks/capture/CapturedForms.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/project/import/ProjectBuilder.h"
#include "core/project/plan/Pack.h"
#include "core/toml/Toml.h"

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

// The codes are those of CL/cl.h, which this folder does not use.
constexpr uint32_t addressNone = 0x1130;
constexpr uint32_t filterLinear = 0x1141;
constexpr uint32_t firstNormalizedChannel = 0x10D0;

Scalar sampleOfChannel(uint32_t channel)
{
    static const std::map<uint32_t, Scalar> samples{
        {0x10D0, Scalar::Char},   {0x10D1, Scalar::Short}, {0x10D2, Scalar::UChar}, {0x10D3, Scalar::UShort},
        {0x10D7, Scalar::Char},   {0x10D8, Scalar::Short}, {0x10D9, Scalar::Int},   {0x10DA, Scalar::UChar},
        {0x10DB, Scalar::UShort}, {0x10DC, Scalar::UInt},  {0x10DD, Scalar::Half},  {0x10DE, Scalar::Float}};
    if (!samples.contains(channel))
        refuse({}, "it is given an image with the packed channel type {:#x}, which a project cannot hold.", channel);
    return samples.at(channel);
}

Type elementOfImage(const spool::ImageForm& form)
{
    constexpr uint32_t red = 0x10B0;
    constexpr uint32_t redGreen = 0x10B2;
    constexpr uint32_t rgba = 0x10B5;
    constexpr uint32_t bgra = 0x10B6;
    const Scalar sample = sampleOfChannel(form.channel);
    const bool isPixel = sample == Scalar::UChar || sample == Scalar::UShort || sample == Scalar::Float;
    if (form.order == red)
        return isPixel ? pixelType(Channels::Gray, sample) : scalarType(sample);
    if (form.order == redGreen)
        return vectorType(sample, 2);
    if (form.order == rgba)
        return isPixel ? pixelType(Channels::Rgba, sample) : vectorType(sample, 4);
    if (form.order == bgra && isPixel)
        return pixelType(Channels::Bgra, sample);
    refuse({}, "it is given an image with the channel order {:#x}. A project holds R, RG, RGBA and unsigned BGRA.",
           form.order);
}

} // namespace

Sampler samplerFrom(const spool::SamplerForm& form)
{
    if (form.addressing - addressNone >= samplerAddressNames.size())
        refuse({}, "it is given a sampler with the addressing mode {:#x}, which a project cannot hold.",
               form.addressing);
    return {form.isNormalized, static_cast<Sampler::Address>(form.addressing - addressNone),
            form.filter == filterLinear};
}

Shape shapeOfImage(const spool::ImageForm& form)
{
    Shape shape{elementOfImage(form), form.sides};
    if (shape.depth() == 1)
        shape.extent.resize(2);
    checkShape(shape);
    return shape;
}

bool isNormalizedImage(const spool::ImageForm& form)
{
    return form.channel - firstNormalizedChannel < 4;
}

std::optional<Value> exactValue(const Type& type, const std::byte* bytes)
{
    try {
        Value value = unpacked(type, bytes);
        const Packed again = pack(*parseToml("value = " + formatValue(value), "").find("value"), type, {}, "value");
        const auto isSame = [&](const Leaf& leaf) {
            return std::memcmp(bytes + leaf.offset, again.bytes.data() + leaf.offset, sizeOf(leaf.scalar)) == 0;
        };
        return std::ranges::all_of(leavesOf(type), isSame) ? std::optional(std::move(value)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

Value plainArgument(const Parameter& parameter, const spool::Argument& argument)
{
    const Type& type = parameter.type;
    Value table;
    if (parameter.kind == Parameter::Kind::Sampler && argument.sampler)
        return tableOf(samplerFrom(*argument.sampler));
    if (parameter.kind == Parameter::Kind::Pointer && parameter.space == AddressSpace::Local) {
        const uint64_t each = std::max<uint64_t>(type.size, 1);
        table.set({key::local}, Value::ofSize(roundUp(argument.size, each) / each));
        return table;
    }
    if (parameter.kind == Parameter::Kind::Pointer && argument.bytes.find_first_not_of('\0') == npos) {
        table.set({key::null}, Value::ofBoolean(true));
        return table;
    }
    if (parameter.kind != Parameter::Kind::Value || type.kind == Type::Kind::Opaque)
        refuse({}, "its argument '{}' has the type {}, {}.", parameter.name, parameter.spelling,
               parameter.takesData() ? "and the capture lacks its contents" : "which a project cannot give");
    if (argument.bytes.size() != type.size)
        refuse({},
               "the program gives {} for '{}', and its type {} has {}. Do the host and the kernel lay it out alike?",
               counted(argument.bytes.size(), "byte"), parameter.name, type.name, type.size);
    std::optional<Value> value = exactValue(type, reinterpret_cast<const std::byte*>(argument.bytes.data()));
    if (!value)
        refuse({}, "its argument '{}' holds a pointer, or a NaN with bits of its own, which a project cannot give.",
               parameter.name);
    return std::move(*value);
}

} // namespace kernlathe
