#pragma once

#include "core/offload/OpenCl.h"

namespace kernlathe {

/// Finds out where buffers are, as kernels see them.
class Addresses {
public:
    explicit Addresses(const Session& session);

    uint64_t of(const cl::Buffer& buffer);

private:
    const Session& m_session;
    cl::Kernel m_kernel;
    cl::Buffer m_answer;
    std::map<cl_mem, std::pair<cl::Buffer, cl_ulong>> m_known; ///< Holding a buffer keeps its handle from being reused.
};

} // namespace kernlathe
