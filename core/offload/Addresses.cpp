#include "core/offload/Addresses.h"

namespace kernlathe {

namespace {

/// The second kernel has one fault of each kind that can be switched off. None does harm on a real device.
constexpr const char* addressKernels = R"(
kernel void kernlathe_address(global char* of, global ulong* is) { *is = (size_t)of; }
kernel void kernlathe_control(global ulong* one) {
    local size_t shared;
    int unset;
    shared = get_local_id(0);
    if (unset)
        unset = 0;
    unset = one[1];
})";

} // namespace

Addresses::Addresses(const Session& session) : m_session(session), m_answer(session.allocate(sizeof(cl_ulong)))
{
    const cl::Program program(session.context, addressKernels);
    program.build(session.device, "-cl-opt-disable -w");
    m_kernel = cl::Kernel(program, "kernlathe_address");
    m_kernel.setArg(1, m_answer);

    cl::Kernel control(program, "kernlathe_control");
    control.setArg(0, m_answer);
    session.queue.enqueueNDRangeKernel(control, cl::NullRange, {2}, {2});
    session.queue.finish();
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
