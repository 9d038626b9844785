#pragma once

#include "ui/session/Disk.h"

#include <QVariant>

namespace kernlathe::ui {

/// The window's settings. They are read once, at the start, and each change is written at once.
class Settings : public QObject {
    Q_OBJECT

public:
    explicit Settings(Disk& disk);

    QVariant value(const QString& name, const QVariant& otherwise = {}) const
    {
        return m_values.value(name, otherwise);
    }
    void set(const QString& name, const QVariant& value);

    /// The newest first.
    QStringList recentFiles() const { return value("recentFiles").toStringList(); }
    void addRecentFile(const std::string& path);

Q_SIGNALS:
    /// A change could not be written. The file is as it was.
    void failed(const QString& why);

private:
    /// `change` is applied to what the file has by then, since another window may have written it.
    void update(const QString& name, const std::function<QVariant(const QVariant&)>& change);

    Disk& m_disk;
    QVariantMap m_values;
};

} // namespace kernlathe::ui
