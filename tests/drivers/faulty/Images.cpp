#include "tests/drivers/faulty/Faults.h"

namespace layer {
namespace {

/// images=read-3d: kernels can only read 3D images.
bool lacksImage(cl_mem_flags flags, cl_mem_object_type type)
{
    return setting("images") == "read-3d" && type == CL_MEM_OBJECT_IMAGE3D && (flags & CL_MEM_READ_ONLY) == 0;
}

/// images=no-array-copies: nothing is copied between a buffer and an array of 1D images.
bool refusesCopy(cl_mem image)
{
    cl_mem_object_type type = 0;
    real->clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof type, &type, nullptr);
    return setting("images") == "no-array-copies" && type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

} // namespace

void limitImages(cl_icd_dispatch& calls)
{
    calls.clGetSupportedImageFormats = [](cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                          cl_image_format* formats, cl_uint* count) {
        const cl_int result = real->clGetSupportedImageFormats(context, flags, type, room, formats, count);
        if (count && lacksImage(flags, type))
            *count = 0;
        return result;
    };
    calls.clCreateImage = [](cl_context context, cl_mem_flags flags, const cl_image_format* format,
                             const cl_image_desc* sides, void* host, cl_int* problem) {
        return lacksImage(flags, sides->image_type) ? refuse<cl_mem>(CL_IMAGE_FORMAT_NOT_SUPPORTED, problem)
                                                    : real->clCreateImage(context, flags, format, sides, host, problem);
    };
    calls.clEnqueueCopyBufferToImage = [](cl_command_queue queue, cl_mem buffer, cl_mem image, auto... rest) {
        return refusesCopy(image) ? CL_INVALID_VALUE : real->clEnqueueCopyBufferToImage(queue, buffer, image, rest...);
    };
    calls.clEnqueueCopyImageToBuffer = [](cl_command_queue queue, cl_mem image, auto... rest) {
        return refusesCopy(image) ? CL_INVALID_VALUE : real->clEnqueueCopyImageToBuffer(queue, image, rest...);
    };
}

} // namespace layer
