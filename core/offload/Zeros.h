#pragma once

#include "core/model/Report.h"
#include "core/offload/OpenCl.h"

namespace kernlathe {

/// Clears buffers on the device, in the way that its driver can.
class Zeros {
public:
    explicit Zeros(const Session& session) : m_session(session) {}

    void fill(const cl::CommandQueue& queue, const cl::Buffer& buffer, uint64_t size, Report& report);

    /// Lets go of the context.
    void park() { m_kernel = cl::Kernel(); }

private:
    void fillByKernel(const cl::CommandQueue& queue, const cl::Buffer& buffer, uint64_t size);

    const Session& m_session;
    cl::Kernel m_kernel;
};

} // namespace kernlathe
