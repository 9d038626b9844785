#include "ui/session/FileWatch.h"

#include "core/base/Files.h"

#include <utility>

namespace kernlathe::ui {

FileWatch::FileWatch(Disk& disk) : m_disk(disk)
{
    m_timer.setInterval(200);
    connect(&m_timer, &QTimer::timeout, this, &FileWatch::look);
}

void FileWatch::watch(const Project& project, const Stamps& others)
{
    if (project.root.items.empty() && others.empty())
        m_timer.stop();
    else if (!m_timer.isActive())
        m_timer.start();
    m_disk.post([files = m_files, project, wanted = others](const std::stop_token&) mutable {
        if (!project.path.empty())
            wanted.emplace(project.path, "");
        for (const NamedPath& named : pathsNamedIn(project.root)) {
            for (const std::string& path : named.isFolder ? std::vector<std::string>() : project.filesAt(named.key))
                wanted.emplace(path, "");
        }
        std::erase_if(*files, [&](const auto& file) { return !wanted.contains(file.first); });
        for (const auto& [path, stamp] : wanted) {
            if (!files->contains(path))
                (*files)[path].taken = stamp.empty() ? fileStamp(path) : stamp;
        }
        return nullptr;
    });
}

void FileWatch::look()
{
    m_disk.post(
        [this, files = m_files](const std::stop_token&) {
            bool isNew = false;
            for (auto& [path, file] : *files) {
                const std::string now = fileStamp(path);
                isNew = (std::exchange(file.lastSeen, now) == now && file.taken != now) || isNew;
            }
            return isNew ? std::function([this] { Q_EMIT noticed(); }) : nullptr;
        },
        "watch");
}

std::vector<std::string> FileWatch::takeChanges()
{
    std::vector<std::string> paths;
    for (auto& [path, file] : *m_files) {
        if (const std::string now = fileStamp(path); std::exchange(file.taken, now) != now)
            paths.push_back(canonicalPath(path));
    }
    return paths;
}

} // namespace kernlathe::ui
