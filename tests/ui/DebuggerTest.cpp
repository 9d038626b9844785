#include "tests/ui/Driver.h"
#include "ui/editor/SourceEditor.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PlotView.h"
#include "ui/panes/problems/ProblemsPane.h"

#include <QAbstractButton>
#include <QDialog>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QTableView>
#include <QTreeWidget>

#include <fmt/format.h>

using namespace kernlathe;
using namespace kernlathe::test;
using namespace kernlathe::ui;

/// The debugger in the real window.
class DebuggerTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Driver> m_ui;

    const std::string m_twoSteps = "int twice(int n) {\n"
                                   "    return 2 * n; }\n"
                                   "kernel void first(global uchar* a) {\n"
                                   "    a[get_global_id(1) * 4 + get_global_id(0)] = 10 + get_global_id(0); }\n"
                                   "kernel void second(global const uchar* a, global uchar* b) {\n"
                                   "    int i = get_global_id(1) * 4 + get_global_id(0), sum = 0;\n"
                                   "    for (int j = 0; j < 3; ++j)\n"
                                   "        sum += twice(j);\n"
                                   "    b[i] = sum + a[7 - i]; }\n";

    Debugger& debugger() const { return m_ui->window->session().debugger; }
    bool isIdle() const { return !m_ui->window->session().scheduler.isBusy(); }

    void open(const std::string& source, const std::string& toml) const
    {
        m_ui->folder.write("k.cl", source);
        m_ui->open({m_ui->folder.write("p.klathe", "format = 1\nprogram.sources = ['k.cl']\n" + toml).c_str()});
    }

    void runOn(const std::string& type, const std::string& body) const
    {
        open("kernel void k(global " + type + "* b) { int i = get_global_id(0);\n" + body + " }",
             "data.b.count = 200\n[[step]]\nkernel = 'k'\nglobal = 200\nargs.b = 'b'\n");
        m_ui->run();
    }

    /// The current line with the values at its end, once the debugger has settled.
    std::string here() const
    {
        if (!QTest::qWaitFor([&] { return isIdle() && debugger().isCurrent(); }, 60'000))
            return "no record: " + m_ui->label("status");
        const int line = m_ui->editor().currentLine().value_or(-1);
        return fmt::format("{}, {}: {}", toString(debugger().trace()->item), line + 1,
                           m_ui->editor().noteOn(line).toStdString());
    }

    QTreeWidgetItem* row(const QString& name) const
    {
        return m_ui->find<QTreeWidget>("variables")->findItems(name, Qt::MatchRecursive).value(0);
    }

    static void choose(const QString& name)
    {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        if (!menu)
            QFAIL("No menu is open.");
        auto* action = menu->findChild<QAction*>(name);
        QVERIFY2(action && action->isEnabled(), qPrintable(name));
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
    }

    static void rightClick(QWidget& widget, QPoint at)
    {
        QContextMenuEvent event(QContextMenuEvent::Mouse, at, widget.mapToGlobal(at));
        QCoreApplication::sendEvent(&widget, &event);
    }

    void debugPixel(QPoint pixel, const QString& action = "debugElement") const
    {
        auto& view = *m_ui->find<ImageView>();
        QTest::mouseClick(&view, Qt::RightButton, {}, view.positionOf(pixel).toPoint());
        choose(action);
    }

private Q_SLOTS:
    void init() { m_ui = std::make_unique<Driver>(); }
    void cleanup() { m_ui.reset(); }

    void aPixelLeadsToItsLineAndOnToWhatItRead()
    {
        open(m_twoSteps, "data.a = { pixels = 'gray8', size = [4, 2] }\ndata.b.like = 'a'\n"
                         "[[step]]\nkernel = 'first'\nglobal = [4, 2]\nargs.a = 'a'\n"
                         "[[step]]\nkernel = 'second'\nglobal = [4, 2]\nargs = { a = 'a', b = 'b' }\n");
        m_ui->run();
        debugPixel({1, 1});
        QCOMPARE(here(), "work-item (1, 1), 9: b[5] = 18; read a[2] = 12");
        QCOMPARE(m_ui->editor().noteOn(5), "i = 5; sum = 0");
        QCOMPARE(row("sum")->text(1), "6");
        QVERIFY(!m_ui->find<QTreeWidget>("variables")->visibleRegion().isEmpty());

        m_ui->editor().setFocus();
        m_ui->press(Qt::Key_F10, Qt::ControlModifier);
        m_ui->press(Qt::Key_F10, Qt::ControlModifier);
        QCOMPARE(here(), "work-item (1, 1), 8: sum = 6");
        m_ui->press(Qt::Key_PageUp, Qt::AltModifier);
        QCOMPARE(here(), "work-item (1, 1), 8: sum = 2");
        VERIFY_HAS(m_ui->label("debugHeading"), "time 2 of 3");
        m_ui->press(Qt::Key_F11);
        QCOMPARE(here(), "work-item (1, 1), 1: n = 1");
        QVERIFY(row("second"));
        m_ui->press(Qt::Key_F11, Qt::ShiftModifier);
        QCOMPARE(here(), "work-item (1, 1), 7: j = 2");

        m_ui->editor().setCursorPosition(5, 0);
        m_ui->trigger("toggleBreakpoint");
        m_ui->press(Qt::Key_F12, Qt::ControlModifier);
        QCOMPARE(here(), "work-item (1, 1), 6: i = 5; sum = 0");
        m_ui->press(Qt::Key_Right, Qt::AltModifier);
        QCOMPARE(here(), "work-item (2, 1), 6: i = 6; sum = 0");
        m_ui->editor().setCursorPosition(8, 0);
        m_ui->press(Qt::Key_F4);
        QCOMPARE(here(), "work-item (2, 1), 9: b[6] = 17; read a[1] = 11");

        Q_EMIT m_ui->find<QTreeWidget>("variables")->itemActivated(row("reads a[1]"), 0);
        WAIT_FOR(debugger().trace()->kernel == "first");
        QCOMPARE(here(), "work-item (1, 0), 4: a[1] = 11");
        m_ui->trigger("backToReader");
        QCOMPARE(here(), "work-item (2, 1), 9: b[6] = 17; read a[1] = 11");

        m_ui->editor().setCursorPosition(1, 11);
        QTest::keyClicks(&m_ui->editor(), "1");
        QVERIFY(!m_ui->editor().currentLine());
        QCOMPARE(here(), "work-item (2, 1), 9: b[6] = 47; read a[1] = 11");
        QCOMPARE(m_ui->editor().caret().line, 2);

        m_ui->trigger("endDebugging");
        QCOMPARE(m_ui->editor().noteOn(8), "");
    }

    void aPlottedPointARowAndAnIdLeadToTheirWorkItems()
    {
        runOn("float", "b[199 - i] = i == 60 ? 50 : log(i - 1.0f);");
        auto& plot = *m_ui->find<PlotView>();
        WAIT_FOR(plot.isUpToDate());
        rightClick(plot, plot.axes().pointOf(139, 50).toPoint());
        choose("debugElement");
        QCOMPARE(here(), "work-item 60, 2: b[139] = 50");

        m_ui->choose("previewView", "Table");
        auto& table = *m_ui->find<QTableView>();
        WAIT_FOR(isIdle() && table.isVisible());
        rightClick(*table.viewport(), table.visualRect(table.model()->index(2, 0)).center());
        choose("debugElement");
        const int index = table.model()->headerData(2, Qt::Vertical).toInt();
        VERIFY_HAS(here(), fmt::format("work-item {}, 2: b[{}] = ", 199 - index, index));

        m_ui->trigger("firstNan");
        QCOMPARE(here(), "work-item 0, 2: makes a NaN or an infinity; b[199] = nan");

        Driver::answering([&] { m_ui->trigger("debugItem"); }, {[](QDialog& dialog) {
                              dialog.findChild<QLineEdit*>("workItemId")->setText("2");
                              dialog.accept();
                          }});
        VERIFY_HAS(here(), "work-item 2, 1:");
    }

    void aCrashOffersTheCheckAndItsFaultCanBeDebugged()
    {
        runOn("int", "if (i == 77) printf(\"last words\");\nb[i == 77 ? 1L << 40 : i] = 1;");
        auto& offer = *m_ui->find<QAbstractButton>("noticeButton");
        QCOMPARE(offer.text(), "Check (F9)");
        offer.click();
        WAIT_FOR(m_ui->problems().find("work-item 77 writes b[1099511627776]") != npos);
        VERIFY_HAS(m_ui->problems(), "Checked on the device, in every work-item");
        QCOMPARE(m_ui->find<QPlainTextEdit>("printed")->toPlainText(), "last words");
        auto& problems = *m_ui->find<ProblemsPane>();
        rightClick(*problems.viewport(), problems.visualItemRect(problems.topLevelItem(0)).center());
        choose("debugProblem");
        QCOMPARE(here(), "work-item 77, 3: b[1099511627776] is an invalid access");
    }

    void aDifferenceBetweenDevicesLeadsToWhereTheyPart()
    {
        runOn(
            "int",
            "int x = 1;\n#ifdef cl_khr_fp64\n#define MORE 1\n#else\n#define MORE 2\n#endif\nx += i * MORE;\nb[i] = x;");
        m_ui->trigger("compare");
        auto& rows = *m_ui->find<QTreeWidget>("comparison");
        WAIT_FOR(isIdle() && rows.currentItem());
        rightClick(*rows.viewport(), rows.visualItemRect(rows.currentItem()).center());
        choose("debugComparison");
        QCOMPARE(here(), "work-item 1, 8: x = 2");
        VERIFY_HAS(m_ui->label("debugRemark"), "x is 2 on ");
    }

    void aLaterFrameIsDebuggedFromItsOwnState()
    {
        open(
            "kernel void k(global const uchar* a, global uchar* b) {\nb[get_global_id(0)] = a[get_global_id(0)] + 3; }",
            "play.carry.a = 'b'\ndata.a = { pixels = 'gray8', size = [4, 2] }\ndata.b.like = 'a'\n[[step]]\n"
            "kernel = 'k'\nglobal = 8\nargs = { a = 'a', b = 'b' }\n");
        m_ui->run();
        for (const int wanted : {6, 9, 12}) {
            m_ui->trigger("stepFrame");
            WAIT_FOR(isIdle() && qRed(m_ui->shown({0, 0})) == wanted);
            debugPixel({2, 0});
            QCOMPARE(here(), fmt::format("work-item 2, 2: b[2] = {}; read a[2] = {}", wanted, wanted - 3));
        }
    }
};

static const Suite debuggerTest = Suite::of<DebuggerTest>();

#include "DebuggerTest.moc"
