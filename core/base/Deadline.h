#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

namespace kernlathe {

/// A token that is stopped after some time, or with another.
class Deadline {
public:
    Deadline(double seconds, const std::stop_token& outer)
        : m_follower(outer, [this] { m_source.request_stop(); }), m_timer([this, seconds](const std::stop_token& over) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(lock, over, std::chrono::duration<double>(std::min(seconds, 1e8)),
                                                     [] { return false; });
              m_source.request_stop();
          })
    {
    }

    std::stop_token token() const { return m_source.get_token(); }

private:
    std::stop_source m_source;
    std::stop_callback<std::function<void()>> m_follower;
    std::jthread m_timer;
};

} // namespace kernlathe
