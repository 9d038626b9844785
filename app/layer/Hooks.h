#pragma once

#include "app/layer/Process.h"

namespace kernlathe::layer {

/// Replaces entries of a table, as far as the table has them.
class Hooks {
public:
    Hooks(cl_icd_dispatch& table, size_t entries) : m_table(table), m_entries(entries) {}

    template <typename Function>
    void set(Function cl_icd_dispatch::* entry, std::type_identity_t<Function> hook)
    {
        const auto at = reinterpret_cast<char*>(&(m_table.*entry)) - reinterpret_cast<char*>(&m_table);
        if (static_cast<size_t>(at) < m_entries * sizeof(void*) && m_table.*entry)
            m_table.*entry = hook;
    }

private:
    cl_icd_dispatch& m_table;
    size_t m_entries;
};

void hookQueues(Hooks& hooks);
void hookCommands(Hooks& hooks);
void hookPrograms(Hooks& hooks);
/// Only for a capture that keeps launches.
void hookArguments(Hooks& hooks);

} // namespace kernlathe::layer
