#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace kernlathe {

/// Lets one thread hold others for a while. Those ask for it at points where they can wait.
class Pause {
public:
    void setWanted(bool isWanted)
    {
        const std::scoped_lock lock(m_mutex);
        m_isWanted = isWanted;
        m_changed.notify_all();
    }

    bool isWanted() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_isWanted;
    }

    /// The threads that are in sitOut().
    size_t held() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_held;
    }

    /// Returns when the pause is no longer wanted, or on `stop`.
    void sitOut(const std::stop_token& stop)
    {
        std::unique_lock lock(m_mutex);
        ++m_held;
        m_changed.wait(lock, stop, [this] { return !m_isWanted; });
        --m_held;
    }

private:
    mutable std::mutex m_mutex;
    std::condition_variable_any m_changed;
    bool m_isWanted = false;
    size_t m_held = 0;
};

} // namespace kernlathe
