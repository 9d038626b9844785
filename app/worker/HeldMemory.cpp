#include "app/worker/HeldMemory.h"

#include "core/platform/SharedMemory.h"
#include "core/protocol/Blocks.h"

#include <utility>

namespace kernlathe {

bool HeldMemory::handle(const message::Any& request, Parent& parent)
{
    if (const auto* attach = std::get_if<message::Attach>(&request)) {
        m_held[attach->id].memory = std::make_shared<SharedMemory>(parent.takeAttachment(), attach->size, false);
    } else if (const auto* allocate = std::get_if<message::Allocate>(&request)) {
        const MemoryPtr writable = allocateShared(allocate->size);
        m_held[allocate->id] = {m_runsHere ? mapAgain(*writable) : writable, writable};
    } else if (const auto* block = std::get_if<message::Block>(&request)) {
        write(*block);
    } else if (const auto* fetch = std::get_if<message::Fetch>(&request)) {
        forEachBlock(*m_held.at(fetch->id).memory, fetch->id, [&](const message::Block& part) { parent.send(part); });
    } else {
        return false;
    }
    return true;
}

void HeldMemory::write(const message::Block& block)
{
    // If its Allocate has failed, that failure is on its way to the runner.
    const auto held = m_held.find(block.id);
    if (held == m_held.end())
        return;
    const MemoryPtr& writable = held->second.writable;
    if (!writable || block.offset > writable->size() || block.bytes.size() > writable->size() - block.offset)
        throw Error(Status::Crashed, "the worker was sent bytes that lie outside its data.");
    copyInto(*writable, block.offset, block.bytes);
    held->second.memory->touch();
}

void HeldMemory::bind(message::Execute& request)
{
    for (const uint64_t id : request.released)
        m_held.erase(id);
    const auto flowWith = [this](uint64_t id) { return id != 0 ? m_held.at(id).memory : nullptr; };
    for (size_t i = 0; i < request.bindings.size(); ++i) {
        const message::Binding& binding = request.bindings[i];
        Data& data = request.plan.data.at(i);
        if (binding.initial != 0) {
            Held& held = m_held.at(binding.initial);
            if (std::exchange(held.revision, binding.revision) != binding.revision)
                held.memory->renew();
            data.initial = held.memory;
            data.initial->setFlow(flowWith(binding.initialFlow));
        }
        if (binding.result != 0) {
            data.result = m_held.at(binding.result).memory;
            data.result->setFlow(flowWith(binding.resultFlow));
        }
    }
}

} // namespace kernlathe
