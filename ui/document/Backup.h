#pragma once

#include "ui/document/Background.h"

#include <QLockFile>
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
    };

    explicit Backup(QObject* parent = nullptr);
    ~Backup() override;

    /// Without work, there is nothing to keep.
    void keep(const std::optional<Work>& work);

    /// Makes an abandoned file this window's own.
    void takeOver(const QString& path);

    /// The files of windows that are gone, the newest first.
    static QStringList abandoned();

    /// Throws an Error if the file is damaged.
    static Work read(const QString& path);

private:
    QString m_path;
    QLockFile m_lock;
    Background m_writer{*this};
};

} // namespace kernlathe::ui
