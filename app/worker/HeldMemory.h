#pragma once

#include "core/protocol/Parent.h"

namespace kernlathe {

/// The memory of the runner's plans, by the runner's ids.
class HeldMemory {
public:
    /// If runs happen in this process, they may make their inputs read-only.
    explicit HeldMemory(bool runsHere) : m_runsHere(runsHere) {}

    /// Handles Attach, Allocate, Block and Fetch. Returns false for any other request.
    bool handle(const message::Any& request, Parent& parent);

    /// Drops what the request releases, and gives its plan the memory that it names.
    void bind(message::Execute& request);

private:
    struct Held {
        MemoryPtr memory;
        MemoryPtr writable;    ///< Where nothing is shared: the same bytes, in a mapping that stays writable.
        uint64_t revision = 0; ///< The runner's revision of it at the last run.
    };

    void write(const message::Block& block);

    bool m_runsHere;
    std::map<uint64_t, Held> m_held;
};

} // namespace kernlathe
