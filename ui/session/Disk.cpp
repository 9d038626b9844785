#include "ui/session/Disk.h"

#include <QEventLoop>

namespace kernlathe::ui {

void Disk::run(std::function<void()> operation)
{
    m_operations.push_back(std::move(operation));
    if (m_operations.size() == 1)
        QMetaObject::invokeMethod(this, &Disk::runNext, Qt::QueuedConnection);
}

void Disk::runNext()
{
    try {
        m_operations.front()();
    } catch (const Error& error) {
        Q_EMIT failed(error.diagnostic());
    }
    m_operations.pop_front();
    if (!m_operations.empty())
        QMetaObject::invokeMethod(this, &Disk::runNext, Qt::QueuedConnection);
}

void Disk::handleEventsDuring(const std::function<void()>& work)
{
    QEventLoop loop;
    bool isDone = false;
    m_thread.post([&](const std::stop_token&) {
        work();
        return [&] {
            isDone = true;
            loop.quit();
        };
    });
    // exec() would return early if the application quit, while the work still uses the operation's variables.
    while (!isDone)
        loop.processEvents(QEventLoop::WaitForMoreEvents);
}

} // namespace kernlathe::ui
