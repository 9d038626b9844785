#include "core/base/Files.h"
#include "tests/support/Hosting.h"
#include "tests/ui/Driver.h"
#include "ui/editor/SourceEditor.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QSpinBox>
#include <Qsci/qscilexer.h>

#include <filesystem>

using namespace kernlathe;
using namespace kernlathe::test;

/// The settings and the unsaved work that the window of each release left behind open whole.
class SavedWorkTest : public QObject {
    Q_OBJECT

    const std::string m_release = KERNLATHE_SOURCE_DIR "/tests/release/0.1.0";
    const std::string m_second = KERNLATHE_SOURCE_DIR "/tests/release/0.2.0";

    /// The files name the project's folder like this. Its stand-in is as long, since a backup stores each length.
    const QByteArray m_recordedFolder = "/tmp/kernlathe-XXXXXX";
    const QTemporaryDir m_project{m_recordedFolder};

    std::string recorded(const std::string& release, const std::string& name) const
    {
        return QByteArray::fromStdString(readFile(release + "/window/" + name, {1 << 20}))
            .replace(m_recordedFolder, m_project.path().toUtf8())
            .toStdString();
    }

private Q_SLOTS:
    void initTestCase()
    {
        for (const std::string& release : {m_release, m_second})
            std::filesystem::copy(release + "/cases", m_project.path().toStdString(),
                                  std::filesystem::copy_options::recursive);
    }

    void everySettingHolds()
    {
        Driver ui;
        ui.window.reset();
        ui.folder.write("settings/kernlathe/Kernlathe.conf", recorded(m_release, "Kernlathe.conf"));
        ui.restart();
        QCOMPARE(ui.window->size(), QSize(1100, 700));
        QVERIFY(QApplication::palette().base().color().lightness() < 60);
        QVERIFY(!ui.find<QAction>("live")->isChecked());
        QCOMPARE(ui.find<QSpinBox>("tuningBudget")->value(), 77);
        WAIT_FOR(ui.find<QComboBox>("devices")->currentText().contains("Oclgrind"));

        auto* recent = ui.find<QAbstractItemView>("recent");
        recent->setCurrentIndex(recent->model()->index(0, 0));
        QTest::keyClick(recent, Qt::Key_Return);
        WAIT_FOR(ui.find<QDockWidget>("argumentsDock")->isVisible());
        QVERIFY(!ui.find<QDockWidget>("previewDock")->isVisible());
        QCOMPARE(ui.window->dockWidgetArea(ui.find<QDockWidget>("memoryDock")), Qt::LeftDockWidgetArea);
        QCOMPARE(ui.editor().SendScintilla(QsciScintilla::SCI_GETZOOM), 2);
    }

    void unsavedWorkIsRestoredRunAndSaved()
    {
        Driver ui;
        ui.window.reset();
        ui.folder.write("state/kernlathe/unsaved/killed.work", recorded(m_release, "unsaved.work"));
        ui.restart();
        ui.click("restore");
        const std::string source = "// Not saved.\n" + readSource(m_release + "/cases/scale.cl");
        QCOMPARE(ui.editor().contents(), source);
        ui.run();
        VERIFY_STATUS(ui.lastRun(), Ok);

        // That release did not record what the source had on the disk.
        VERIFY_HAS(Driver::settling([&] { ui.trigger("save"); }, "overwrite"), "'scale.cl' may have been changed");
        QCOMPARE(readSource(m_project.filePath("scale.cl").toStdString()), source);
        QCOMPARE(readSource(m_project.filePath("scale.klathe").toStdString()),
                 QString::fromStdString(readSource(m_release + "/cases/scale.klathe"))
                     .replace("value = 0", "value = 1")
                     .toStdString());
    }

    void theSecondReleasesHostsSettingsAndWorkHold()
    {
        writeHosts(readSource(m_second + "/hosts.toml"));
        Driver ui;
        ui.window.reset();
        ui.folder.write("settings/kernlathe/Kernlathe.conf", recorded(m_second, "Kernlathe.conf"));
        ui.folder.write("state/kernlathe/unsaved/killed.work", recorded(m_second, "unsaved.work"));
        ui.restart();
        WAIT_FOR(ui.find<QComboBox>("devices")->findText(" at here ", Qt::MatchContains) >= 0);
        ui.click("restore");
        QCOMPARE(ui.editor().wrapMode(), QsciScintilla::WrapNone);
        ui.run();
        VERIFY_STATUS(ui.lastRun(), Ok);
        ui.trigger("save");
        QCOMPARE(readSource(m_project.filePath("add.cl").toStdString()),
                 "// Not saved.\n" + readSource(m_second + "/cases/add.cl"));
        VERIFY_HAS(readSource(m_project.filePath("logic.klathe").toStdString()), "\namount = 5\n");
        ui.trigger("capture");
        QCOMPARE(ui.find<QLineEdit>("capture.command")->text(), "/bin/true one");
    }
};

static const Suite savedWorkSuite = Suite::of<SavedWorkTest>();
#include "SavedWorkTest.moc"
