#pragma once

#include "core/platform/Descriptor.h"
#include "ui/session/Background.h"

#include <QDateTime>
#include <QMap>

namespace kernlathe::ui {

/// Keeps this window's unsaved work in a file, so that it outlives a kill. The file goes when this object does.
class Backup : public QObject {
    Q_OBJECT

public:
    struct Work {
        QByteArray projectPath;
        QByteArray savedText;
        QByteArray text;
        QMap<QByteArray, QByteArray> sources; ///< The changed ones, by path.
        /// What their files had when they were read or saved. Release 0.1.0 did not keep that.
        QMap<QByteArray, QByteArray> savedSources;
    };

    struct Abandoned {
        std::string path;
        QDateTime time;
    };

    explicit Backup(QObject* parent = nullptr);
    ~Backup() override;

    /// Writes the backup on a thread of its own, or removes it if there is no work.
    void keep(const std::optional<Work>& work);

    // The following functions wait for the disk, so they are not for the GUI thread.

    /// Makes an abandoned file this window's own. Call keep() after it.
    void takeOver(const std::string& path);

    /// The files of windows that are gone, the newest first.
    static std::vector<Abandoned> abandoned();
    static void discard(const std::string& path);

    /// Throws an Error if the file is damaged.
    static Work read(const std::string& path);

Q_SIGNALS:
    /// After each keep(). If there is a problem, the earlier backup is still there.
    void kept(const QString& problem);

private:
    void lock();

    std::string m_path;
    std::mutex m_turn; ///< Guards the file and its lock.
    Descriptor m_lock;
    Background m_writer{*this};
};

} // namespace kernlathe::ui
