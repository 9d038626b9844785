#pragma once

#include "core/project/schema/Project.h"
#include "ui/session/Disk.h"

#include <QTimer>

namespace kernlathe::ui {

/// Notices files that are written, replaced, made or deleted. It looks five times a second, on the disk's thread.
/// QFileSystemWatcher would not do: it loses a file that is replaced, and sees neither other machines' writes nor names
/// that are not UTF-8.
class FileWatch : public QObject {
    Q_OBJECT

public:
    /// By path: the fileStamp() from when the file was read, or an empty one for its present state.
    using Stamps = std::map<std::string, std::string>;

    explicit FileWatch(Disk& disk);

    /// Watches the project's file, the files that it names and `others`, and no more. A file that is already watched
    /// keeps its stamp.
    void watch(const Project& project, const Stamps& others);

    /// The canonical paths of the files that have changed since the last call. Only for the disk's thread.
    std::vector<std::string> takeChanges();

Q_SIGNALS:
    /// A file has changed, and has then stayed the same between two looks. Other programs save in several steps.
    void noticed();

private:
    struct Watched {
        std::string taken;
        std::string lastSeen;
    };

    void look();

    Disk& m_disk;
    /// Used on the disk's thread alone, whose work may outlive this object.
    std::shared_ptr<std::map<std::string, Watched>> m_files = std::make_shared<std::map<std::string, Watched>>();
    QTimer m_timer;
};

} // namespace kernlathe::ui
