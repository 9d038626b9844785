#pragma once

#include "core/base/Error.h"
#include "ui/session/Background.h"

#include <future>

namespace kernlathe::ui {

/// The window's way to the file system, which the GUI thread itself never touches.
///
/// Anything that opens, saves or closes files is an *operation*: a function that runs on the GUI thread, may ask the
/// user questions, and calls waitFor() for each access to the disk. Operations run one at a time, so the open files
/// stay open during one. But the window works on during each wait, so their texts may have been edited after it.
class Disk : public QObject {
    Q_OBJECT

public:
    /// Starts the operation from the event loop, after those before it have ended.
    void run(std::function<void()> operation);

    /// Only for operations. Runs `work` on the disk's thread, and returns its result or throws its exception.
    template <typename Work>
    auto waitFor(Work work)
    {
        std::packaged_task<decltype(work())()> task(std::move(work));
        auto result = task.get_future();
        handleEventsDuring(std::ref(task));
        return result.get();
    }

    /// For work that nobody waits for.
    void post(Background::Work work, std::string key = "") { m_thread.post(std::move(work), std::move(key)); }

    bool isIdle() const { return m_operations.empty(); }

Q_SIGNALS:
    /// An operation has ended with an Error.
    void failed(const kernlathe::Diagnostic& why);

private:
    void runNext();
    void handleEventsDuring(const std::function<void()>& work);

    std::deque<std::function<void()>> m_operations; ///< The first one is running, or about to.
    Background m_thread{*this};
};

} // namespace kernlathe::ui
