#pragma once

#include "app/layer/Driver.h"
#include "core/spool/Spool.h"

#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

namespace kernlathe::layer {

/// The program's queues, memory, samplers and user events. Any thread may call any function.
class Objects {
public:
    struct Queue {
        uint64_t number = 0;
        /// The layer has switched profiling on, and answers as if it were off. These are the properties that the
        /// program gave, if it gave a list.
        bool hidesProfiling = false;
        std::vector<cl_queue_properties> properties;
    };

    struct SharedMemory {
        const char* start = nullptr;
        uint64_t size = 0;
        uint64_t id = 0;
        bool isFineGrained = false;
    };

    void addQueue(cl_command_queue handle, Queue queue);
    /// One that the layer has not seen being made has the number 0.
    Queue queueOf(cl_command_queue handle) const;

    /// It is forgotten when the driver deletes it.
    void add(cl_mem memory);
    /// Unset if those bytes are no handle of memory.
    std::optional<uint64_t> idOf(cl_mem memory) const;

    void addShared(const void* start, uint64_t size, bool isFineGrained);
    void removeShared(const void* start);
    /// The shared virtual memory that holds the address.
    std::optional<SharedMemory> sharedAt(const void* address) const;
    /// Whether any word of those bytes is an address in shared virtual memory.
    bool holdsSharedPointers(std::string_view bytes) const;

    void add(cl_sampler sampler);
    std::optional<spool::SamplerForm> samplerOf(cl_sampler sampler) const;

    void addUserEvent(cl_event event);
    void removeUserEvent(cl_event event);
    /// Whether some command may be waiting for the program itself.
    bool hasOpenUserEvents() const;

private:
    std::optional<SharedMemory> findShared(const void* address) const;

    mutable std::mutex m_mutex;
    uint64_t m_lastId = 0;
    std::unordered_map<cl_command_queue, Queue> m_queues;
    std::unordered_map<cl_mem, uint64_t> m_memories;
    std::map<const void*, SharedMemory> m_shared;
    std::unordered_map<cl_sampler, spool::SamplerForm> m_samplers;
    std::set<cl_event> m_userEvents;
};

} // namespace kernlathe::layer
