#include "ui/session/Settings.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Log.h"
#include "core/base/Refuse.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QFileInfo>
#include <QMainWindow>
#include <QSettings>
#include <QStatusBar>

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

} // namespace

void keepSetting(QWidget& from, const QString& key, const QVariant& value)
{
    try {
        QSettings settings;
        if (settings.value(key) == value)
            return;
        checkRoomFor(settings);
        settings.setValue(key, value);
        settings.sync();
        if (settings.status() != QSettings::NoError)
            refuse({}, "cannot write '{}'.", settings.fileName().toStdString());
    } catch (const Error& error) {
        const QString text = QMainWindow::tr("A setting is not remembered: %1").arg(toQt(error.what()));
        log().warn("{}", text.toStdString());
        for (QWidget* above = &from; above; above = above->parentWidget()) {
            if (auto* window = qobject_cast<QMainWindow*>(above))
                window->statusBar()->showMessage(text, 6000);
        }
    }
}

} // namespace kernlathe::ui
