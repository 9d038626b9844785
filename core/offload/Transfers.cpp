#include "core/offload/Transfers.h"

#include "core/base/Flow.h"
#include "core/base/Text.h"

#include <utility>

namespace kernlathe {

void Transfers::prepare(const MemoryPtr& host, const Placement& route, Report& report)
{
    if (route.mode != MemoryMode::Pinned || route.window.count != 0)
        m_pins.erase(host.get());
    if (route.mode != MemoryMode::Pinned)
        return;
    if (route.window.count == 0) {
        if (m_pins.try_emplace(host.get(), m_session, host).second)
            report.bytesPinned += host->size();
    } else if (!m_rings.contains(route.name) || m_rings.at(route.name).memory()->size() != route.window.count) {
        m_rings.erase(route.name);
        m_rings.try_emplace(route.name, m_session, allocateOnHeap(route.window.count));
        report.bytesPinned += route.window.count;
    }
}

void Transfers::move(Span::Kind direction, const Stretch& stretch, const cl::Buffer& buffer, const Placement& route,
                     Run& run, const Lane* lane)
{
    Report& report = run.report;
    const bool isUp = direction == Span::Kind::Upload;
    (isUp ? report.bytesUploaded : report.bytesDownloaded) += stretch.size;

    Backlog own(run);
    Backlog& backlog = lane ? lane->backlog : own;
    const cl::CommandQueue& queue = lane ? lane->queue : m_session.queue;
    Ring* ring = route.window.count != 0 ? &m_rings.at(route.name) : nullptr;
    const uint64_t step = ring ? ring->windowBytes() : stretch.size;
    Flow* flow = stretch.host->flow();
    if (flow && isUp)
        flow->awaitMissing(stretch.host->size() - stretch.hostOffset - stretch.size);
    const double startMs = report.clock.ms();
    for (uint64_t done = 0; done < stretch.size; done += step) {
        const uint64_t size = std::min(step, stretch.size - done);
        const uint64_t offset = stretch.hostOffset + done;
        std::byte* host = stretch.host->flowingData() + offset;
        Ring::Window* window = ring ? &ring->take(backlog) : nullptr;
        std::byte* bytes = window ? window->bytes : host;
        if (window && isUp)
            m_copier.copy(bytes, host, size);

        std::optional<Span> span;
        if (lane)
            span = {direction, route.name, lane->queueNumber(), report.clock.ms()};
        ++report.reached.contextAge;
        cl::Event event;
        if (isUp)
            queue.enqueueWriteBuffer(buffer, CL_FALSE, stretch.deviceOffset + done, size, bytes, nullptr, &event);
        else
            queue.enqueueReadBuffer(buffer, CL_FALSE, stretch.deviceOffset + done, size, bytes, nullptr, &event);
        backlog.add(std::move(event), std::move(span));
        if (window)
            queue.flush();
        backlog.then([=, this] {
            if (window && !isUp)
                m_copier.copy(host, bytes, size);
            if (window)
                window->isBusy = false;
            if (flow && !isUp)
                flow->noteLanded(offset, offset + size);
        });
    }
    if (lane)
        return;
    own.settle();
    report.add({direction, route.name, 0, startMs, report.clock.ms() - startMs});
}

void Transfers::park()
{
    for (const auto& [key, pin] : std::exchange(m_pins, {}))
        m_parkedPins.push_back(pin.memory());
    for (const auto& [name, ring] : std::exchange(m_rings, {}))
        m_parkedRings[name] = ring.memory();
}

void Transfers::unpark()
{
    for (const MemoryPtr& memory : std::exchange(m_parkedPins, {}))
        m_pins.try_emplace(memory.get(), m_session, memory);
    for (const auto& [name, memory] : std::exchange(m_parkedRings, {}))
        m_rings.try_emplace(name, m_session, memory);
}

void Transfers::releaseUnused(const std::vector<Placement>& routes)
{
    std::erase_if(m_pins, [](const auto& entry) { return entry.second.memory().use_count() == 1; });
    std::erase_if(m_rings, [&](const auto& entry) {
        const Placement* route = findNamed(routes, entry.first);
        return !route || route->window.count == 0;
    });
}

} // namespace kernlathe
