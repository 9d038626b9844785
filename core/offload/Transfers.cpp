#include "core/offload/Transfers.h"

#include "core/model/Stopwatch.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace kernlathe {
namespace {

uint64_t commandsFor(const Stretch& stretch, const Placement& route)
{
    return route.window.count == 0 ? 1 : roundUp(stretch.size, route.window.count) / route.window.count;
}

} // namespace

Transfers::Pin::Pin(const Session& session, MemoryPtr memory)
    : m_memory(std::move(memory)), m_queue(session.queue), m_wrapper(session.wrap(m_memory->data(), m_memory->size()))
{
    try {
        m_mapped = m_queue.enqueueMapBuffer(m_wrapper, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, m_memory->size());
    } catch (const cl::Error& failure) {
        throw PinFailure(failure, {m_memory->size()});
    }
}

Transfers::Pin::~Pin()
{
    clEnqueueUnmapMemObject(m_queue(), m_wrapper(), m_mapped, 0, nullptr, nullptr);
    clFinish(m_queue());
}

void Transfers::prepare(const MemoryPtr& host, const Placement& route, Report& report)
{
    if (route.mode != MemoryMode::Pinned || route.window.count != 0)
        m_pins.erase(host.get());
    if (route.mode != MemoryMode::Pinned)
        return;
    if (route.window.count == 0) {
        if (m_pins.try_emplace(host.get(), m_session, host).second)
            report.bytesPinned += host->size();
    } else if (!m_windows.contains(route.window)) {
        m_windows.try_emplace(route.window, m_session, allocateOnHeap(route.window.count));
        report.bytesPinned += route.window.count;
    }
}

void Transfers::upload(const Stretch& stretch, const cl::Buffer& to, const Placement& route, Report& report,
                       const Lane* lane)
{
    report.bytesUploaded += stretch.size;
    report.reached.contextAge += commandsFor(stretch, route);
    if (lane) {
        cl::Event event;
        lane->queue.enqueueWriteBuffer(to, CL_FALSE, stretch.deviceOffset, stretch.size,
                                       stretch.host->data() + stretch.hostOffset, nullptr, &event);
        lane->backlog.add(std::move(event), {Span::Kind::Upload, route.name, lane->queueNumber()});
        return;
    }
    const double startMs = report.clock.ms();
    const uint64_t step = route.window.count != 0 ? route.window.count : stretch.size;
    for (uint64_t done = 0; done < stretch.size; done += step) {
        const uint64_t size = std::min(step, stretch.size - done);
        const void* from = stretch.host->data() + stretch.hostOffset + done;
        if (route.window.count != 0)
            from = std::memcpy(m_windows.at(route.window).memory()->data(), from, size);
        m_session.queue.enqueueWriteBuffer(to, CL_TRUE, stretch.deviceOffset + done, size, from);
    }
    // A blocking write may return while a staged copy is still on its way.
    m_session.queue.finish();
    report.add({Span::Kind::Upload, route.name, 0, startMs, report.clock.ms() - startMs});
}

void Transfers::download(const Stretch& stretch, const cl::Buffer& from, const Placement& route, Report& report,
                         const Lane* lane)
{
    report.bytesDownloaded += stretch.size;
    report.reached.contextAge += commandsFor(stretch, route);
    if (lane) {
        cl::Event event;
        lane->queue.enqueueReadBuffer(from, CL_FALSE, stretch.deviceOffset, stretch.size,
                                      stretch.host->data() + stretch.hostOffset, nullptr, &event);
        lane->backlog.add(std::move(event), {Span::Kind::Download, route.name, lane->queueNumber()});
        return;
    }
    const double startMs = report.clock.ms();
    const uint64_t step = route.window.count != 0 ? route.window.count : stretch.size;
    for (uint64_t done = 0; done < stretch.size; done += step) {
        const uint64_t size = std::min(step, stretch.size - done);
        std::byte* to = stretch.host->data() + stretch.hostOffset + done;
        std::byte* landing = route.window.count != 0 ? m_windows.at(route.window).memory()->data() : to;
        m_session.queue.enqueueReadBuffer(from, CL_TRUE, stretch.deviceOffset + done, size, landing);
        if (landing != to)
            std::memcpy(to, landing, size);
    }
    report.add({Span::Kind::Download, route.name, 0, startMs, report.clock.ms() - startMs});
}

void Transfers::park()
{
    for (const auto& [key, pin] : std::exchange(m_pins, {}))
        m_parkedPins.push_back(pin.memory());
    for (const auto& [key, pin] : std::exchange(m_windows, {}))
        m_parkedWindows.push_back(pin.memory());
}

void Transfers::unpark()
{
    for (const MemoryPtr& memory : std::exchange(m_parkedPins, {}))
        m_pins.try_emplace(memory.get(), m_session, memory);
    for (const MemoryPtr& memory : std::exchange(m_parkedWindows, {}))
        m_windows.try_emplace(Bytes{memory->size()}, m_session, memory);
}

void Transfers::releaseUnused(const std::vector<Placement>& routes)
{
    std::erase_if(m_pins, [](const auto& entry) { return entry.second.memory().use_count() == 1; });
    std::erase_if(m_windows,
                  [&](const auto& entry) { return std::ranges::count(routes, entry.first, &Placement::window) == 0; });
}

} // namespace kernlathe
