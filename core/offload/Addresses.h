#pragma once

#include "core/offload/OpenCl.h"

namespace kernlathe {

/// Finds out where a simulator's buffers are, as kernels see them. It first runs kernlathe_control, a kernel with known
/// faults, so that whoever reads the reports can tell a sound program from a simulator that says nothing.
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
