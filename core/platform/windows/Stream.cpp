#include "core/platform/Stream.h"

#include "core/platform/windows/Handles.h"
#include "core/platform/windows/Inflow.h"

namespace kernlathe {

// The other side's thread keeps reading, so a write need not be given up.
bool Stream::write(std::string_view bytes, const Wait& /*wait*/, int /*sharingHandle*/)
{
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
        if (!::WriteFile(handleOf(m_output), bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr))
            return false;
    }
    return true;
}

bool Stream::read(std::span<char> bytes, const Wait& wait)
{
    while (!bytes.empty()) {
        const std::optional<size_t> size = takeInflow(m_input.number(), bytes);
        if (!size)
            return false;
        if (*size == 0)
            wait(Direction::In);
        bytes = bytes.subspan(*size);
    }
    return true;
}

} // namespace kernlathe
