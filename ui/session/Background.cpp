#include "ui/session/Background.h"

#include "core/base/Error.h"
#include "core/base/Log.h"

namespace kernlathe::ui {

Background::Background(QObject& owner) : m_owner(owner), m_thread([this](const std::stop_token& quit) { serve(quit); })
{
}

Background::~Background()
{
    // Work that ignores this, such as writing a file, is still done.
    const std::scoped_lock lock(m_mutex);
    for (const Job& job : m_jobs)
        job.stop.request_stop();
    if (m_current)
        m_current->stop.request_stop();
}

void Background::serve(const std::stop_token& quit)
{
    std::unique_lock lock(m_mutex);
    while (m_wake.wait(lock, quit, [this] { return !m_jobs.empty(); })) {
        const Job& job = m_current.emplace(std::move(m_jobs.front()));
        m_jobs.pop_front();
        lock.unlock();
        try {
            if (std::function<void()> act = job.work(job.stop.get_token()))
                deliver(std::move(act));
        } catch (const std::exception& failure) {
            if (!job.stop.stop_requested())
                log().warn("{}", failure.what());
        }
        lock.lock();
        m_current.reset();
    }
}

void Background::post(Work work, std::string key)
{
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_jobs, [&](const Job& waiting) { return !key.empty() && waiting.key == key; });
    m_jobs.push_back({std::move(work), std::move(key)});
    m_wake.notify_one();
}

bool Background::cancel(const std::string& key)
{
    const std::scoped_lock lock(m_mutex);
    if (m_current && m_current->key == key)
        m_current->stop.request_stop();
    return std::erase_if(m_jobs, [&](const Job& waiting) { return waiting.key == key; }) > 0;
}

void Background::deliver(std::function<void()> act)
{
    QMetaObject::invokeMethod(&m_owner, std::move(act), Qt::QueuedConnection);
}

} // namespace kernlathe::ui
