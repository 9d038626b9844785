#pragma once

#include "core/offload/Backlog.h"

namespace kernlathe {

/// A CL_MEM_USE_HOST_PTR buffer that stays mapped. It is never an argument or a transfer's target.
class Pin {
public:
    /// Throws a PinFailure.
    Pin(const Session& session, MemoryPtr memory);
    ~Pin();
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

    const MemoryPtr& memory() const { return m_memory; }

private:
    MemoryPtr m_memory;
    cl::CommandQueue m_queue;
    cl::Buffer m_wrapper;
    void* m_mapped = nullptr;
};

/// One pin, cut into windows that take turns: while the bus empties one, the host fills the next.
class Ring {
public:
    struct Window {
        std::byte* bytes = nullptr;
        bool isBusy = false;
    };

    Ring(const Session& session, MemoryPtr memory);

    const MemoryPtr& memory() const { return m_pin.memory(); }
    uint64_t windowBytes() const { return m_windowBytes; }

    /// The next window, once the backlog has freed it. It is busy until the caller says otherwise.
    Window& take(Backlog& backlog);

private:
    Pin m_pin;
    std::vector<Window> m_windows;
    uint64_t m_windowBytes;
    size_t m_turn = 0;
};

} // namespace kernlathe
