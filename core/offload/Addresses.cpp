#include "core/offload/Addresses.h"

namespace kernlathe {

Addresses::Addresses(const Session& session) : m_session(session), m_answer(session.allocate(sizeof(cl_ulong)))
{
    const cl::Program program(session.context,
                              "kernel void address(global char* of, global ulong* is) { *is = (size_t)of; }");
    program.build(session.device);
    m_kernel = cl::Kernel(program, "address");
    m_kernel.setArg(1, m_answer);
}

uint64_t Addresses::of(const cl::Buffer& buffer)
{
    const auto [known, isNew] = m_known.try_emplace(buffer(), buffer, 0);
    cl_ulong& address = known->second.second;
    if (isNew) {
        m_kernel.setArg(0, buffer);
        m_session.queue.enqueueNDRangeKernel(m_kernel, cl::NullRange, {1});
        m_session.queue.enqueueReadBuffer(m_answer, CL_TRUE, 0, sizeof address, &address);
    }
    return address;
}

} // namespace kernlathe
