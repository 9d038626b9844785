#include "tests/support/Support.h"
#include "ui/MainWindow.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/preview/DataView.h"
#include "ui/preview/ElementTable.h"
#include "ui/preview/ImageView.h"
#include "ui/results/ProblemsPane.h"
#include "ui/results/TextPanes.h"
#include "ui/results/TimingPane.h"

#include <QAbstractItemModelTester>
#include <QtWidgets>

using namespace kernlathe;
using namespace kernlathe::test;
using namespace kernlathe::ui;

#define WAIT_FOR(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, 60'000)

/// Drives the real window, with keys and clicks, against PoCL.
class WindowTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Folder> m_folder;
    std::unique_ptr<MainWindow> m_window;
    const std::string m_source =
        "typedef struct { float gain; uchar4 add; } Look;\r\n"
        "kernel void k(global const uchar4* src, global uchar4* dst, Look look, int blue)\r\n{ // caf\xE9\r\n"
        "    uchar4 p = src[get_global_id(0)];\r\n"
        "    dst[get_global_id(0)] = (uchar4)(p.x * look.gain, p.y, blue, 255) + look.add;\r\n}\r\n";

    template <typename T>
    T* find(const QString& name = {}) const
    {
        return m_window->findChild<T*>(name);
    }
    QString path(const std::string& name) const { return QString::fromStdString(m_folder->path(name)); }
    SourceEditor& editor() const { return *find<EditorTabs>()->current(); }
    std::string problems() const { return describe(find<ProblemsPane>()->diagnostics()); }
    QString lastRun(int column) const { return find<TimingPane>()->topLevelItem(0)->text(column); }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        m_window->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(m_window.get()));
        QTest::keyClick(m_window.get(), key, modifiers);
    }

    void type(const QString& field, const QString& text) const
    {
        WAIT_FOR(find<QLineEdit>(field));
        find<QLineEdit>(field)->selectAll();
        QTest::keyClicks(find<QLineEdit>(field), text);
    }

    void run() const
    {
        press(Qt::Key_F5);
        QVERIFY(find<QAction>("stop")->isEnabled());
        WAIT_FOR(!find<QAction>("stop")->isEnabled());
    }

    /// The colour that is drawn for that pixel.
    QRgb shown(const QString& view, QPoint pixel) const
    {
        ImageView& image = find<DataView>(view)->imageView();
        return image.grab().toImage().pixel((image.positionOf(pixel) * image.devicePixelRatioF()).toPoint());
    }

    /// Does something that opens a dialog, and answers it.
    template <typename Dialog>
    void answering(const std::function<void()>& ask, const std::function<void(Dialog&)>& answer) const
    {
        bool wasAsked = false;
        QTimer watch;
        connect(&watch, &QTimer::timeout, [&] {
            if (auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget());
                dialog && !std::exchange(wasAsked, true))
                answer(*dialog);
        });
        watch.start(10);
        ask();
        QVERIFY(wasAsked);
    }

    void choosingFile(const std::function<void()>& ask, const QString& file) const
    {
        answering<QFileDialog>(ask, [&](QFileDialog& dialog) {
            dialog.findChild<QLineEdit*>("fileNameEdit")->setText(file);
            static_cast<QDialog&>(dialog).accept();
        });
    }

    void openAndFillIn() const
    {
        m_window->openFiles({path("photo.png"), path("k.cl")});
        type("step.0.args.look.gain", "0.5");
        type("step.0.args.blue", "70 + 7");
    }

private Q_SLOTS:
    void init()
    {
        m_folder = std::make_unique<Folder>();
        m_folder->write("k.cl", m_source);
        QImage photo(8, 6, QImage::Format_RGB888);
        photo.fill(qRgb(10, 20, 30));
        photo.setPixel(5, 2, qRgb(200, 100, 0));
        QVERIFY(photo.save(path("photo.png")));
        m_window = std::make_unique<MainWindow>();
        m_window->show();
    }

    void cleanup()
    {
        m_window.reset();
        QCOMPARE(childrenOf(QCoreApplication::applicationPid()).size(), 0U);
    }

    void theExampleRunsWithF5()
    {
        m_window->openFiles({KERNLATHE_SOURCE_DIR "/kernels/sepia/sepia.klathe"});
        run();
        QCOMPARE(problems(), "");
        const QColor sky = shown("input", {20, 20});
        const QColor toned = shown("output", {20, 20});
        QVERIFY(sky.blue() > sky.red() && toned.red() > toned.green() && toned.green() > toned.blue());
        QVERIFY(!m_window->isWindowModified());
    }

    void aKernelAndAPictureGoFromOpeningToSaving()
    {
        choosingFile([&] { press(Qt::Key_O, Qt::ControlModifier); }, path("k.cl"));
        choosingFile([&] { press(Qt::Key_O, Qt::ControlModifier); }, path("photo.png"));
        run();
        VERIFY_HAS(problems(), "needs an argument for 'blue'");
        QCOMPARE(find<TimingPane>()->topLevelItemCount(), 0);
        type("step.0.args.look.gain", "0.5");
        type("step.0.args.blue", "77");
        type("step.0.args.look.add", "1, 2, 3, 0");
        run();
        QCOMPARE(problems(), "");
        QCOMPARE(shown("input", {5, 2}), qRgb(200, 100, 0));
        QCOMPARE(shown("output", {5, 2}), qRgb(101, 102, 80));
        QCOMPARE(shown("output", {0, 5}), qRgb(6, 22, 80));
        VERIFY_HAS(find<QLabel>("status")->text().toStdString(), "kernel ");
        WAIT_FOR(find<LogPane>()->toPlainText().contains("Run on "));

        choosingFile([&] { press(Qt::Key_E, Qt::ControlModifier); }, path("result"));
        WAIT_FOR(find<QLabel>("status")->text().startsWith("Saved"));
        QCOMPARE(QImage(path("result.png")).pixel(5, 2), qRgb(101, 102, 80));
        choosingFile([&] { press(Qt::Key_S, Qt::ControlModifier); }, path("mine.klathe"));
        QVERIFY(!m_window->isWindowModified());
        VERIFY_HAS(m_folder->read("mine.klathe"), "file = \"photo.png\"");
        QCOMPARE(finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                      {"run", "mine.klathe", "--out", "dst=again.png"}, *m_folder))
                     .code,
                 0);
        QCOMPARE(QImage(path("again.png")), QImage(path("result.png")));
    }

    void aChangedScalarBuildsPinsAndUploadsNothing()
    {
        openAndFillIn();
        type("data.src.pin", "192");
        run();
        VERIFY_HAS(problems(), "pin counts elements: write 48");
        type("data.src.pin", "64 bytes");
        type("data.dst.pin", "48");
        run();
        QCOMPARE((QStringList{lastRun(6), lastRun(7), lastRun(8)}), (QStringList{"192", "192", "256"}));
        type("step.0.args.blue", "9");
        run();
        QCOMPARE((QStringList{lastRun(1), lastRun(6), lastRun(7), lastRun(8)}), (QStringList{"0", "0", "192", "0"}));
        QCOMPARE(shown("output", {5, 2}), qRgb(100, 100, 9));
    }

    void theChosenDeviceRunsIt()
    {
        openAndFillIn();
        auto* devices = find<QComboBox>("devices");
        QTest::keyClick(devices, Qt::Key_End);
        run();
        QCOMPARE(lastRun(10), "Oclgrind Simulator");
        QCOMPARE(shown("output", {5, 2}), qRgb(100, 100, 77));
    }

    void anErrorLeadsToItsOwnLine()
    {
        m_folder->write("common.h", "\n\nint f() { return oops; }\n");
        openAndFillIn();
        run();
        editor().setCursorPosition(0, 0);
        QTest::keyClicks(&editor(), "#include \"common.h\"");
        QTest::keyClick(&editor(), Qt::Key_Return);
        run();
        VERIFY_HAS(find<DataView>("output")->findChild<QLabel*>("caption")->text().toStdString(), "stale");
        const auto cursor = [&] {
            int line = 0;
            int index = 0;
            editor().getCursorPosition(&line, &index);
            return QString("%1:%2:%3").arg(QFileInfo(editor().path().c_str()).fileName()).arg(line + 1).arg(index + 1);
        };
        auto* list = find<ProblemsPane>();
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->topLevelItem(0)).center());
        QCOMPARE(cursor(), "common.h:3:18");

        find<EditorTabs>()->setCurrentIndex(0);
        press(Qt::Key_5, Qt::AltModifier);
        auto* log = find<BuildLogPane>();
        QTest::mouseClick(log->viewport(), Qt::LeftButton, {},
                          log->cursorRect(log->document()->find("common.h:3")).center());
        QCOMPARE(cursor(), "common.h:3:18");

        editor().setSelection(2, 17, 2, 21);
        QTest::keyClicks(&editor(), "1");
        run();
        QCOMPARE(problems(), "");
        QCOMPARE(m_folder->read("k.cl"), m_source);
        choosingFile([&] { press(Qt::Key_S, Qt::ControlModifier); }, path("p.klathe"));
        QCOMPARE(m_folder->read("k.cl"), "#include \"common.h\"\r\n" + m_source);
    }

    void theFormFollowsTheSignatureAndKeepsItsValues()
    {
        openAndFillIn();
        editor().setText("typedef struct { float extra, gain; } Look;\n"
                         "kernel void k(global const float4* in, global float4* out, Look look) { size_t i = "
                         "get_global_id(0); out[i] = in[i] * look.gain + look.extra; out[i].w = 1; }");
        type("step.0.args.look.extra", "0.2");
        run();
        QCOMPARE(problems(), "");
        QCOMPARE(shown("output", {5, 2}), qRgb(151, 101, 51));
        editor().setText(QString::fromLatin1(m_source.c_str()));
        run();
        QCOMPARE(find<QLineEdit>("step.0.args.blue")->text(), "70 + 7");
        QCOMPARE(shown("output", {5, 2}), qRgb(100, 100, 77));
    }

    void aHangOrACrashLosesNothing()
    {
        openAndFillIn();
        editor().insertAt(
            "while (blue == 1 && ((volatile global uchar*)dst)[3] != 7) {} if (blue == 2) dst[1L << 45] = 0;", 3, 0);
        type("step.0.args.blue", "1");
        press(Qt::Key_F5);
        WAIT_FOR(find<QLabel>("status")->text().contains("running kernel"));
        press(Qt::Key_F5, Qt::ShiftModifier);
        WAIT_FOR(find<QLabel>("status")->text() == "Stopped.");
        type("step.0.args.blue", "2");
        run();
        VERIFY_HAS(problems(), "the driver crashed while running kernel 'k'");
        type("step.0.args.blue", "3");
        run();
        QCOMPARE(shown("output", {5, 2}), qRgb(100, 100, 3));
        answering<QMessageBox>([&] { m_window->close(); },
                               [](QMessageBox& box) { box.button(QMessageBox::Cancel)->click(); });
        QVERIFY(m_window->isVisible() && editor().text().contains("while"));
    }

    void aProjectKeepsItsTextAndShowsTables()
    {
        const std::string text =
            "format = 1 # Mine.\n[program]\nsources = ['t.cl']\n[data.a]\ntype = 'int2'\ncount = 3\n"
            "[[step]]\nkernel = 'k'\nglobal = [3]\nargs = { a = 'a', n = 0x10 } # Sixteen.\n";
        m_folder->write("t.cl", "kernel void k(global int2* a, int n) { a[get_global_id(0)].y = n; printf(\"<i>\"); }");
        m_window->openFiles({m_folder->write("p.klathe", text).c_str()});
        auto* table = find<DataView>("output")->findChild<ElementTable*>();
        const QAbstractItemModelTester tester(table);
        type("step.0.args.n", "5");
        run();
        QCOMPARE(table->data(table->index(2, 1), Qt::DisplayRole), "5");
        QCOMPARE(find<TextPane>("printed")->toPlainText(), "<i><i><i>");
        press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(m_folder->read("p.klathe"), QString(text.c_str()).replace("0x10", "5").toStdString());

        m_folder->write("p.klathe", text + "# Added elsewhere.");
        type("step.0.args.n", "6");
        answering<QMessageBox>([&] { press(Qt::Key_S, Qt::ControlModifier); }, [](QMessageBox& box) { box.accept(); });
        QCOMPARE(m_folder->read("p.klathe"), text + "# Added elsewhere.");
        m_window->openFiles({path("photo.png")});
        WAIT_FOR(problems().find("photo.png' is not used") != std::string::npos);
    }

    void aFileThatCannotBeOpenedChangesNothing()
    {
        openAndFillIn();
        run();
        for (const std::string& file : {m_folder->path("absent.cl"), m_folder->write("bad.klathe", "format = ["),
                                        m_folder->write("bad.png", "text")}) {
            QString message;
            answering<QMessageBox>([&] { m_window->openFiles({file.c_str()}); },
                                   [&](QMessageBox& box) {
                                       message = box.text();
                                       box.accept();
                                   });
            VERIFY_HAS(message.toStdString(), file);
        }
        m_window->openFiles({m_folder->write("cut.png", m_folder->read("photo.png").substr(0, 60)).c_str()});
        WAIT_FOR(problems().find("cut.png': the image") != std::string::npos);
        m_window->openFiles({path("photo.png")});
        run();
        QCOMPARE(shown("output", {5, 2}), qRgb(100, 100, 77));
    }
};

static const Suite windowSuite = Suite::of<WindowTest>();
#include "WindowTest.moc"
