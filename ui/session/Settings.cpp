#include "ui/session/Settings.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Log.h"
#include "core/base/Refuse.h"
#include "ui/widgets/Text.h"

#include <QFileInfo>
#include <QSettings>

namespace kernlathe::ui {
namespace {

/// QSettings gives no reasons, and on a full disk Qt 6.4 can put an empty file in place of the old one.
void checkRoomFor(const QSettings& settings)
{
    constexpr size_t largestSetting = size_t{16} * 1024;
    const std::string path = pathFromQt(settings.fileName());
    FileWriter discarded(Durability::Cache);
    discarded.makeFolder(folderOf(path));
    StagedFile& trial = discarded.add(path);
    trial.write(std::string(static_cast<size_t>(QFileInfo(settings.fileName()).size()) + largestSetting, ' '));
    trial.seek(0); // Empties the buffer.
}

QVariantMap readSettings()
{
    const QSettings settings;
    QVariantMap values;
    for (const QString& name : settings.allKeys())
        values[name] = settings.value(name);
    return values;
}

void writeSetting(const QString& name, const std::function<QVariant(const QVariant&)>& change)
{
    QSettings settings;
    const QVariant value = change(settings.value(name));
    if (settings.value(name) == value)
        return;
    checkRoomFor(settings);
    settings.setValue(name, value);
    settings.sync();
    if (settings.status() != QSettings::NoError)
        refuse({}, "cannot write '{}'.", settings.fileName().toStdString());
}

} // namespace

// The window's size is among the settings, so it cannot be shown until they have been read.
Settings::Settings(Disk& disk) : m_disk(disk), m_values(std::async(std::launch::async, readSettings).get()) {}

void Settings::set(const QString& name, const QVariant& value)
{
    update(name, [value](const QVariant&) { return value; });
}

void Settings::addRecentFile(const std::string& path)
{
    if (!isUtf8(path))
        return;
    update("recentFiles", [newest = toQt(path)](const QVariant& before) {
        constexpr qsizetype kept = 10;
        QStringList paths = before.toStringList();
        paths.removeAll(newest);
        paths.prepend(newest);
        return paths.mid(0, kept);
    });
}

void Settings::update(const QString& name, const std::function<QVariant(const QVariant&)>& change)
{
    m_values[name] = change(value(name));
    m_disk.post([this, name, change](const std::stop_token&) -> std::function<void()> {
        try {
            writeSetting(name, change);
            return {};
        } catch (const Error& error) {
            const QString why = tr("A setting is not remembered: %1").arg(toQt(error.what()));
            log().warn("{}", why.toStdString());
            return [this, why] { Q_EMIT failed(why); };
        }
    });
}

} // namespace kernlathe::ui
