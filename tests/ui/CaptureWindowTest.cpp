#include "ui/capture/CaptureWindow.h"

#include "tests/ui/Driver.h"
#include "ui/editor/SourceEditor.h"

#include <QAbstractItemModelTester>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTreeView>

using namespace kernlathe;
using namespace kernlathe::test;
using namespace kernlathe::ui;

class CaptureWindowTest : public QObject {
    Q_OBJECT

    static void prepare(const Driver& ui, const QString& job)
    {
        ui.trigger("capture");
        ui.find<QLineEdit>("capture.command")
            ->setText(QString("env OCL_ICD_VENDORS=libpocl.so.2 \"%1/application\" %2")
                          .arg(QCoreApplication::applicationDirPath(), job));
        ui.find<QLineEdit>("capture.folder")->setText(ui.path("out"));
    }

    static void perform(const Driver& ui, const QString& button)
    {
        ui.find<QPushButton>(button)->click();
        WAIT_FOR(!ui.find<CaptureWindow>()->isBusy());
        ui.settle();
    }

private Q_SLOTS:
    void aRangeIsCapturedEditedAndTakenBack()
    {
        const Driver ui;
        prepare(ui, "plain");
        auto* launches = ui.find<QTreeView>("capture.launches");
        const QAbstractItemModelTester tester(launches->model());
        perform(ui, "capture.start");
        QCOMPARE(ui.label("capture.status"), "Launches: 3. Projects: 2. Skipped: 0. ");
        QCOMPARE(launches->model()->index(2, 5).data().toString(), "0002-copy/copy.klathe");

        launches->selectionModel()->select({launches->model()->index(1, 0), launches->model()->index(2, 5)},
                                           QItemSelectionModel::ClearAndSelect);
        perform(ui, "capture.open");
        VERIFY_HAS(ui.window->session().document.path(), "out/0001-0002/launches.klathe");
        QVERIFY(QTest::qWaitForWindowActive(ui.window.get()));
        QCOMPARE(ui.runCount(), 0U);
        ui.choose("devices", "Portable");
        ui.run();
        VERIFY_STATUS(ui.lastRun(), Ok);

        ui.editor().setText(ui.editor().text().replace("* 2;", "* 3;"));
        ui.trigger("runWithEdits");
        WAIT_FOR(!ui.find<CaptureWindow>()->isBusy());
        QCOMPARE(ui.find<QPlainTextEdit>("capture.output")->toPlainText(), "sum 7776");
        VERIFY_HAS(ui.label("capture.status"), "3 of the 3 launches ran your edited source.");
    }

    void theLaunchThatCrashedIsSelected()
    {
        const Driver ui;
        prepare(ui, "crash");
        perform(ui, "capture.start");
        VERIFY_HAS(ui.label("capture.status"), "The program crashed");
        perform(ui, "capture.open");
        VERIFY_HAS(ui.window->session().document.path(), "0002-advance/advance.klathe");
    }

    void theFormsEditHostLogic()
    {
        const Driver ui;
        for (const QString name : {"host-logic.cl", "host-logic.klathe"})
            QVERIFY(QFile::copy(KERNLATHE_SOURCE_DIR "/tests/cases/" + name, ui.path(name.toStdString())));
        ui.open({ui.path("host-logic.klathe")});
        ui.choose("devices", "Portable");
        ui.run();
        VERIFY_STATUS(ui.lastRun(), Ok);
        QCOMPARE(ui.find<QLineEdit>("step.0.steps.0.steps.1.args.weight")->placeholderText(), "weight, by its name");
        ui.type("step.2.args.to.offset", "4");
        ui.type("step.0.steps.0.steps.0.set.state[0].steps[1]", "0");
        ui.type("programs.far.defines.EXTRA", "2000");
        ui.type("programs.far.name", "remote");
        ui.press(Qt::Key_Return);
        ui.run();
        VERIFY_STATUS(ui.lastRun(), Mismatch);
        ui.trigger("save");
        VERIFY_HAS(ui.cli("run host-logic.klathe --print marks").out, "element 4: 2012");
        ui.choose("step.2.kernel", "shift");
        ui.trigger("save");
        const std::string saved = ui.folder.read("host-logic.klathe");
        VERIFY_HAS(saved, "remote");
        VERIFY_HAS(saved, "to = { data = \"marks\", offset = 4 }");
        QVERIFY(saved.find("program = ") == npos);
    }
};

static const Suite captureWindowSuite = Suite::of<CaptureWindowTest>();
#include "CaptureWindowTest.moc"
