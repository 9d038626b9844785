#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

namespace kernlathe {

/// A stop token that fires after some seconds, or when the outer one does.
class Deadline {
public:
    Deadline(double seconds, const std::stop_token& outer)
        : m_follower(outer, [this] { m_source.request_stop(); }),
          m_timer([this, seconds](const std::stop_token& destroyed) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(
                  lock, destroyed, std::chrono::duration<double>(std::min(seconds, 1e8)), [] { return false; });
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
