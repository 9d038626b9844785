#include "core/offload/Images.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>

namespace kernlathe {
namespace {

// Missing colours read as 0 and a missing alpha as 1, as they do in the device's own narrow formats.
constexpr const char* repackSource = R"(
kernel void repack(global uchar* data, global uchar* image, uint pitch, uint stride, uint sampleBytes, uint dataLanes,
                   uint imageLanes, uint swapsRedAndBlue, uint one, uint intoImage)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    data += y * pitch + x * stride;
    image += (y * get_global_size(0) + x) * imageLanes * sampleBytes;
    for (uint lane = 0; lane < imageLanes; ++lane) {
        uint from = swapsRedAndBlue && lane % 2 == 0 ? 2 - lane : lane;
        for (uint i = 0; i < sampleBytes; ++i) {
            if (intoImage)
                image[lane * sampleBytes + i] = lane < dataLanes ? data[from * sampleBytes + i] : lane == 3 ? one >> 8 * i : 0;
            else if (lane < dataLanes)
                data[from * sampleBytes + i] = image[lane * sampleBytes + i];
        }
    }
})";

Scalar sampleOf(const Shape& shape)
{
    return commonScalar(shape.element).value_or(Scalar::UChar);
}

cl_channel_type channelType(Scalar sample, bool normalized)
{
    switch (sample) {
    case Scalar::Char: return normalized ? CL_SNORM_INT8 : CL_SIGNED_INT8;
    case Scalar::UChar: return normalized ? CL_UNORM_INT8 : CL_UNSIGNED_INT8;
    case Scalar::Short: return normalized ? CL_SNORM_INT16 : CL_SIGNED_INT16;
    case Scalar::UShort: return normalized ? CL_UNORM_INT16 : CL_UNSIGNED_INT16;
    case Scalar::Int: return CL_SIGNED_INT32;
    case Scalar::UInt: return CL_UNSIGNED_INT32;
    case Scalar::Half: return CL_HALF_FLOAT;
    default: return CL_FLOAT;
    }
}

cl_mem_object_type objectType(ImageKind kind)
{
    static constexpr std::array<cl_mem_object_type, 6> types{CL_MEM_OBJECT_IMAGE1D,       CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                                             CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D,
                                                             CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D};
    return types.at(static_cast<size_t>(kind));
}

cl_mem_flags flagsFor(Access access)
{
    if (access == Access::ReadWrite)
        return CL_MEM_READ_WRITE;
    return writes(access) ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
}

cl::Memory allocate(const cl::Context& context, const ImageObject& object, const cl::ImageFormat& format)
{
    const Shape& shape = object.shape;
    const cl_mem_flags flags = flagsFor(object.allowed);
    switch (object.kind) {
    case ImageKind::Image1d: return cl::Image1D(context, flags, format, shape.width());
    case ImageKind::Image1dBuffer: return cl::Image1DBuffer(context, flags, format, shape.width(), object.backing);
    case ImageKind::Image1dArray: return cl::Image1DArray(context, flags, format, shape.height(), shape.width(), 0);
    case ImageKind::Image2d: return cl::Image2D(context, flags, format, shape.width(), shape.height());
    case ImageKind::Image2dArray:
        return cl::Image2DArray(context, flags, format, shape.depth(), shape.width(), shape.height(), 0, 0);
    default: return cl::Image3D(context, flags, format, shape.width(), shape.height(), shape.depth());
    }
}

std::array<size_t, 3> regionOf(const Shape& shape)
{
    return {shape.width(), shape.height(), shape.depth()};
}

constexpr std::array<size_t, 3> origin{};

void check(cl_int result, const char* call)
{
    if (result != CL_SUCCESS)
        throw cl::Error(result, call);
}

void copyByHost(const cl::CommandQueue& queue, const ImageObject& object, const cl::Buffer& tight, bool intoImage)
{
    std::vector<std::byte> pixels(object.shape.count() * object.lanes * sizeOf(sampleOf(object.shape)));
    const std::array<size_t, 3> region = regionOf(object.shape);
    if (intoImage) {
        queue.enqueueReadBuffer(tight, CL_TRUE, 0, pixels.size(), pixels.data());
        check(clEnqueueWriteImage(queue(), object.image(), CL_TRUE, origin.data(), region.data(), 0, 0, pixels.data(),
                                  0, nullptr, nullptr),
              "clEnqueueWriteImage");
    } else {
        check(clEnqueueReadImage(queue(), object.image(), CL_TRUE, origin.data(), region.data(), 0, 0, pixels.data(), 0,
                                 nullptr, nullptr),
              "clEnqueueReadImage");
        queue.enqueueWriteBuffer(tight, CL_TRUE, 0, pixels.size(), pixels.data());
    }
}

} // namespace

ImageObject Images::create(const Shape& shape, ImageKind kind, bool normalized, Access access) const
{
    const Scalar sample = sampleOf(shape);
    const cl_channel_type type = channelType(sample, normalized);
    const auto hasFor = [&](cl_mem_flags flags, cl_channel_order order) {
        std::vector<cl::ImageFormat> supported;
        m_session.context.getSupportedImageFormats(flags, objectType(kind), &supported);
        return std::ranges::any_of(supported, [&](const cl::ImageFormat& format) {
            return format.image_channel_order == order && format.image_channel_data_type == type;
        });
    };
    const auto has = [&](cl_channel_order order) { return hasFor(flagsFor(access), order); };

    const Channels channels = shape.element.channels;
    ImageObject object{shape, kind, normalized, leavesOf(shape.element).size(),
                       channels == Channels::Bgr || channels == Channels::Bgra};
    cl_channel_order order = object.lanes == 1 ? CL_R : CL_RG;
    if (object.lanes > 2 || !has(order)) {
        order = CL_RGBA;
        object.lanes = 4;
    }
    if (!has(order))
        refuse({}, "{} has no {}{} format for {} samples of {}.", m_session.facts.name,
               writes(access) ? "writable " : "", nameOf(kind), normalized ? "normalized" : "plain", nameOf(sample));

    // One object then serves the launches that write it and those that read it.
    object.allowed = hasFor(CL_MEM_READ_WRITE, order) ? Access::ReadWrite : access;
    const uint64_t pixelBytes = object.lanes * sizeOf(sample);
    if (kind == ImageKind::Image1dBuffer)
        object.backing = cl::Buffer(m_session.context, CL_MEM_READ_WRITE, shape.count() * pixelBytes);
    object.image = allocate(m_session.context, object, {order, type});
    if (object.swapsRedAndBlue || object.lanes != leavesOf(shape.element).size() ||
        shape.pitch() != shape.width() * pixelBytes)
        object.staging = cl::Buffer(m_session.context, CL_MEM_READ_WRITE, shape.count() * pixelBytes);
    return object;
}

void Images::load(const ImageObject& object, const cl::Buffer& from)
{
    if (object.staging())
        repack(object, from, true);
    const cl::Buffer& tight = object.staging() ? object.staging : from;
    if (object.backing())
        m_session.queue.enqueueCopyBuffer(tight, object.backing, 0, 0, object.backing.getInfo<CL_MEM_SIZE>());
    else if (goesByHost(object))
        copyByHost(m_session.queue, object, tight, true);
    else
        check(clEnqueueCopyBufferToImage(m_session.queue(), tight(), object.image(), 0, origin.data(),
                                         regionOf(object.shape).data(), 0, nullptr, nullptr),
              "clEnqueueCopyBufferToImage");
}

void Images::unload(const ImageObject& object, const cl::Buffer& to)
{
    const cl::Buffer& tight = object.staging() ? object.staging : to;
    // PoCL 3.1 crashes on a copy from an image that lies in a buffer.
    if (object.backing())
        m_session.queue.enqueueCopyBuffer(object.backing, tight, 0, 0, object.backing.getInfo<CL_MEM_SIZE>());
    else if (goesByHost(object))
        copyByHost(m_session.queue, object, tight, false);
    else
        check(clEnqueueCopyImageToBuffer(m_session.queue(), object.image(), tight(), origin.data(),
                                         regionOf(object.shape).data(), 0, 0, nullptr, nullptr),
              "clEnqueueCopyImageToBuffer");
    if (object.staging())
        repack(object, to, false);
}

bool Images::goesByHost(const ImageObject& object) const
{
    return m_session.remedies.imagesByHost && object.kind == ImageKind::Image1dArray;
}

void Images::repack(const ImageObject& object, const cl::Buffer& data, bool intoImage)
{
    if (!m_repack()) {
        const cl::Program program(m_session.context, repackSource);
        program.build(m_session.device);
        m_repack = cl::Kernel(program, "repack");
    }
    const Shape& shape = object.shape;
    const Scalar sample = sampleOf(shape);
    uint32_t one = 1;
    if (isReal(sample) || object.normalized)
        std::ignore =
            store(isReal(sample) ? Number::ofReal(1) : highestOf(sample), sample, reinterpret_cast<std::byte*>(&one));

    m_repack.setArg(0, data);
    m_repack.setArg(1, object.staging);
    cl_uint index = 2;
    for (const uint64_t value : {shape.pitch(), shape.element.size, sizeOf(sample), leavesOf(shape.element).size(),
                                 object.lanes, uint64_t{object.swapsRedAndBlue}, uint64_t{one}, uint64_t{intoImage}})
        m_repack.setArg(index++, static_cast<cl_uint>(value));
    m_session.queue.enqueueNDRangeKernel(m_repack, cl::NullRange, {shape.width(), shape.rows()});
}

std::vector<std::string> imageFormatsOf(const Session& session)
{
    static const std::vector<std::string_view> orders = split(
        "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB sRGBx sRGBA sBGRA ABGR");
    static const std::vector<std::string_view> types = split(
        "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 SIGNED_INT8 "
        "SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT UNORM_INT24 "
        "UNORM_INT_101010_2");
    const auto nameIn = [](const std::vector<std::string_view>& names, cl_uint first, cl_uint code) {
        return code - first < names.size() ? std::string(names[code - first]) : fmt::format("{:#x}", code);
    };
    std::vector<cl::ImageFormat> formats;
    if (session.facts.hasImages)
        session.context.getSupportedImageFormats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, &formats);
    std::vector<std::string> names;
    names.reserve(formats.size());
    for (const cl::ImageFormat& format : formats)
        names.push_back(nameIn(orders, CL_R, format.image_channel_order) + " " +
                        nameIn(types, CL_SNORM_INT8, format.image_channel_data_type));
    return names;
}

cl::Sampler createSampler(const Session& session, const Sampler& sampler)
{
    static constexpr std::array<cl_addressing_mode, 5> modes{
        CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT};
    return {session.context, sampler.normalized ? cl_bool{CL_TRUE} : cl_bool{CL_FALSE},
            modes.at(static_cast<size_t>(sampler.address)),
            cl_filter_mode(sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST)};
}

} // namespace kernlathe
