#include "core/base/Flow.h"

#include <algorithm>
#include <thread>

namespace kernlathe {

static_assert(std::atomic<uint64_t>::is_always_lock_free, "Two processes could not share a lock.");

void Flow::awaitMissing(uint64_t bytes) const
{
    if (m_missing <= bytes)
        return;
    for (const Stopwatch waited; m_missing > bytes;)
        pauseAfter(waited);
}

void Flow::noteLanded(uint64_t begin, uint64_t end)
{
    if (uint64_t expected = begin + 1; !m_next.compare_exchange_strong(expected, end + 1))
        close();
}

uint64_t Flow::landed() const
{
    return std::max<uint64_t>(m_next, 1) - 1;
}

void Flow::close()
{
    if (m_next != 0)
        m_next = 0;
}

void pauseAfter(const Stopwatch& waited)
{
    if (waited.ms() < 5)
        std::this_thread::yield();
    else
        std::this_thread::sleep_for(std::chrono::microseconds(500));
}

} // namespace kernlathe
