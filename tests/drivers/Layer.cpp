#include "tests/drivers/Layer.h"

#include <algorithm>
#include <cstring>

namespace layer {

const cl_icd_dispatch* real = nullptr;

cl_int answer(const void* bytes, size_t size, size_t room, void* to, size_t* written)
{
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        std::memcpy(to, bytes, size);
    if (written)
        *written = size;
    return CL_SUCCESS;
}

} // namespace layer

cl_int clGetLayerInfo(cl_layer_info question, size_t room, void* to, size_t* written)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return question == CL_LAYER_API_VERSION ? layer::answer(&version, sizeof version, room, to, written)
                                            : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries, const cl_icd_dispatch** own)
{
    static cl_icd_dispatch calls{};
    *ownEntries = std::min<cl_uint>(entries, sizeof calls / sizeof(void*));
    std::memcpy(&calls, target, *ownEntries * sizeof(void*));
    layer::real = target;
    layer::intercept(calls);
    *own = &calls;
    return CL_SUCCESS;
}
