#include "core/tasks/batch/BatchQueue.h"

#include <algorithm>

namespace kernlathe {

BatchQueue::BatchQueue(size_t items, size_t devices) : m_items(items)
{
    for (size_t device = 0; device < devices; ++device)
        m_working.insert(device);
}

bool BatchQueue::hasUntried(const Turn& turn) const
{
    return !std::ranges::includes(turn.failedOn, m_working);
}

std::optional<BatchQueue::Turn> BatchQueue::take(size_t device, const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    std::optional<Turn> turn;
    m_changed.wait(lock, stop, [&] {
        if (!m_working.contains(device) || stop.stop_requested())
            return true;
        // If the device that it was passed to has been retired since, it comes back.
        const auto again = std::ranges::find_if(
            m_passedOn, [&](const Turn& each) { return !each.failedOn.contains(device) || !hasUntried(each); });
        if (again != m_passedOn.end()) {
            turn = std::move(*again);
            m_passedOn.erase(again);
            m_changed.notify_all();
        } else if (m_next < m_items) {
            turn = {m_next++};
        }
        return turn || (m_underWay == 0 && m_passedOn.empty());
    });
    m_underWay += turn ? 1 : 0;
    return turn;
}

void BatchQueue::finish()
{
    const std::scoped_lock lock(m_mutex);
    --m_underWay;
    m_changed.notify_all();
}

bool BatchQueue::passOn(Turn turn, size_t device)
{
    const std::scoped_lock lock(m_mutex);
    turn.failedOn.insert(device);
    if (!hasUntried(turn) && (m_working.contains(device) || m_working.empty()))
        return false;
    m_passedOn.push_back(std::move(turn));
    --m_underWay;
    m_changed.notify_all();
    return true;
}

bool BatchQueue::retire(size_t device)
{
    const std::scoped_lock lock(m_mutex);
    if (m_working.size() < 2 || m_working.erase(device) == 0)
        return false;
    m_changed.notify_all();
    return true;
}

bool BatchQueue::end()
{
    const std::scoped_lock lock(m_mutex);
    const bool wasWorking = !m_working.empty();
    m_working.clear();
    m_changed.notify_all();
    return wasWorking && (m_next < m_items || !m_passedOn.empty());
}

} // namespace kernlathe
