#include "core/offload/Pins.h"

#include "core/base/Limits.h"

namespace kernlathe {

Pin::Pin(const Session& session, MemoryPtr memory)
    : m_memory(std::move(memory)), m_queue(session.queue), m_wrapper(session.wrap(*m_memory, m_memory->size()))
{
    try {
        m_mapped = m_queue.enqueueMapBuffer(m_wrapper, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, m_memory->size());
    } catch (const cl::Error& failure) {
        throw PinFailure(failure, {m_memory->size()});
    }
}

Pin::~Pin()
{
    clEnqueueUnmapMemObject(m_queue(), m_wrapper(), m_mapped, 0, nullptr, nullptr);
    clFinish(m_queue());
}

// Below a quarter of a mebibyte, more calls cost more than the overlap saves.
Ring::Ring(const Session& session, MemoryPtr memory)
    : m_pin(session, std::move(memory)),
      m_windows(std::clamp<uint64_t>(m_pin.memory()->size() / (256 * limits::KiB), 1, 4)),
      m_windowBytes(m_pin.memory()->size() / m_windows.size())
{
    if (m_windows.size() > 1)
        m_windowBytes -= m_windowBytes % (4 * limits::KiB);
    for (size_t i = 0; i < m_windows.size(); ++i)
        m_windows[i].bytes = m_pin.memory()->data() + i * m_windowBytes;
}

Ring::Window& Ring::take(Backlog& backlog)
{
    Window& window = m_windows[m_turn++ % m_windows.size()];
    // A run that failed leaves windows marked that nothing uses.
    while (window.isBusy && !backlog.isEmpty())
        backlog.settleOldest();
    window.isBusy = true;
    return window;
}

} // namespace kernlathe
