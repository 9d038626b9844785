#include "core/base/Files.h"
#include "tests/ui/Driver.h"
#include "ui/editor/SourceEditor.h"
#include "ui/forms/FormField.h"
#include "ui/panes/preview/DataStrip.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PlotView.h"

#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QInputDialog>
#include <QLabel>
#include <QSpinBox>
#include <QSvgRenderer>
#include <QTableView>
#include <QTreeWidget>

using namespace kernlathe;
using namespace kernlathe::test;
using namespace kernlathe::ui;

/// Plots, playback, the strip of data, the editor's help and the first minute.
class LiveTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_ui;

    const std::string m_counter = "kernel void k(global const uchar* a, global uchar* b, int n, int x, int down) {\n"
                                  "int i = get_global_id(0); b[i] = a[i] + n + (down && i == x ? 100 : 0); }\n";
    const std::string m_counting =
        "params.n = { value = 1, min = 0, max = 9 }\nplay.carry.a = 'b'\n"
        "data.a = { pixels = 'gray8', size = [4, 2], memory = 'pinned' }\ndata.b.like = 'a'\n[[step]]\nkernel = 'k'\n"
        "global = 'a.count'\nargs = { a = 'a', b = 'b', n = 'n', x = 'mouse.x', down = 'mouse.down' }\n";

    Player& player() const { return m_ui->window->session().player; }
    PlotView& plot() const { return *m_ui->find<PlotView>(); }
    bool isIdle() const { return !m_ui->window->session().scheduler.isBusy(); }
    int grayAt(int x) const { return qRed(m_ui->shown({x, 0})); }
    std::string notice() const { return m_ui->find<QLabel>("notice")->isVisible() ? m_ui->label("notice") : ""; }

    void open(const std::string& source, const std::string& toml) const
    {
        m_ui->folder.write("k.cl", source);
        m_ui->open({m_ui->folder.write("p.klathe", "format = 1\nprogram.sources = ['k.cl']\n" + toml).c_str()});
    }

    /// The kernel has `a` and `b` of that type and shape, and `i` is its id.
    void runOn(const std::string& type, const std::string& shape, const std::string& body) const
    {
        open("kernel void k(global const " + type + "* a, global " + type + "* b) { size_t i = get_global_id(0); " +
                 body + " }",
             "data.a = { type = '" + type + "', " + shape +
                 " }\ndata.b.like = 'a'\n[[step]]\nkernel = 'k'\nglobal = 'a.count'\nargs = { a = 'a', b = 'b' }\n");
        m_ui->run();
    }

    static void moveTo(QWidget& view, QPointF at)
    {
        QMouseEvent move(QEvent::MouseMove, at, view.mapToGlobal(at), Qt::NoButton, Qt::NoButton, {});
        QCoreApplication::sendEvent(&view, &move);
    }

    bool plotHasNear(QPointF at, QRgb colour) const
    {
        const QImage image = plot().asImage();
        for (int i = 0; i < 49; ++i) {
            if (image.pixel(at.toPoint() + QPoint(i % 7 - 3, i / 7 - 3)) == colour)
                return true;
        }
        return false;
    }

    void rename(int line, int column, const QString& name) const
    {
        QVERIFY(QTest::qWaitFor(
            [&] {
                return m_ui->window->session().scheduler.program() &&
                       m_ui->window->session().scheduler.isProgramCurrent();
            },
            60'000));
        m_ui->editor().setCursorPosition(line, column);
        Driver::answering([&] { m_ui->trigger("rename"); }, {[&](QDialog& dialog) {
                              dynamic_cast<QInputDialog&>(dialog).setTextValue(name);
                              dialog.accept();
                          }});
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<Driver>();
        m_ui->trigger("theme.light");
    }

    void cleanup() { m_ui.reset(); }

    void oneSpikeAndOneNanAmongMillionsAreSeenAndRead()
    {
        runOn("float", "count = 3000000, fill = 1", "b[i] = i == 1000001 ? 9 : i == 2000003 ? NAN : a[i];");
        WAIT_FOR(plot().isVisible() && plot().isUpToDate());
        QVERIFY(plotHasNear(plot().axes().pointOf(1000001, 9), 0xff1f6fd0));
        QVERIFY(plotHasNear(plot().axes().pointOf(2000003, 5), nanColour));
        moveTo(plot(), plot().axes().pointOf(1000001, 8));
        VERIFY_HAS(m_ui->label("caption"), "element 1000001: 9");
        WAIT_FOR(m_ui->find<DataStrip>()->item(1)->text() == "b (result)\n1 to 9, 1 NaN");

        m_ui->trigger("nan");
        WAIT_FOR(plot().axes().across.length() < 100 && plot().isUpToDate());
        QTest::keyClick(&plot(), Qt::Key_Plus);
        QCOMPARE(qRound(plot().axes().across.length()), 33);
        m_ui->trigger("fit");
        m_ui->choose("previewAgainst", "against a (input)");
        WAIT_FOR(plot().isUpToDate());
        for (const char* name : {"plot.png", "plot.svg"})
            Driver::choosingFile([&] { m_ui->trigger("savePlot"); }, m_ui->path(name));
        QCOMPARE(QImage(m_ui->path("plot.png")).convertToFormat(QImage::Format_RGB32), plot().asImage());
        QVERIFY(QSvgRenderer(m_ui->path("plot.svg")).isValid());
        VERIFY_HAS(m_ui->folder.read("plot.svg"), ">a (input)</text>");
    }

    void aViewIsChosenUnaskedAndTheUsersIsKept()
    {
        const auto view = [&] { return m_ui->find<QComboBox>("previewView")->currentText(); };
        runOn("uint", "count = 100, formula = 'i % 10'", "b[i] = a[i];");
        QCOMPARE(view(), "Bars");
        m_ui->choose("previewView", "Histogram");
        WAIT_FOR(plot().isUpToDate());
        moveTo(plot(), plot().axes().pointOf(3, 1));
        QCOMPARE(m_ui->label("caption"), "From 2.5 to 3.5: 10");
        QCOMPARE(m_ui->runCount(), 1U);
        m_ui->trigger("save");
        m_ui->open({m_ui->path("p.klathe")});
        m_ui->run();
        QCOMPARE(view(), "Histogram");

        runOn("float4", "count = 100, formula = ['i', '2 * i', '-i', 0]", "b[i] = a[i];");
        QCOMPARE(view(), "Scatter");
        m_ui->choose("previewChannel", "z");
        WAIT_FOR(plot().isUpToDate());
        moveTo(plot(), plot().axes().pointOf(40, -40));
        VERIFY_HAS(m_ui->label("caption"), "element 40: 40 80 -40 0");
        m_ui->trigger("save");
        VERIFY_HAS(m_ui->folder.read("p.klathe"), "vertical = \"z\"");

        m_ui->trigger("table");
        auto* table = m_ui->find<QTableView>();
        WAIT_FOR(table->model()->rowCount() > 3);
        QTest::keyClick(table, Qt::Key_Down);
        m_ui->trigger("copyData");
        QCOMPARE(QApplication::clipboard()->text(), "\tx\ty\tz\tw\n1\t1\t2\t-1\t0\n");
    }

    void aVolumeOfFloatsIsFittedAndHasSlices()
    {
        runOn("float", "size = [2, 2, 3], formula = '35 + 110 * z'", "b[i] = a[i];");
        WAIT_FOR(grayAt(0) == 0);
        m_ui->find<QSpinBox>("previewSlice")->setValue(1);
        QCOMPARE(grayAt(0), 127);
    }

    void steppingAndEditingKeepTheStateAndRewindingDropsIt()
    {
        open(m_counter, m_counting);
        m_ui->run();
        for (int i = 0; i < 3; ++i)
            m_ui->trigger("stepFrame");
        WAIT_FOR(isIdle() && grayAt(0) == 4);
        QCOMPARE(m_ui->label("frame"), "Frame 3, 0.05 s");
        m_ui->type("params.n", "5");
        WAIT_FOR(grayAt(0) == 8);

        Driver::answering([&] { m_ui->trigger("saveFrames"); }, {[](QDialog& dialog) {
                                                                     dynamic_cast<QInputDialog&>(dialog).setIntValue(2);
                                                                     dialog.accept();
                                                                 },
                                                                 Driver::withFile(m_ui->path("f.raw"))});
        WAIT_FOR(m_ui->label("status").starts_with("Saved the frames"));
        QCOMPARE(m_ui->folder.read("f-0004.raw"), std::string(8, 13));
        m_ui->choose("play.carry.a", "its contents again");
        WAIT_FOR(grayAt(0) == 5);
        m_ui->choose("play.carry.a", "b");
        WAIT_FOR(grayAt(0) == 8);
        m_ui->trigger("rewind");
        WAIT_FOR(grayAt(0) == 5);
    }

    void playingGoesOnThroughMistakesAndGivesTheBytesOfTheCommandLine()
    {
        open(m_counter, m_counting);
        m_ui->trigger("play");
        WAIT_FOR(player().frame() > 5);
        QCOMPARE(m_ui->lastRun().bytesUploaded, 0U);
        m_ui->editor().append("x");
        WAIT_FOR(notice().starts_with("It failed at k.cl:3"));
        const uint64_t stuckAt = player().frame();
        m_ui->editor().setText(QString::fromStdString(m_counter + "// Mended."));
        WAIT_FOR(player().frame() > stuckAt + 5);
        m_ui->trigger("play");
        WAIT_FOR(isIdle());
        QCOMPARE(notice(), "");
        QCOMPARE(grayAt(0), static_cast<int>((player().frame() + 1) % 256));
        QCOMPARE(m_ui->cli(QString("run p.klathe --out b=b.raw --frames %1").arg(player().frame() + 1)).code, 0);
        QCOMPARE(m_ui->folder.read("b.raw"), std::string(8, static_cast<char>(grayAt(0))));
    }

    void aClickBetweenTwoFramesPaints()
    {
        open(m_counter, m_counting);
        m_ui->type("params.n", "0");
        m_ui->trigger("play");
        WAIT_FOR(player().frame() > 1);
        auto& image = *m_ui->find<ImageView>();
        QTest::mouseClick(&image, Qt::LeftButton, {}, image.positionOf({2, 0}).toPoint());
        WAIT_FOR(grayAt(2) == 100);
        QCOMPARE(grayAt(1), 0);
    }

    void anyDataIsSeenAfterAnyLaunch()
    {
        open(m_counter, m_counting + "repeat = 4\nswap = ['a', 'b']\n");
        m_ui->run();
        QCOMPARE(grayAt(0), 4);
        m_ui->find<QSpinBox>("afterLaunch")->setValue(1);
        WAIT_FOR(m_ui->label("status") == "Stopped after launch 1, of kernel 'k'.");
        QCOMPARE(grayAt(0), 2);
        m_ui->find<DataStrip>()->setCurrentRow(0);
        QCOMPARE(grayAt(0), 1);
    }

    void anExampleRunsUnaskedAndAnotherFileAsks()
    {
        auto* gallery = m_ui->find<QListWidget>("gallery");
        WAIT_FOR(gallery->count() > 0);
        QVERIFY(gallery->item(0)->text().startsWith("Vignette"));
        m_ui->open({gallery->item(1)->data(Qt::UserRole).toString()});
        WAIT_FOR(player().frame() > 2);

        open(m_counter, m_counting);
        WAIT_FOR(notice() == "This project has not run yet." && m_ui->find<QWidget>("params.n"));
        QVERIFY(!player().isPlaying() && m_ui->label("caption").empty());
        m_ui->click("noticeButton");
        WAIT_FOR(isIdle() && notice().empty());
        m_ui->editor().setText(
            "kernel void k(global uchar* a, volatile global uchar* b, int n, int x, int down) { while (*b != 77); }");
        WAIT_FOR(notice().starts_with("Now running kernel 'k'… ") && notice().ends_with(" s"));
        m_ui->click("noticeButton");
        WAIT_FOR(notice() == "The results are out of date.");
    }

    void theEditorShowsErrorsAndInactiveBranches()
    {
        open("#if 0\nint a;\n#elif defined(__IMAGE_SUPPORT__)\nvoid f() {}\n#else\nint b;\n#endif\nvoid g() { missing "
             "= 1; }\n",
             "");
        SourceEditor& editor = m_ui->editor();
        WAIT_FOR(editor.noteOn(7) == "use of undeclared identifier 'missing'" && editor.isDimmed(5));
        for (int line = 0; line < 8; ++line)
            QCOMPARE(editor.isDimmed(line), line == 1 || line == 5);

        editor.setText("int f() { return " + QString(editor.width() / 8 - 30, ' ') + "other; }");
        WAIT_FOR(editor.annotation(0) == "use of undeclared identifier 'other'");

        editor.setText("void f() {\n    if (1) return;");
        editor.setCursorPosition(1, 18);
        QTest::keyClick(&editor, Qt::Key_Return);
        QCOMPARE(editor.indentation(2), 4);
    }

    void renamingFollowsScopesMacrosHeadersAndTheProject()
    {
        m_ui->folder.write("h.h", "typedef struct { int gain; } Look;\n#define GAIN(l) l.gain\n");
        open("#include \"h.h\"\nint f(int b) { int gain = b; return gain; }\nkernel void k(global int* b, Look look) { "
             "*b = f(GAIN(look)) + look.gain; }\n",
             "data.b.count = 1\ndata.spare.like = 'b'\nexpect.b.fill = 14\n[[step]]\nkernel = 'k'\nglobal = 'b.count * "
             "1'\nargs = { b = 'b', look.gain = 7 }\n");
        rename(2, 69, "boost");
        QCOMPARE(m_ui->label("status"), "Renamed 'gain' to 'boost'. Places changed: 3.");
        rename(2, 26, "look");
        QCOMPARE(m_ui->label("status"), "Nothing was renamed: the name 'look' is taken.");
        rename(2, 26, "out");
        rename(2, 55, "OF");
        rename(2, 12, "twice");
        m_ui->trigger("save");
        QCOMPARE(m_ui->folder.read("h.h") + m_ui->folder.read("k.cl"),
                 "typedef struct { int boost; } Look;\n#define OF(l) l.boost\n#include \"h.h\"\nint f(int b) { int "
                 "gain = b; return gain; }\n"
                 "kernel void twice(global int* out, Look look) { *out = f(OF(look)) + look.boost; }\n");
        QCOMPARE(m_ui->cli("run p.klathe").code, 0);
    }

    void formsShowValuesAndWhatIsUnusedAndFollowARenamedKernel()
    {
        open(m_counter, "params.spare = 1\n" + m_counting);
        WAIT_FOR(m_ui->find<FormField>("step.0.global") && m_ui->find<FormField>("step.0.global")->value() == "8");
        const auto* parameters = m_ui->find<QDockWidget>("argumentsDock")->findChild<QTreeWidget*>()->topLevelItem(0);
        QCOMPARE(parameters->child(0)->text(1) + "," + parameters->child(1)->text(1), "unused,");
        m_ui->editor().setText(QString::fromStdString(m_counter).replace("void k(", "void other("));
        m_ui->run();
        QCOMPARE(m_ui->lastRun().lastKernel, "other");
    }

    void aNewStepTakesUnusedDataAndEarlierArguments()
    {
        open("kernel void k(global int* mid, float gain) { *mid = gain; }\nkernel void m(global const int* in, global "
             "int* dst, float gain, int n) { dst[get_global_id(0)] = *in * gain + n; }",
             "data.mid = { type = 'int', count = 3 }\ndata.dst.like = 'mid'\nexpect.dst.fill = 7\n[[step]]\nkernel = "
             "'k'\nglobal = 1\nargs = { mid = 'mid', gain = 2 }\n");
        WAIT_FOR(m_ui->find<QWidget>("step.0.global"));
        m_ui->trigger("addStep");
        m_ui->trigger("step.1.args.n.size.mid.count");
        m_ui->run();
        VERIFY_STATUS(m_ui->lastRun(), Ok);
    }
};

static const Suite liveSuite = Suite::of<LiveTest>();
#include "LiveTest.moc"
