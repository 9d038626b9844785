#include "core/offload/Zeros.h"

#include "core/base/Limits.h"

#include <algorithm>

namespace kernlathe {
namespace {

constexpr const char* zerosSource = R"(
kernel void zeros(global uchar* bytes, ulong start, ulong size)
{
    size_t at = start + get_global_id(0) * 16;
    if (at + 16 <= size)
        *(global uint4*)(bytes + at) = 0;
    else
        for (; at < size; ++at)
            bytes[at] = 0;
})";

} // namespace

void Zeros::fill(const cl::CommandQueue& queue, const cl::Buffer& buffer, uint64_t size, Report& report)
{
    if (const std::optional<Bytes> from = m_session.remedies.fillByKernelFrom; from && size >= from->count) {
        report.use(Workaround::FillByKernel);
        fillByKernel(queue, buffer, size);
    } else if (m_session.facts.version >= 120) {
        queue.enqueueFillBuffer(buffer, cl_uchar{0}, 0, size);
    } else {
        const std::vector<std::byte> zeros(std::min(4 * limits::MiB, size));
        for (uint64_t done = 0; done < size; done += zeros.size())
            queue.enqueueWriteBuffer(buffer, CL_TRUE, done, std::min(zeros.size(), size - done), zeros.data());
    }
}

void Zeros::fillByKernel(const cl::CommandQueue& queue, const cl::Buffer& buffer, uint64_t size)
{
    if (!m_kernel()) {
        const cl::Program program(m_session.context, zerosSource);
        program.build(m_session.device, m_session.remedies.largeBuffers ? largeBuffersOption : "");
        m_kernel = cl::Kernel(program, "zeros");
    }
    m_kernel.setArg(0, buffer);
    m_kernel.setArg(2, cl_ulong{size});
    for (uint64_t done = 0; done < size; done += limits::GiB) {
        m_kernel.setArg(1, cl_ulong{done});
        queue.enqueueNDRangeKernel(m_kernel, cl::NullRange, {roundUp(std::min(limits::GiB, size - done), 4096) / 16});
    }
}

} // namespace kernlathe
