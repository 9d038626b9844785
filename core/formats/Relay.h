#pragma once

#include "core/base/Memory.h"
#include "core/model/Shape.h"

#include <kernlathe/Device.h>

#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace kernlathe {

/// Copies a caller's arrays into and out of the memory of one run. Where that pays, a thread does it during the run:
/// the first pieces are uploaded while the later ones are still being copied in, and copied out as they come back.
class Relay {
public:
    using Targets = std::map<std::string, std::span<std::byte>>;

    /// `early` has the arrays, by the name of their data, that may be written before the run is known to succeed.
    Relay(const Device& device, Allocator allocate, Targets early = {});

    /// The array must outlive the relay.
    void copyIn(const Shape& shape, std::span<const std::byte> from, const MemoryPtr& to);
    /// Called before the run that writes the result.
    void follow(const std::string& name, const MemoryPtr& result);
    /// Called after the run. Returns false if the array had the whole result already.
    bool copyOut(const Shape& shape, const MemoryPtr& from, std::span<std::byte> to);

private:
    struct Leg {
        MemoryPtr memory;
        const std::byte* from = nullptr;
        std::byte* to = nullptr;
        bool isInward = false;
        uint64_t done = 0;

        /// The bytes that could be copied now.
        uint64_t ready() const;
    };

    /// Null unless the memory and the array are to be copied during the run.
    Flow* flowFor(Memory& memory, uint64_t arrayBytes) const;
    void start(Leg leg);
    /// Null if none is ready.
    Leg* nextLeg();
    void serve(const std::stop_token& stop);

    bool m_overlaps;
    Allocator m_allocate;
    Targets m_early;
    std::mutex m_mutex; ///< For the list, not for its legs.
    std::deque<Leg> m_legs;
    std::jthread m_thread;
};

} // namespace kernlathe
