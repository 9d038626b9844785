#include "core/formats/Relay.h"

#include "core/base/Copier.h"
#include "core/base/Flow.h"
#include "core/base/Limits.h"
#include "core/formats/CallerArray.h"

#include <algorithm>

namespace kernlathe {

Relay::Relay(const Device& device, Allocator allocate, Targets early)
    : m_overlaps(!device.worksInPlace() && device.host.empty()), m_allocate(std::move(allocate)),
      m_early(std::move(early))
{
}

Flow* Relay::flowFor(Memory& memory, uint64_t arrayBytes) const
{
    constexpr uint64_t smallest = 8 * limits::MiB;
    if (!m_overlaps || arrayBytes != memory.size() || arrayBytes < smallest)
        return nullptr;
    if (!memory.flow())
        memory.setFlow(m_allocate(sizeof(Flow)));
    return memory.flow();
}

void Relay::copyIn(const Shape& shape, std::span<const std::byte> from, const MemoryPtr& to)
{
    if (!flowFor(*to, from.size()))
        copyElements(shape, from, to->bytes());
    else
        start({to, from.data(), to->data(), true});
}

void Relay::follow(const std::string& name, const MemoryPtr& result)
{
    const auto target = m_early.extract(name);
    if (!target || !flowFor(*result, target.mapped().size()))
        return;
    start({result, result->data(), target.mapped().data()});
}

bool Relay::copyOut(const Shape& shape, const MemoryPtr& from, std::span<std::byte> to)
{
    m_thread = {};
    const bool isThere = std::ranges::any_of(m_legs, [&](const Leg& leg) {
        return leg.memory == from && leg.to == to.data() && leg.done == to.size() && from->flow()->landed() == leg.done;
    });
    if (!isThere)
        copyElements(shape, from->bytes(), to);
    return !isThere;
}

void Relay::start(Leg leg)
{
    if (!m_thread.joinable())
        m_thread = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    const std::scoped_lock lock(m_mutex);
    const Leg& added = m_legs.emplace_back(std::move(leg));
    if (added.isInward)
        added.memory->flow()->setMissing(added.memory->size());
    else
        added.memory->flow()->open();
}

uint64_t Relay::Leg::ready() const
{
    return std::clamp(isInward ? memory->size() : memory->flow()->landed(), done, memory->size()) - done;
}

Relay::Leg* Relay::nextLeg()
{
    // A piece needs its part of each input, and the device waits for those.
    const auto rank = [](const Leg& leg) {
        return std::pair(!leg.isInward, static_cast<double>(leg.done) / static_cast<double>(leg.memory->size()));
    };
    const std::scoped_lock lock(m_mutex);
    Leg* next = nullptr;
    for (Leg& leg : m_legs) {
        if (leg.ready() > 0 && (!next || rank(leg) < rank(*next)))
            next = &leg;
    }
    return next;
}

void Relay::serve(const std::stop_token& stop)
{
    // The runner, the worker and the driver wait without sleeping. A copy on their cores would hold up the others.
    constexpr unsigned spareCores = 4;
    Copier copier(spareCores);
    for (Stopwatch idle;;) {
        const bool isLast = stop.stop_requested();
        Leg* leg = nextLeg();
        if (!leg && isLast)
            return;
        if (!leg) {
            pauseAfter(idle);
            continue;
        }
        const uint64_t size = std::min(leg->ready(), 4 * limits::MiB);
        copier.copy(leg->to + leg->done, leg->from + leg->done, size);
        leg->done += size;
        if (leg->isInward)
            leg->memory->flow()->setMissing(leg->memory->size() - leg->done);
        idle = {};
    }
}

} // namespace kernlathe
