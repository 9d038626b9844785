#include "core/base/Files.h"
#include "core/toml/Toml.h"
#include "tests/ui/Driver.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/panes/buildlog/BuildLogPane.h"
#include "ui/panes/device/DevicePane.h"
#include "ui/panes/preview/ElementTable.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/timing/TuningPlot.h"
#include "ui/widgets/TextPane.h"
#include "ui/widgets/Theme.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>
#include <QTreeWidget>
#include <Qsci/qscilexer.h>

using namespace kernlathe;
using namespace kernlathe::test;
using namespace kernlathe::ui;

/// Each pane by itself.
class PanesTest : public QObject {
    Q_OBJECT

    static void open(const Driver& ui, const std::string& source, const std::string& project)
    {
        ui.folder.write("k.cl", source);
        ui.open({ui.folder.write("p.klathe", "format = 1 # Mine.\n[program]\nsources = ['k.cl']\n" + project).c_str()});
    }

    const std::string m_scalingProject =
        "[data.a]\nsize = [8, 4]\nfill = 0.5\n[data.b]\nlike = 'a'\n[[step]]\nkernel = 'k'\n"
        "global = 32\nargs = { a = 'a', b = 'b', f = 0x02 } # Two.\n";

private Q_SLOTS:
    void aHandWrittenProjectChangesInOneValueOnly()
    {
        const Driver ui;
        open(ui, "kernel void k(global const float* a, global float* b, float f) { *b = *a * f; printf(\"<i>\"); }",
             m_scalingProject);
        const std::string before = ui.folder.read("p.klathe");
        ui.type("step.0.args.f", "5");
        ui.run();
        VERIFY_HAS(ui.find<TextPane>("printed")->toPlainText().toStdString(), "<i><i>");
        ui.press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(ui.folder.read("p.klathe"), QString(before.c_str()).replace("0x02", "5").toStdString());

        ui.folder.write("p.klathe", before + "# Added elsewhere.");
        ui.type("step.0.args.f", "6");
        VERIFY_HAS(Driver::settling([&] { ui.press(Qt::Key_S, Qt::ControlModifier); }, "cancel"),
                   "- # Added elsewhere.");
        QCOMPARE(ui.folder.read("p.klathe"), before + "# Added elsewhere.");
    }

    void everyKeyOfAProjectCanBeMadeInTheForms()
    {
        const Driver ui;
        ui.folder.write("inc/n.h", "");
        open(ui,
             "kernel void k(global const int* a, global int* b, int n) { b[get_global_id(0)] = a[get_global_id(0)] + "
             "n; }",
             "[data.a]\ncount = 8\n[data.b]\nlike = 'a'\n[[step]]\nkernel = 'k'\nglobal = 'a.count'\nargs = { a = 'a', "
             "b = 'b', n = 1 }\n");
        ui.click("step.0.args.n.slider");
        ui.click("program.defines.add");
        ui.click("tune.require.add");
        Driver::choosingFile([&] { ui.click("program.include.add"); }, ui.path("inc"));
        for (const auto& [box, choice] : {std::pair("data.a.contents", "random"),
                                          {"step.0.split.by", "elements"},
                                          {"program.standard", "CL1.2"},
                                          {"data.a.memory", "pageable"},
                                          {"data.a.access", "read"},
                                          {"data.a.normalized", "false"},
                                          {"expect.b.contents", "fill"},
                                          {"workarounds.host-clock", "on"}})
            ui.choose(box, choice);
        for (const auto& [field, text] : {std::pair("params.n.max", "9"),
                                          {"params.n.step", "2"},
                                          {"params.n.tune", "1, 3"},
                                          {"params.n.name", "more"},
                                          {"program.defines.NAME", "{more}u"},
                                          {"program.defines.NAME.name", "N"},
                                          {"program.options", "-w"},
                                          {"tune.require.0", "more > 0"},
                                          {"data.a.element", "int"},
                                          {"data.a.random.min", "4"},
                                          {"data.a.random.max", "4"},
                                          {"data.a.row_align", "4"},
                                          {"expect.b.fill", "6"},
                                          {"expect.b.abs", "0.5"},
                                          {"step.0.local", "2"},
                                          {"step.0.offset", "0"},
                                          {"step.0.repeat", "5"},
                                          {"step.0.swap", "a, b"},
                                          {"step.0.until", "b[0] == 6"},
                                          {"step.0.split.chunk", "4"}})
            ui.type(field, text);
        ui.trigger("step.0.group");
        ui.trigger("step.0.add.reset");
        ui.type("step.0.steps.1.reset", "a");
        ui.press(Qt::Key_S, Qt::ControlModifier);
        const Value wanted = parseToml(R"(
            format = 1
            program = { sources = ['k.cl'], include = ['inc'], defines.N = '{more}u', standard = 'CL1.2', options = '-w' }
            params.more = { value = 1, min = 0, max = 9, step = 2, tune = [1, 3] }
            tune.require = ['more > 0']
            workarounds.host-clock = 'on'
            data.a = { type = 'int', count = 8, random = { seed = 1, min = 4, max = 4 }, memory = 'pageable', access = 'read', normalized = false, row_align = 4 }
            data.b.like = 'a'
            expect.b = { fill = 6, abs = 0.5 }
            [[step]]
            steps = [{ kernel = 'k', global = 'a.count', local = 2, offset = 0, repeat = 5, swap = ['a', 'b'], until = 'b[0] == 6', split = { by = 'elements', chunk = 4 }, args = { a = 'a', b = 'b', n = 'more' } }, { reset = ['a'] }]
            )",
                                       "");
        QVERIFY2(parseToml(ui.folder.read("p.klathe"), "") == wanted, ui.folder.read("p.klathe").c_str());
        const Finished finished = ui.cli("run p.klathe");
        QVERIFY2(finished.code == 0, finished.errors.c_str());
    }

    void theEditorCompletesFindsAndComments()
    {
        const Driver ui;
        ui.folder.write(
            "look.h",
            "typedef struct { float gain; float3 glow; } Look;\nfloat twice(float x, int times) { return 2 * x; }\n");
        open(ui, "#include \"look.h\"\nkernel void k(global Look* looks)\n{\n    \n}\n", "");
        SourceEditor& editor = ui.editor();
        editor.setCursorPosition(0, 3);
        WAIT_FOR((ui.trigger("definition"), ui.editor().path().ends_with("look.h")));
        ui.press(Qt::Key_W, Qt::ControlModifier);

        editor.setFocus();
        editor.setCursorPosition(3, 4);
        QTest::keyClicks(&editor, "looks[0].gl");
        QVERIFY(editor.isListActive());
        QTest::keyClick(&editor, Qt::Key_Tab);
        QTest::keyClicks(&editor, " = twi");
        QTest::keyClick(&editor, Qt::Key_Return);
        QTest::keyClicks(&editor, "(");
        QVERIFY(editor.isCallTipActive());
        QTest::keyClicks(&editor, "1, 2);");
        QCOMPARE(editor.text(3), "    looks[0].glow = twice(1, 2);\n");

        ui.press(Qt::Key_Slash, Qt::ControlModifier);
        QCOMPARE(editor.text(3), "    // looks[0].glow = twice(1, 2);\n");
        ui.press(Qt::Key_Slash, Qt::ControlModifier);
        ui.press(Qt::Key_H, Qt::ControlModifier);
        ui.type("findText", "looks");
        QTest::keyClicks(ui.find<QLineEdit>("replaceText"), "all_looks");
        ui.click("replaceAll");
        QCOMPARE(ui.label("findOutcome"), "2 replaced");
        QCOMPARE(editor.text(3), "    all_looks[0].glow = twice(1, 2);\n");
    }

    void thePreviewComparesWithInputsExpectationsRunsAndDevices()
    {
        const Driver ui;
        open(ui,
             "kernel void k(global const float* a, global float* b, float f) { size_t i = get_global_id(0); "
             "b[i] = i == 21 ? f * a[i] : a[i]; }",
             m_scalingProject + "[expect.b]\nfill = 0.5\nabs = 9");
        ui.run();
        QCOMPARE(ui.shown({5, 2}), qRgb(255, 255, 255));
        ui.type("previewWhite", "2");
        QCOMPARE(ui.shown({5, 2}), qRgb(127, 127, 127));
        ui.click("previewLevels");
        WAIT_FOR(ui.shown({1, 1}) == qRgb(0, 0, 0));
        ui.click("previewLevels");

        ui.choose("previewAgainst", "a (input)");
        ui.choose("previewComparison", "Difference");
        WAIT_FOR(ui.shown({5, 2}) == qRgb(255, 255, 255) && ui.shown({4, 2}) == qRgb(0, 0, 0));
        VERIFY_HAS(ui.label("caption"), "differs by 0 to 0.5");
        ui.press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
        WAIT_FOR(QApplication::clipboard()->image().size() == QSize(8, 4));
        ui.choose("previewAgainst", "the expectation");
        ui.press(Qt::Key_F8);
        WAIT_FOR(ui.label("caption").starts_with("x=5, y=2: 1  ·  against 0.5"));

        ui.type("step.0.args.f", "3");
        ui.run();
        ui.choose("previewAgainst", "the last run");
        VERIFY_HAS(ui.label("caption"), "1.5  ·  against 1");
        const QString first = QString::fromStdString(ui.lastRun().device);
        ui.choose("devices", "Oclgrind");
        ui.run();
        ui.choose("previewAgainst", first);
        ui.press(Qt::Key_F8);
        WAIT_FOR(ui.label("caption") == "No element differs.");
    }

    void aBrokenSourceStillOpensWithItsFormsAndOneNumberAPixelIsGray()
    {
        const Driver ui;
        ui.folder.write("k.cl", "kernel void k(global const uchar4* src, global float* dst, float f) { size_t i = "
                                "get_global_id(0); dst[i] = src[i].y * f }");
        ui.open({ui.path("k.cl"), KERNLATHE_SOURCE_DIR "/kernels/samples/hills.png"});
        WAIT_FOR(ui.find<QComboBox>("step.0.kernel"));
        ui.click("fix");
        ui.type("step.0.args.f", "0.004");
        ui.run();
        VERIFY_HAS(ui.label("caption"), "960x600 grayf");
    }

    void picturesKeepTheirChannelsAndShowWhatIsNoNumber()
    {
        const Array array = makeArray({*pixelTypeNamed("bgraf"), {3, 1}});
        const std::array<float, 12> numbers{
            1, 0.2F, 0, 0.4F, static_cast<float>(qQNaN()), 0, 0, 1, 0, static_cast<float>(-qInf()), 0, 1};
        std::memcpy(array.memory->data(), numbers.data(), sizeof numbers);
        const Layer layer{array, usualLook(array.shape.element)};
        const QImage image = render(layer, {0, 0, 3, 1}, {}, 1, 1);
        QCOMPARE(image.pixel(0, 0), qRgba(0, 51, 255, 102));
        QCOMPARE(image.pixel(1, 0), nanColour);
        QCOMPARE(image.pixel(2, 0), infinityColour);
        QCOMPARE(render(layer, {0, 0, 1, 1}, {}, 1.0 / 3, 3).pixel(0, 0), nanColour);
    }

    void theTableScrollsThroughAHundredMillionStructs()
    {
        const Type record{Type::Kind::Struct,
                          "S",
                          2,
                          1,
                          {},
                          1,
                          {},
                          {{"low", 0, scalarType(Scalar::UChar)}, {"high", 1, scalarType(Scalar::Char)}}};
        const Array array = makeArray({record, {100'000'000}});
        *(array.at(99'999'999) + 1) = std::byte{0xFE};
        ElementTable table;
        const QAbstractItemModelTester tester(table.findChild<ElementModel*>());
        table.show();
        table.setArrays(array, {});
        QVERIFY(QTest::qWaitForWindowExposed(&table));
        QTest::keyClick(table.findChild<QTableView*>(), Qt::Key_End);
        QVERIFY2(table.textToCopy().startsWith("\tlow\thigh\n") && table.textToCopy().endsWith("99999999\t0\t-2\n"),
                 qPrintable(table.textToCopy()));
        table.goTo(50'000'000);
        QVERIFY(table.textToCopy().contains("\n50000000\t"));
    }

    void timingsAreExportedWithTheDevicesNameAsText()
    {
        const Driver ui({"OPENCL_LAYERS=" KERNLATHE_FAULTY_LAYER, "FAULTS=gpu=1;device==1+1,\"<b>\""});
        open(ui, "kernel void k(global const float* a, global float* b, float f) { *b = *a * f; }", m_scalingProject);
        ui.choose("devices", "Portable");
        for (int i = 0; i < 4; ++i)
            ui.run();
        ui.press(Qt::Key_8, Qt::AltModifier);
        WAIT_FOR(ui.label("spread").starts_with("Median of 3 steady runs"));
        ui.click("pinBaseline");
        QCOMPARE(ui.find<QTreeWidget>("runs")->topLevelItem(0)->text(2), "baseline");
        Driver::choosingFile([&] { ui.click("timingCsv"); }, ui.path("t.csv"));
        QCOMPARE(python(ui.folder, "import csv\nprint([row['device'] for row in csv.DictReader(open('t.csv'))][3])"),
                 "'=1+1,\"<b>\"\n");
        Driver::choosingFile([&] { ui.click("timingTrace"); }, ui.path("t.json"));
        QCOMPARE(
            python(ui.folder,
                   "import json\nprint([e['cat'] + e['name'] for e in json.load(open('t.json'))['traceEvents'][1:]])"),
            "['kernelk', 'downloadb']\n");

        ui.trigger("build");
        const auto* facts = ui.find<DevicePane>()->findChild<QTreeWidget*>();
        WAIT_FOR(!facts->findItems("RGBA UNORM_INT8", Qt::MatchRecursive, 1).isEmpty());
        QCOMPARE(facts->topLevelItem(0)->child(0)->text(0), "k");
    }

    void templatesRunAndEveryControlHasANameAndEveryActionAMenu()
    {
        const Driver ui;
        for (const QString name : {"numbers", "picture"}) {
            Driver::choosingFile([&] { ui.trigger("new." + name); }, ui.path("my " + name.toStdString()));
            ui.run();
            QCOMPARE(ui.problems(), "");
            QCOMPARE(ui.lastRun().launches, 1U);
        }
        for (const QWidget* widget : ui.window->findChildren<QWidget*>()) {
            const bool takesInput = qobject_cast<const QLineEdit*>(widget) || qobject_cast<const QComboBox*>(widget) ||
                                    qobject_cast<const QSlider*>(widget) || qobject_cast<const QTreeWidget*>(widget) ||
                                    qobject_cast<const QPlainTextEdit*>(widget);
            if (takesInput && !widget->objectName().startsWith("qt_"))
                QVERIFY2(!widget->accessibleName().isEmpty() && (widget->focusPolicy() & Qt::TabFocus) != 0,
                         qPrintable(widget->metaObject()->className() + widget->objectName()));
        }
        QSet<QString> keys;
        for (const QAction* action : ui.window->findChildren<QAction*>()) {
            for (const QKeySequence& each : action->shortcuts()) {
                QVERIFY2(!keys.contains(each.toString()) && action->parent()->inherits("QMenu"),
                         qPrintable(each.toString()));
                keys << each.toString();
            }
        }
    }

    void theLayoutTheThemeAndRecentFilesAreRemembered()
    {
        Driver ui;
        open(ui, "", "");
        ui.find<QDockWidget>("previewDock")->close();
        ui.trigger("theme.dark");
        WAIT_FOR(ui.editor().lexer()->paper(0).lightness() < 60);
        ui.window->close();
        ui.restart();
        QVERIFY(QApplication::palette().base().color().lightness() < 60);
        auto* recent = ui.find<QAbstractItemView>("recent");
        recent->setCurrentIndex(recent->model()->index(0, 0));
        QTest::keyClick(recent, Qt::Key_Return);
        WAIT_FOR(ui.find<QDockWidget>("argumentsDock")->isVisible());
        QVERIFY(!ui.find<QDockWidget>("previewDock")->isVisible());
        ui.trigger("resetLayout");
        QVERIFY(ui.find<QDockWidget>("previewDock")->isVisible());
    }

    void aBenchmarkShowsItsFiguresAndGivesLaterRunsThePeak()
    {
        const Driver ui;
        open(ui, "kernel void k(global const float* a, global float* b, float f) { *b = *a * f; }", m_scalingProject);
        ui.press(Qt::Key_F5, Qt::ControlModifier);
        WAIT_FOR(ui.label("bandwidth").find("of the measured peak") != std::string::npos);
        const auto* times = ui.find<QTreeWidget>("benchmarkTimes");
        QVERIFY(times->isVisible());
        QVERIFY(QLocale().toDouble(times->topLevelItem(0)->text(1)) > 0);
        QCOMPARE(times->topLevelItem(2)->text(1), "zero-copy");
        const auto* rates = ui.find<QTreeWidget>("transferRates");
        QCOMPARE(rates->topLevelItemCount(), 6);
        QVERIFY(rates->topLevelItem(0)->text(1).endsWith("B/s"));
        QCOMPARE(rates->topLevelItem(5)->text(1), "no transfer");
        ui.run();
        VERIFY_HAS(ui.label("status"), "% of peak");
    }

    void tuningIsPlottedUsedStoppedAndForgotten()
    {
        const Driver ui;
        open(
            ui,
            "kernel void k(global int* b, int way) { *b = way == 2;\n"
            "for (volatile int i = 0; way == 0 && i < 50000000; ++i) {} while (way == 3 && *(volatile global int*)b == "
            "0) {} }",
            "[params]\nway = { value = 0, tune = [0, 1, 2] }\n[data.b]\ncount = 1\n[[step]]\nkernel = 'k'\nglobal = 1\n"
            "local = 1\nargs = { b = 'b', way = 'way' }\n");
        ui.find<QSpinBox>("tuningBudget")->setValue(600);
        ui.trigger("tune");
        WAIT_FOR(ui.label("tuningSummary").find("Later runs use way = 1") != std::string::npos);
        auto* choices = ui.find<QTreeWidget>("choices");
        QCOMPARE(choices->topLevelItem(0)->text(1), "winner");
        auto* plot = ui.find<TuningPlot>();
        const auto pointOf = [&](size_t trial) { return plot->pointOf(trial).value_or(QPointF()).toPoint(); };
        const size_t winner = choices->topLevelItem(0)->data(0, Qt::UserRole).toULongLong();
        QVERIFY(pointOf(0).y() < pointOf(winner).y());
        QCOMPARE(plot->grab().toImage().pixelColor(pointOf(winner)), goodColour(plot->palette()));
        QTest::mouseClick(plot, Qt::LeftButton, {}, pointOf(3 - winner));
        VERIFY_HAS(choices->currentItem()->text(3).toStdString(), "'b' differs");
        ui.run();
        VERIFY_HAS(ui.label("status"), "Tuned: way = 1");

        ui.click("writeWinner");
        WAIT_FOR(ui.label("status").starts_with("Ran in") && ui.lastRun().tuned.isEmpty());
        VERIFY_HAS(ui.window->session().document.contents(), "way = { value = 1, tune = [0, 1, 2] }");
        ui.window->session().document.undo();

        ui.trigger("forgetTuning");
        WAIT_FOR(choices->topLevelItemCount() == 0);
        ui.run();
        QCOMPARE(toString(ui.lastRun().tuned), "as written");

        ui.trigger("live");
        ui.type("params.way.tune", "0, 3");
        ui.trigger("tune");
        WAIT_FOR(choices->topLevelItemCount() == 1);
        ui.trigger("stop");
        WAIT_FOR(ui.label("tuningSummary").starts_with("Stopped"));
    }

    void tuningShowsTheGainAndTheDiffOfARewrite()
    {
        // With `way` as a constant, the loop comes to nothing, so the verdict does not depend on the machine's load.
        const Driver ui;
        open(ui,
             "kernel void k(global uint* b, uint way) { uint v = *b;\n"
             "for (int i = 0; i < 20000000; ++i) v = v * way % 1000003 * way; atomic_xchg(b, v); }",
             "[data.b]\ncount = 1\nfill = 5\n[[step]]\nkernel = 'k'\nglobal = 1\nlocal = 1\nargs = { b = 'b', way = 0 "
             "}\n");
        ui.find<QSpinBox>("tuningBudget")->setValue(600);
        ui.trigger("tune");
        WAIT_FOR(ui.label("tuningSummary").find("Later runs use k rewritten") != std::string::npos);
        VERIFY_HAS(ui.label("tuningSummary"), "times as fast as the project as written");
        VERIFY_HAS(ui.problems(), "it calls atomic_xchg");
        const auto* diff = ui.find<QPlainTextEdit>("rewrites");
        QVERIFY(diff->isVisible());
        VERIFY_HAS(diff->toPlainText().toStdString(), "+ // It holds for a range of 1, with way = 0.");
        ui.run();
        VERIFY_HAS(ui.label("status"), "Tuned: k rewritten");
    }

    void aCheckAndALintLeadToTheirLines()
    {
        const Driver ui;
        open(ui,
             "kernel void k(global const float* a, global float* b, float f) {\nb[get_global_id(0) + 1] = *a * f * "
             "0.5;\n}",
             m_scalingProject);
        WAIT_FOR(ui.problems().find("[double-literal]") != std::string::npos);
        ui.click("fix");
        QVERIFY(ui.editor().text().contains("0.5f;"));
        ui.press(Qt::Key_F9);
        WAIT_FOR(ui.label("status").starts_with("Found 1 fault. Checked on the device"));
        VERIFY_HAS(ui.problems(), "k.cl:2:25: error: invalid access: work-item 31 writes b[32]");
        ui.type("step.0.global", "300000");
        ui.editor().setText("kernel void k(global const float* a, global float* b, float f) { if (get_global_id(0) == "
                            "999) { float unset; b[0] = unset; } }");
        ui.trigger("check");
        WAIT_FOR(ui.problems().find("Shift+F9 simulates all") != std::string::npos);
        ui.trigger("checkAll");
        WAIT_FOR(ui.problems().find("work-item 999 gives b[0]") != std::string::npos);
    }

    void aComparisonShowsWhereDevicesDiffer()
    {
        const Driver ui;
        open(ui,
             "kernel void k(global const float* a, global float* b, float f) { int i = get_global_id(0); b[i] = a[i];\n"
             "#ifndef cl_khr_fp64\nif (i == 11) b[i] = 0.75f;\n#endif\n}",
             m_scalingProject);
        ui.press(Qt::Key_F9, Qt::ControlModifier);
        WAIT_FOR(ui.label("status").starts_with("The results differ"));
        const auto* rows = ui.find<QTreeWidget>("comparison");
        QVERIFY(rows->isVisible());
        QCOMPARE(rows->topLevelItemCount(), 3);
        QCOMPARE(rows->currentItem()->text(4), "'b': 1 of 32 elements, by up to 0.25 (4194304 ULP), first at x=3, y=1");
        WAIT_FOR(qGray(ui.shown({3, 1})) > 200 && qGray(ui.shown({2, 1})) == 0);
    }

    void anotherProjectShowsNoResultsOfTheLast()
    {
        const Driver ui;
        open(ui, "kernel void k(global const float* a, global float* b, float f) { *b = 1; printf(\"x\"); }",
             m_scalingProject + "local = 1\n");
        ui.run();
        const QStringList tables{"benchmarkTimes", "choices", "comparison"};
        const QStringList commands{"benchmark", "tune", "compare"};
        for (int i = 0; i < tables.size(); ++i) {
            ui.trigger(commands[i]);
            WAIT_FOR(ui.find<QTreeWidget>(tables[i])->topLevelItemCount() > 0);
        }
        ui.open({KERNLATHE_SOURCE_DIR "/kernels/life/life.klathe"});
        for (const QString& table : tables)
            QCOMPARE(ui.find<QTreeWidget>(table)->topLevelItemCount(), 0);
        QVERIFY(ui.label("bandwidth").starts_with("Benchmark (Ctrl+F5)"));
        QVERIFY(ui.label("tuningSummary").starts_with("Tune (Ctrl+Shift+F5)"));
        QCOMPARE(ui.find<BuildLogPane>()->toPlainText(), "");
        QCOMPARE(ui.find<TextPane>("printed")->toPlainText(), "");
    }

    void anExportedProgramRunsWhatTheEditorHas()
    {
        const Driver ui;
        open(ui, "kernel void k(global const float* a, global float* b, float f) { *b = 0; }", m_scalingProject);
        ui.editor().setText(
            "kernel void k(global const float* a, global float* b, float f) { b[get_global_id(0)] = *a * f; }");
        Driver::choosingFile([&] { ui.trigger("exportPython"); }, ui.path("out"));
        WAIT_FOR(ui.label("status").starts_with("Exported to"));
        python(ui.folder, "import subprocess, sys\nsubprocess.run([sys.executable, 'out/host.py'], check=True)\nassert "
                          "(np.fromfile('b.raw', 'f4') == 1).all()");
        Driver::choosingFile([&] { ui.trigger("exportCpp"); }, ui.path("cpp"));
        WAIT_FOR(QFile::exists(ui.path("cpp/types.h")));
    }

    void withNoDriverTheStartPageSaysWhatToInstall()
    {
        const Folder empty;
        const Driver ui({QString("OCL_ICD_VENDORS=") + empty.path().c_str()});
        WAIT_FOR(ui.label("advice").find("pocl-opencl-icd") != std::string::npos);
    }
};

static const Suite panesSuite = Suite::of<PanesTest>();
#include "PanesTest.moc"
