#pragma once

#include "core/model/Plan.h"
#include "core/offload/OpenCl.h"

namespace kernlathe {

/// An image object that stands for the data in a buffer.
struct ImageObject {
    Shape shape;
    ImageKind kind = ImageKind::Image2d;
    bool normalized = false;
    uint64_t lanes = 4; ///< Of the image's format, which may have more than the data.
    bool swapsRedAndBlue = false;
    Access allowed = Access::ReadWrite; ///< To kernels.
    cl::Buffer backing;                 ///< Of an image1d_buffer_t.
    cl::Memory image;
    cl::Buffer staging; ///< Where the data is repacked, if its bytes are not the image's as they lie.
};

/// Makes image objects, and copies between them and buffers on the device.
class Images {
public:
    explicit Images(const Session& session) : m_session(session) {}

    /// Widens the pixels to RGBA where the device lacks their format. Throws an Error if it lacks that too.
    /// The object allows at least that access.
    ImageObject create(const Shape& shape, ImageKind kind, bool normalized, Access access) const;
    void load(const ImageObject& object, const cl::Buffer& from);
    void unload(const ImageObject& object, const cl::Buffer& to);

    /// Lets go of the context.
    void park() { m_repack = cl::Kernel(); }

private:
    bool goesByHost(const ImageObject& object) const;
    void repack(const ImageObject& object, const cl::Buffer& data, bool intoImage);

    const Session& m_session;
    cl::Kernel m_repack;
};

/// Of two-dimensional images, such as "RGBA UNORM_INT8".
std::vector<std::string> imageFormatsOf(const Session& session);

cl::Sampler createSampler(const Session& session, const Sampler& sampler);

} // namespace kernlathe
