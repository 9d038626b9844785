#pragma once

#include <QTimer>

#include <map>
#include <string>
#include <vector>

namespace kernlathe::ui {

/// Notices files that are written, replaced, made or deleted. It looks five times a second. QFileSystemWatcher loses a
/// file that is replaced, and sees neither other machines' writes nor names that are not UTF-8.
class FileWatch : public QObject {
    Q_OBJECT

public:
    explicit FileWatch(QObject* parent = nullptr);

    /// These files, and no others. Each has the fileStamp() from when it was read, or an empty one for now. That
    /// counts only for a file that is not watched yet.
    void watch(const std::map<std::string, std::string>& files);

    /// Reports all changes at once. Otherwise one is reported when the file has come to rest, since other programs save
    /// in several steps.
    void catchUp() { look(true); }

Q_SIGNALS:
    void changed(const std::vector<std::string>& paths);

private:
    struct Stamps {
        std::string reported;
        std::string lastSeen;
    };

    void look(bool isUrgent);

    std::map<std::string, Stamps> m_files;
    QTimer m_timer;
};

} // namespace kernlathe::ui
