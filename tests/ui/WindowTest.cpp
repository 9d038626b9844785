#include "core/base/Files.h"
#include "tests/ui/Driver.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/panes/buildlog/BuildLogPane.h"
#include "ui/panes/preview/ElementTable.h"
#include "ui/panes/problems/ProblemsPane.h"
#include "ui/session/Backup.h"
#include "ui/start/Manual.h"
#include "ui/widgets/TextPane.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QListWidget>
#include <QSlider>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextDocument>
#include <QToolButton>

using namespace kernlathe;
using namespace kernlathe::test;
using namespace kernlathe::ui;

/// What a new user does, from start to end, against PoCL.
class WindowTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_ui;

    const std::string m_source =
        "typedef struct { float gain; uchar4 add; } Look;\r\n"
        "kernel void k(global const uchar4* src, global uchar4* dst, Look look, int blue)\r\n{ // caf\xE9\r\n"
        "    uchar4 p = src[get_global_id(0)];\r\n"
        "    dst[get_global_id(0)] = (uchar4)(p.x * look.gain, p.y, blue, 255) + look.add;\r\n}\r\n";

    void openAndFillIn() const
    {
        m_ui->drop({m_ui->path("photo.png"), m_ui->path("k.cl")});
        m_ui->type("step.0.args.look.gain", "0.5");
        m_ui->type("step.0.args.blue", "70 + 7");
    }

    QString caret() const
    {
        int line = 0;
        int index = 0;
        m_ui->editor().getCursorPosition(&line, &index);
        return QString("%1:%2:%3")
            .arg(QFileInfo(m_ui->editor().path().c_str()).fileName())
            .arg(line + 1)
            .arg(index + 1);
    }

    QStringList rowsOfArguments() const
    {
        QStringList rows;
        for (QTreeWidgetItemIterator row(m_ui->find<ArgumentsPane>()); *row; ++row)
            rows << QStringList{(*row)->text(0), (*row)->text(1), (*row)->text(2)}.join(' ').trimmed();
        return rows;
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<Driver>();
        m_ui->folder.write("k.cl", m_source);
        QImage photo(8, 6, QImage::Format_RGB888);
        photo.fill(qRgb(10, 20, 30));
        photo.setPixel(5, 2, qRgb(200, 100, 0));
        QVERIFY(photo.save(m_ui->path("photo.png")));
    }

    void cleanup()
    {
        m_ui.reset();
        QCOMPARE(childrenOf(QCoreApplication::applicationPid()).size(), 0U);
    }

    void anExampleFromTheGalleryFollowsItsSlider()
    {
        auto* gallery = m_ui->find<QListWidget>("gallery");
        const QListWidgetItem* sepia = gallery->findItems("Sepia", Qt::MatchStartsWith).at(0);
        QVERIFY(!sepia->icon().pixmap(100).isNull());
        QTest::mouseClick(gallery->viewport(), Qt::LeftButton, {}, gallery->visualItemRect(sepia).center());
        WAIT_FOR(m_ui->runCount() == 1);
        m_ui->choose("previewData", "src (input)");
        const QColor sky = m_ui->shown({20, 20});
        QVERIFY(sky.blue() > sky.red() + 30);

        auto* slider = m_ui->find<QSlider>("params.strength.slider");
        m_ui->choose("previewData", "dst (result)");
        QCOMPARE(m_ui->problems(), "");
        const QColor toned = m_ui->shown({20, 20});
        QVERIFY(toned.red() > toned.green() && toned.green() > toned.blue());

        const QPoint handle(slider->width() - 6, slider->height() / 2);
        QTest::mousePress(slider, Qt::LeftButton, {}, handle);
        for (int x = handle.x(); x > -20; x -= 3)
            QTest::mouseMove(slider, {x, handle.y()});
        QTest::mouseRelease(slider, Qt::LeftButton);
        QCOMPARE(m_ui->find<QLineEdit>("params.strength")->text(), "0.0");
        WAIT_FOR(std::abs(QColor(m_ui->shown({20, 20})).blue() - sky.blue()) < 3);
        QVERIFY(!m_ui->lastRun().rebuilt);
    }

    void aDroppedKernelIsMistypedFixedAndSaved()
    {
        m_ui->drop({m_ui->path("k.cl")});
        m_ui->drop({m_ui->path("photo.png")});
        m_ui->run();
        VERIFY_HAS(m_ui->problems(), "needs an argument for 'blue'");
        QCOMPARE(m_ui->runCount(), 0U);
        m_ui->type("step.0.args.look.gain", "0.5");
        m_ui->type("step.0.args.blue", "77");
        m_ui->type("step.0.args.look.add.2", "3");
        m_ui->run();
        QCOMPARE(m_ui->shown({5, 2}), qRgb(100, 100, 80));

        SourceEditor& editor = m_ui->editor();
        editor.setCursorPosition(4, 62);
        QTest::keyClicks(&editor, "e");
        editor.cancelList();
        editor.setCursorPosition(0, 0);
        WAIT_FOR(!editor.diagnosticsOn(4).empty());
        QCOMPARE(
            editor.SendScintilla(SourceEditor::SCI_INDICATORVALUEAT, 8UL, long{editor.positionFromLineIndex(4, 60)}),
            1);
        WAIT_FOR(m_ui->label("caption").starts_with("Stale"));
        QCOMPARE(m_ui->shown({5, 2}), qRgb(100, 100, 80));
        m_ui->press(Qt::Key_F6);
        QCOMPARE(caret(), "k.cl:5:60");
        m_ui->press(Qt::Key_Return, Qt::AltModifier);
        QCOMPARE(editor.contents(), m_source);
        WAIT_FOR(m_ui->problems().empty() && !m_ui->label("caption").starts_with("Stale"));

        Driver::choosingFile([&] { m_ui->press(Qt::Key_E, Qt::ControlModifier); }, m_ui->path("result"));
        WAIT_FOR(QFile::exists(m_ui->path("result.png")));
        QCOMPARE(QImage(m_ui->path("result.png")).pixel(5, 2), qRgb(100, 100, 80));
        Driver::choosingFile([&] { m_ui->press(Qt::Key_S, Qt::ControlModifier); }, m_ui->path("mine.klathe"));
        QVERIFY(!m_ui->window->isWindowModified());
        QCOMPARE(m_ui->cli("run mine.klathe --out dst=again.png").code, 0);
        QCOMPARE(QImage(m_ui->path("again.png")), QImage(m_ui->path("result.png")));
    }

    void aStructGainsAFieldWithItsPaddingAndAnEditIsUndone()
    {
        openAndFillIn();
        QVERIFY(!rowsOfArguments().join('\n').contains("padding"));
        m_ui->editor().insertAt(" float3 lift;", 0, 28);
        m_ui->editor().insertAt(" + look.lift.y", 4, 57);
        m_ui->type("step.0.args.look.lift.1", "11");
        VERIFY_HAS(rowsOfArguments().join('|').toStdString(), "gain float, byte 0|padding byte 4 12 bytes|lift float3, "
                                                              "byte 16|add uchar4, byte 32|padding byte 36 12 bytes");
        QCOMPARE(m_ui->find<QLineEdit>("step.0.args.look.gain")->text(), "0.5");
        m_ui->run();
        QCOMPARE(m_ui->shown({5, 2}), qRgb(100, 111, 77));

        m_ui->type("step.0.args.look.add.0", "300");
        VERIFY_HAS(m_ui->find<QLineEdit>("step.0.args.look.add.0")->toolTip().toStdString(),
                   "300 does not fit a uchar");
        m_ui->press(Qt::Key_Z, Qt::ControlModifier);
        m_ui->type("step.0.args.look.gain", "0.25");
        WAIT_FOR(m_ui->shown({5, 2}) == qRgb(50, 111, 77));
        m_ui->press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(m_ui->find<QLineEdit>("step.0.args.look.gain")->text(), "0.5");
        WAIT_FOR(m_ui->shown({5, 2}) == qRgb(100, 111, 77));
        m_ui->press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        WAIT_FOR(m_ui->shown({5, 2}) == qRgb(50, 111, 77));
    }

    void aPinInBytesIsCorrectedAndAChangedScalarThenMovesNothing()
    {
        openAndFillIn();
        m_ui->trigger("live");
        m_ui->press(Qt::Key_3, Qt::AltModifier);
        m_ui->type("data.src.pin", "64");
        WAIT_FOR(m_ui->find<QToolButton>("data.src.pin.fix")->isVisible());
        VERIFY_HAS(m_ui->problems(), "pin counts elements: write 16");
        m_ui->click("data.src.pin.fix");
        QCOMPARE(m_ui->find<QLineEdit>("data.src.pin")->text(), "16");
        WAIT_FOR(m_ui->find<QLineEdit>("data.src.pin.bytes")->placeholderText() == "64");
        m_ui->type("data.dst.pin.bytes", "192");
        m_ui->run();
        const auto traffic = [&] {
            return QList<uint64_t>{m_ui->lastRun().bytesUploaded, m_ui->lastRun().bytesDownloaded,
                                   m_ui->lastRun().bytesPinned};
        };
        QCOMPARE(traffic(), (QList<uint64_t>{192, 192, 256}));
        m_ui->type("step.0.args.blue", "9");
        VERIFY_HAS(m_ui->label("caption"), "Stale");
        m_ui->run();
        QCOMPARE(traffic(), (QList<uint64_t>{0, 192, 0}));
        QCOMPARE(m_ui->shown({5, 2}), qRgb(100, 100, 9));
    }

    void aPipelineIsBuiltFromNothingAndItsOneNanIsFound()
    {
        Driver::choosingFile([&] { m_ui->click("start.empty"); }, m_ui->path("pipe.klathe"));
        m_ui->editor().setText("kernel void ratio(global const float* src, global float* dst) { int i = "
                               "get_global_id(0); dst[i] = src[i] / src[i]; }\n"
                               "kernel void mask(global const float* src, global uchar* dst) { int i = "
                               "get_global_id(0); dst[i] = isnan(src[i]); }");
        m_ui->trigger("addData");
        m_ui->type("data.data.name", "ramp");
        m_ui->type("data.ramp.size", "640x480");
        m_ui->choose("data.ramp.contents", "formula");
        m_ui->type("data.ramp.formula", "abs(x - 517) + abs(y - 33)");
        // Until the source has been read, there is no kernel for a step.
        WAIT_FOR(m_ui->find<QComboBox>("step.0.kernel") || (m_ui->trigger("step.add.kernel"), false));
        m_ui->press(Qt::Key_T, Qt::ControlModifier);
        QCOMPARE(m_ui->find<QComboBox>("step.1.args.src")->currentText(), "dst");
        m_ui->type("data.dst.name", "between");
        m_ui->choose("expect.dst2.contents", "formula");
        m_ui->type("expect.dst2.formula", "x == 517 && y == 33");
        m_ui->run();
        QCOMPARE(m_ui->problems(), "");
        VERIFY_HAS(m_ui->label("status"), "As expected: dst2. Ran in");
        QCOMPARE(m_ui->find<QComboBox>("previewData")->currentText(), "dst2 (result)");

        auto* model = m_ui->find<ElementModel>();
        const QAbstractItemModelTester tester(model);
        m_ui->choose("previewData", "between");
        WAIT_FOR(m_ui->label("caption").ends_with("1 NaN"));
        QCOMPARE(m_ui->shown({300, 300}), qRgb(255, 255, 255));
        m_ui->click("previewNaN");
        WAIT_FOR(m_ui->label("caption").starts_with("x=517, y=33: "));
        m_ui->press(Qt::Key_F7);
        const QModelIndex cell =
            m_ui->find<ElementTable>()->findChild<QTableView*>()->selectionModel()->selectedRows().at(0);
        QVERIFY(cell.data().toString().endsWith("nan"));
        QCOMPARE(model->headerData(cell.row(), Qt::Vertical, Qt::DisplayRole), "x=517, y=33");

        m_ui->trigger("step.1.up");
        WAIT_FOR(m_ui->problems().find("'dst2' differs in 1 of") != std::string::npos);
        m_ui->trigger("undo");
        m_ui->press(Qt::Key_S, Qt::ControlModifier);
        const Finished finished = m_ui->cli("run pipe.klathe");
        QVERIFY2(finished.code == 0, finished.errors.c_str());
    }

    void aHangOrACrashLosesNothing()
    {
        openAndFillIn();
        m_ui->editor().insertAt(
            "while (blue == 1 && ((volatile global uchar*)dst)[3] != 7) {} if (blue == 2) dst[1L << 45] = 0;", 3, 0);
        m_ui->type("step.0.args.blue", "1");
        m_ui->press(Qt::Key_F5);
        WAIT_FOR(m_ui->label("status").find("running kernel") != std::string::npos);
        // The source is still read meanwhile.
        m_ui->trigger("live");
        m_ui->editor().insertAt("oops ", 0, 0);
        WAIT_FOR(m_ui->problems().find("oops") != std::string::npos);
        m_ui->editor().undo();
        m_ui->press(Qt::Key_F5, Qt::ShiftModifier);
        WAIT_FOR(m_ui->label("status") == "Stopped.");

        m_ui->type("step.0.args.blue", "2");
        m_ui->run();
        VERIFY_HAS(m_ui->problems(), "the driver crashed while running kernel 'k'");
        m_ui->type("step.0.args.blue", "3");
        m_ui->run();
        QCOMPARE(m_ui->shown({5, 2}), qRgb(100, 100, 3));
        Driver::replying([&] { m_ui->window->close(); }, QMessageBox::Cancel);
        QVERIFY(m_ui->window->isVisible() && m_ui->editor().text().contains("while"));
    }

    void unsavedWorkComesBackAfterAKill()
    {
        openAndFillIn();
        m_ui->editor().insertAt("// Mine.\r\n", 0, 0);
        // The file as a killed process leaves it: with no living owner of its lock.
        const QDir unsaved(m_ui->path("state/kernlathe/unsaved"));
        const auto backup = [&] {
            return "state/kernlathe/unsaved/" + unsaved.entryList({"*.work"}).value(0).toStdString();
        };
        WAIT_FOR(!unsaved.entryList({"*.work"}).isEmpty() &&
                 m_ui->folder.read(backup()).find("// Mine.") != std::string::npos);
        const std::string kept = m_ui->folder.read(backup());
        QVERIFY(Backup::abandoned().empty());
        m_ui->folder.write("state/kernlathe/unsaved/killed.work", kept);

        m_ui->restart();
        VERIFY_HAS(m_ui->label("recovery"), "with unsaved work");
        m_ui->click("restore");
        QCOMPARE(m_ui->editor().contents(), "// Mine.\r\n" + m_source);
        QCOMPARE(m_ui->folder.read("k.cl"), m_source);
        QVERIFY(m_ui->window->isWindowModified() && m_ui->label("recovery").empty());
        m_ui->run();
        QCOMPARE(m_ui->shown({5, 2}), qRgb(100, 100, 77));
    }

    void aFaultyDriverShowsItsWorkaroundItsDiffAndWithoutItTheFault()
    {
        for (const std::string name : {"structs.cl", "structs.klathe"})
            m_ui->folder.write(name, readFile(KERNLATHE_SOURCE_DIR "/tests/cases/" + name, {1 << 20}));
        m_ui->open({m_ui->path("structs.klathe")});
        m_ui->run();
        const auto* dock = m_ui->find<QDockWidget>("workaroundsDock");
        QCOMPARE(dock->windowTitle(), "Workarounds");
        m_ui->choose("devices", "rusticl");
        WAIT_FOR(dock->windowTitle() == "Workarounds (2)");
        const QTreeWidgetItem* first = dock->findChild<QTreeWidget*>()->topLevelItem(0);
        QCOMPARE(first->text(0) + " " + first->text(2), "struct-by-buffer active");
        WAIT_FOR(m_ui->find<TextPane>("diff")->toPlainText().contains("- kernel void unpack(struct Four four"));
        VERIFY_HAS(m_ui->find<TextPane>("diff")->toPlainText().toStdString(),
                   "+ { struct Four four = *kernlathe_struct0;");

        m_ui->choose("workarounds.struct-by-buffer", "off");
        WAIT_FOR(m_ui->problems().find("the driver crashed") != std::string::npos);
        QCOMPARE(first->text(2), "needed, but off");
        m_ui->choose("workarounds.struct-by-buffer", "auto");
        WAIT_FOR(m_ui->problems().empty());
        // Nothing was inferred into the file either.
        m_ui->press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(m_ui->folder.read("structs.klathe"),
                 readFile(KERNLATHE_SOURCE_DIR "/tests/cases/structs.klathe", {1 << 20}));
    }

    void anErrorInTheBuildLogLeadsToItsOwnLine()
    {
        m_ui->folder.write("common.h", "\n\nint f() { return oops; }\n");
        openAndFillIn();
        m_ui->editor().insertAt("#include \"common.h\"\r\n", 0, 0);
        m_ui->run();
        m_ui->press(Qt::Key_6, Qt::AltModifier);
        auto* log = m_ui->find<BuildLogPane>();
        QTest::mouseClick(log->viewport(), Qt::LeftButton, {},
                          log->cursorRect(log->document()->find("common.h:3")).center());
        m_ui->settle();
        QCOMPARE(caret(), "common.h:3:18");
    }

    void aFileThatCannotBeOpenedChangesNothing()
    {
        openAndFillIn();
        m_ui->run();
        for (const std::string& file : {m_ui->folder.path("absent.cl"), m_ui->folder.write("bad.klathe", "format = ["),
                                        m_ui->folder.write("odd.klathe", "format = 1\nprogram.defines = 5"),
                                        m_ui->folder.write("bad.png", "text")})
            VERIFY_HAS(Driver::replying([&] { m_ui->open({file.c_str()}); }, QMessageBox::Ok), file);
        m_ui->open({m_ui->folder.write("cut.png", m_ui->folder.read("photo.png").substr(0, 60)).c_str()});
        WAIT_FOR(m_ui->problems().find("cut.png': the image") != std::string::npos);
        m_ui->open({m_ui->path("photo.png")});
        m_ui->run();
        QCOMPARE(m_ui->shown({5, 2}), qRgb(100, 100, 77));
    }

    void aReadOnlyProjectRunsAndIsSavedAsACopy()
    {
        const std::string source = "#include \"../common/n.h\"\nkernel void k(global int* a) { *a += N; }\n";
        for (const std::string& file :
             {m_ui->folder.write("shipped/add/add.cl", source),
              m_ui->folder.write("shipped/common/n.h", "#define N 4\n"),
              m_ui->folder.write("shipped/samples/a.csv", "30\n"),
              m_ui->folder.write("shipped/add/add.klathe", "format = 1\nprogram.sources = ['add.cl']\n[data.a]\n"
                                                           "file = '../samples/a.csv'\n[[step]]\nkernel = 'k'\n"
                                                           "global = 1\nargs.a = 'a'\n")})
            QVERIFY(QFile::setPermissions(file.c_str(), QFile::ReadOwner));
        m_ui->drop({m_ui->path("shipped/add/add.klathe")});
        m_ui->run();
        VERIFY_STATUS(m_ui->lastRun(), Ok);

        m_ui->editor().insertAt("#define N 5\n// ", 0, 0);
        m_ui->editor().insertAt("#include \"../common/n.h\"\n#undef N\n", 0, 0);
        Driver::choosingFile([&] { m_ui->trigger("save"); }, m_ui->path("mine"));
        QCOMPARE(m_ui->folder.read("shipped/add/add.cl"), source);
        QCOMPARE(m_ui->editor().path(), m_ui->folder.path("mine/add/add.cl"));
        QVERIFY(!m_ui->window->isWindowModified());
        QVERIFY(QDir(m_ui->path("shipped")).removeRecursively());
        QCOMPARE(m_ui->cli("run mine/add/add.klathe --out a=a.csv").code, 0);
        QVERIFY(m_ui->folder.read("a.csv").ends_with("35\n"));

        m_ui->editor().append("// More.");
        m_ui->trigger("save");
        QVERIFY(m_ui->folder.read("mine/add/add.cl").ends_with("// More."));
    }

    void theManualStartsWithTheTutorialAndFollowsLinks()
    {
        m_ui->trigger("manual");
        auto* text = m_ui->find<Manual>()->findChild<QTextBrowser*>();
        QVERIFY(text->toPlainText().startsWith("Tutorial"));
        Q_EMIT text->anchorClicked(QUrl("command-line.md#exit-codes"));
        const auto* pages = m_ui->find<Manual>()->findChild<QListWidget*>();
        QCOMPARE(pages->count(), QDir(KERNLATHE_SOURCE_DIR "/docs").entryList({"*.md"}).size());
        QCOMPARE(pages->currentItem()->text(), "kernlathe-cli");
        QCOMPARE(text->cursorForPosition({20, 12}).block().text(), "Exit codes");
    }
};

static const Suite windowSuite = Suite::of<WindowTest>();
#include "WindowTest.moc"
