#include "ui/session/FileWatch.h"

#include "core/base/Files.h"

#include <utility>

namespace kernlathe::ui {

FileWatch::FileWatch(QObject* parent) : QObject(parent)
{
    m_timer.setInterval(200);
    connect(&m_timer, &QTimer::timeout, this, [this] { look(false); });
}

void FileWatch::watch(const std::map<std::string, std::string>& files)
{
    std::erase_if(m_files, [&](const auto& file) { return !files.contains(file.first); });
    for (const auto& [path, stamp] : files) {
        if (!m_files.contains(path))
            m_files[path].reported = stamp.empty() ? fileStamp(path) : stamp;
    }
    if (m_files.empty())
        m_timer.stop();
    else if (!m_timer.isActive())
        m_timer.start();
}

void FileWatch::look(bool isUrgent)
{
    std::vector<std::string> paths;
    for (auto& [path, stamps] : m_files) {
        const std::string now = fileStamp(path);
        const bool isAtRest = std::exchange(stamps.lastSeen, now) == now;
        if ((isAtRest || isUrgent) && std::exchange(stamps.reported, now) != now)
            paths.push_back(path);
    }
    if (!paths.empty())
        Q_EMIT changed(paths);
}

} // namespace kernlathe::ui
