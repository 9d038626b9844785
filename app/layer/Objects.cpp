#include "app/layer/Objects.h"

#include <cstring>
#include <memory>

namespace kernlathe::layer {

void Objects::addQueue(cl_command_queue handle, Queue queue)
{
    const std::scoped_lock lock(m_mutex);
    m_queues[handle] = std::move(queue);
}

Objects::Queue Objects::queueOf(cl_command_queue handle) const
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_queues.find(handle);
    return found != m_queues.end() ? found->second : Queue{};
}

void Objects::add(cl_mem memory)
{
    using Entry = std::pair<Objects*, uint64_t>;
    const auto forget = [](cl_mem deleted, void* given) {
        const std::unique_ptr<Entry> entry(static_cast<Entry*>(given));
        Objects& objects = *entry->first;
        const std::scoped_lock lock(objects.m_mutex);
        // NVIDIA's driver may say so only after it has given the same handle to new memory.
        const auto found = objects.m_memories.find(deleted);
        if (found != objects.m_memories.end() && found->second == entry->second)
            objects.m_memories.erase(found);
    };
    auto* entry = new Entry(this, 0);
    {
        const std::scoped_lock lock(m_mutex);
        entry->second = m_memories[memory] = ++m_lastId;
    }
    if (below(memory).clSetMemObjectDestructorCallback(memory, forget, entry) != CL_SUCCESS)
        forget(memory, entry);
}

std::optional<uint64_t> Objects::idOf(cl_mem memory) const
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_memories.find(memory);
    return found != m_memories.end() ? std::optional(found->second) : std::nullopt;
}

void Objects::addShared(const void* start, uint64_t size, bool isFineGrained)
{
    const std::scoped_lock lock(m_mutex);
    m_shared[start] = {static_cast<const char*>(start), size, ++m_lastId, isFineGrained};
}

void Objects::removeShared(const void* start)
{
    const std::scoped_lock lock(m_mutex);
    m_shared.erase(start);
}

std::optional<Objects::SharedMemory> Objects::findShared(const void* address) const
{
    auto next = m_shared.upper_bound(address);
    if (next == m_shared.begin())
        return std::nullopt;
    const SharedMemory& memory = (--next)->second;
    return std::less<>()(address, memory.start + memory.size) ? std::optional(memory) : std::nullopt;
}

std::optional<Objects::SharedMemory> Objects::sharedAt(const void* address) const
{
    const std::scoped_lock lock(m_mutex);
    return findShared(address);
}

bool Objects::holdsSharedPointers(std::string_view bytes) const
{
    const std::scoped_lock lock(m_mutex);
    for (const void* word = nullptr; !m_shared.empty() && bytes.size() >= sizeof word;
         bytes.remove_prefix(sizeof word)) {
        std::memcpy(static_cast<void*>(&word), bytes.data(), sizeof word);
        if (findShared(word))
            return true;
    }
    return false;
}

void Objects::add(cl_sampler sampler)
{
    const auto info = [&](cl_uint what) { return ask<cl_uint>(&cl_icd_dispatch::clGetSamplerInfo, sampler, what); };
    const spool::SamplerForm form{info(CL_SAMPLER_NORMALIZED_COORDS) != 0, info(CL_SAMPLER_ADDRESSING_MODE),
                                  info(CL_SAMPLER_FILTER_MODE)};
    const std::scoped_lock lock(m_mutex);
    m_samplers[sampler] = form;
}

std::optional<spool::SamplerForm> Objects::samplerOf(cl_sampler sampler) const
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_samplers.find(sampler);
    return found != m_samplers.end() ? std::optional(found->second) : std::nullopt;
}

void Objects::addUserEvent(cl_event event)
{
    const std::scoped_lock lock(m_mutex);
    m_userEvents.insert(event);
}

void Objects::removeUserEvent(cl_event event)
{
    const std::scoped_lock lock(m_mutex);
    m_userEvents.erase(event);
}

bool Objects::hasOpenUserEvents() const
{
    const std::scoped_lock lock(m_mutex);
    return !m_userEvents.empty();
}

} // namespace kernlathe::layer
