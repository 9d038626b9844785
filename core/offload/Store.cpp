#include "core/offload/Store.h"

#include <algorithm>

namespace kernlathe {
namespace {

using Guard = std::array<uint8_t, Store::guardBytes>;

constexpr Guard guardPattern = [] {
    Guard pattern{};
    for (size_t i = 0; i < pattern.size(); ++i)
        pattern[i] = static_cast<uint8_t>(0xA5 + 7 * (i % 11));
    return pattern;
}();

} // namespace

Store::Store(const Session& session, Images& images, uint64_t size, MemoryPtr host, bool writable, bool isConstant)
    : m_session(session), m_images(images), m_size(size), m_host(std::move(host)),
      m_protects(m_host && !writable && session.facts.worksInPlace()), m_isConstant(isConstant)
{
    const Device& facts = session.facts;
    const uint64_t largest = isConstant && size <= facts.constantBytes
                                 ? std::min(facts.constantBytes, facts.allocationBytes)
                                 : facts.allocationBytes;
    if (writable && session.guards)
        m_guard = std::min({guardPattern.size(), largest - size, m_host ? m_host->slack() : UINT64_MAX});
    if (m_host)
        rewrap();
    else
        m_buffer = session.allocate(size + m_guard);
    if (m_guard > 0) {
        session.queue.enqueueWriteBuffer(m_buffer, CL_TRUE, size, m_guard, guardPattern.data());
        session.queue.finish();
    }
    // CL_MEM_READ_ONLY does not stop a kernel that runs on the CPU; the page tables do.
    if (m_protects)
        m_host->setWritable(false);
}

Store::~Store()
{
    if (m_protects)
        m_host->setWritable(true);
}

const cl::Buffer& Store::buffer(Access access)
{
    if (!m_bufferIsCurrent && m_image)
        m_images.unload(*m_image, m_buffer);
    m_bufferIsCurrent = true;
    m_imageIsCurrent = m_imageIsCurrent && !writes(access);
    if (writes(access))
        m_overrun.reset();
    return m_buffer;
}

const cl::Buffer& Store::bufferToReplace()
{
    m_bufferIsCurrent = true;
    return buffer(Access::Write);
}

const cl::Memory& Store::image(const Shape& shape, ImageKind kind, bool normalized, Access access)
{
    if (!m_image || m_image->kind != kind || m_image->normalized != normalized || m_image->shape != shape ||
        (m_image->allowed | access) != m_image->allowed) {
        buffer(Access::Write);
        m_image = m_images.create(shape, kind, normalized, access);
    }
    if (!m_imageIsCurrent)
        m_images.load(*m_image, m_buffer);
    m_imageIsCurrent = true;
    m_bufferIsCurrent = m_bufferIsCurrent && !writes(access);
    return m_image->image;
}

void Store::rewrap()
{
    m_buffer = cl::Buffer(); // No two buffers may wrap the same memory.
    m_buffer = m_session.wrap(*m_host, m_size + m_guard);
    bufferToReplace();
}

void Store::park()
{
    if (m_host) {
        publish();
    } else {
        m_parked.resize(m_size + m_guard);
        m_session.queue.enqueueReadBuffer(buffer(Access::Read), CL_TRUE, 0, m_parked.size(), m_parked.data());
    }
    m_image.reset();
    m_buffer = cl::Buffer();
}

void Store::unpark()
{
    if (m_host) {
        rewrap();
        return;
    }
    m_buffer = m_session.allocate(m_parked.size());
    m_session.queue.enqueueWriteBuffer(bufferToReplace(), CL_TRUE, 0, m_parked.size(), m_parked.data());
    m_session.queue.finish();
    m_parked = std::vector<std::byte>();
}

void Store::publish()
{
    void* mapped = m_session.queue.enqueueMapBuffer(buffer(Access::Read), CL_TRUE, CL_MAP_READ, 0, m_size);
    m_session.queue.enqueueUnmapMemObject(m_buffer, mapped);
    m_session.queue.finish();
}

uint64_t Store::overrun()
{
    if (m_overrun)
        return *m_overrun;
    Guard found = guardPattern;
    if (m_guard > 0)
        m_session.queue.enqueueReadBuffer(m_buffer, CL_TRUE, m_size, m_guard, found.data());
    uint64_t reach = m_guard;
    while (reach > 0 && found[reach - 1] == guardPattern[reach - 1])
        --reach;
    return m_overrun.emplace(reach);
}

} // namespace kernlathe
