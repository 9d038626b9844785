#pragma once

#include <QObject>

#include <condition_variable>
#include <deque>
#include <functional>
#include <optional>
#include <thread>

namespace kernlathe::ui {

/// A thread that does work in order, away from the window. Make it the last member of its owner.
class Background {
public:
    /// The work returns what is then to be done on the owner's thread, if anything. It may throw only to stop.
    using Work = std::function<std::function<void()>(const std::stop_token&)>;

    explicit Background(QObject& owner);

    /// Asks all work to stop, and waits for it.
    ~Background();

    /// Work with a key takes the place of waiting work with that key.
    void post(Work work, std::string key = "");

    /// Stops the work with that key that is under way, and drops what waits. Returns whether any waited.
    bool cancel(const std::string& key);

    /// Has the owner's thread do something. Work may call it.
    void deliver(std::function<void()> act);

private:
    struct Job {
        Work work;
        std::string key;
        std::stop_source stop;
    };

    void serve(const std::stop_token& quit);

    QObject& m_owner;
    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::deque<Job> m_jobs;
    std::optional<Job> m_current;
    std::jthread m_thread;
};

} // namespace kernlathe::ui
