#include "core/supervision/MemoryMirror.h"

namespace kernlathe {

MemoryMirror::Attached& MemoryMirror::attached(const MemoryPtr& memory, const WaitLimits& waitLimits)
{
    if (!m_attached.contains(memory->id()))
        attach(*memory, waitLimits);
    return m_attached.try_emplace(memory->id(), memory).first->second;
}

message::Execute MemoryMirror::syncToWorker(const Plan& plan, const WaitLimits& waitLimits)
{
    const auto flowOf = [&](const Memory& memory) -> uint64_t {
        if (!memory.flowHolder())
            return 0;
        attached(memory.flowHolder(), waitLimits);
        return memory.flowHolder()->id();
    };
    message::Execute request{.plan = plan};
    for (const Data& data : plan.data) {
        message::Binding& binding = request.bindings.emplace_back();
        if (!data.initial)
            continue;
        binding = {data.initial->id(), data.initial->revision()};
        binding.initialFlow = flowOf(*data.initial);
        if (Attached& input = attached(data.initial, waitLimits); input.contents != data.initial->contents()) {
            input.contents = 0;
            sendContents(*data.initial, waitLimits);
            input.contents = data.initial->contents();
        }
    }
    for (size_t i = 0; i < plan.data.size(); ++i) {
        if (const MemoryPtr& result = plan.data[i].result) {
            attached(result, waitLimits).contents = 0;
            request.bindings[i].result = result->id();
            request.bindings[i].resultFlow = flowOf(*result);
        }
    }
    for (const auto& [id, each] : m_attached) {
        if (each.memory.expired())
            request.released.push_back(id);
    }
    for (const uint64_t id : request.released)
        m_attached.erase(id);
    return request;
}

void MemoryMirror::syncFromWorker(const Plan& plan, const WaitLimits& waitLimits)
{
    for (const Data& data : plan.data) {
        if (!data.result)
            continue;
        fetchContents(*data.result, waitLimits);
        data.result->touch();
        m_attached.at(data.result->id()).contents = data.result->contents();
    }
}

} // namespace kernlathe
