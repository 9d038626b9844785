#include "tests/ui/Driver.h"
#include "ui/editor/HeatMargin.h"
#include "ui/panes/profile/Roofline.h"

#include <QTreeWidget>

using namespace kernlathe;
using namespace kernlathe::test;
using namespace kernlathe::ui;

class ProfilingTest : public QObject {
    Q_OBJECT

    static void open(const Driver& ui, const std::string& source, const std::string& project)
    {
        ui.folder.write("k.cl", source);
        ui.folder.write("k.klathe", "format = 1\nprogram.sources = ['k.cl']\n" + project);
        ui.open({ui.path("k.klathe")});
        ui.choose("devices", "Portable");
    }

private Q_SLOTS:
    void aProfileShowsItsKernelsItsHeatAndItsFindingsAtTheirLines()
    {
        const Driver ui;
        open(ui,
             "kernel void k(global const float* a, global float* b)\n{\n    int i = get_global_id(0);\n"
             "    b[i] = 2 * a[i * 32];\n}\n",
             "data.a.count = 1048576\ndata.b.count = 32768\n[[step]]\nkernel = 'k'\nglobal = 32768\nargs = { a = 'a', "
             "b = 'b' }");
        ui.press(Qt::Key_F5, Qt::AltModifier);
        auto* kernels = ui.find<QTreeWidget>("profileKernels");
        WAIT_FOR(kernels->topLevelItemCount() == 1);
        QCOMPARE(kernels->topLevelItem(0)->text(4), "100%");
        QTreeWidgetItem* finding = kernels->topLevelItem(0)->child(0);
        QCOMPARE(finding->text(0), "strided-access at k.cl:4 (modelled)");
        kernels->setCurrentItem(finding);
        VERIFY_HAS(ui.label("profileDetails"), "read 'a' 128 bytes apart");
        Q_EMIT kernels->itemActivated(finding, 0);
        WAIT_FOR(ui.editor().caret().line == 4);
        VERIFY_HAS(ui.editor().noteOn(3).toStdString(), "128 bytes apart");

        auto* roofline = ui.find<Roofline>();
        QTest::mouseClick(roofline, Qt::LeftButton, {}, roofline->pointOf(0).value_or(QPointF()).toPoint());
        QCOMPARE(kernels->currentItem(), kernels->topLevelItem(0));

        const std::string tip = ui.editor().findChild<HeatMargin*>()->tipOn(3).remove(',').toStdString();
        for (const char* part : {"work-items: 32768", "global memory: 262144", "GPU: 12%"})
            VERIFY_HAS(tip, part);
        QVERIFY(ui.editor().marginWidth(HeatMargin::margin) > 0);
        ui.editor().insertAt("\n", 0, 0);
        QCOMPARE(ui.editor().marginWidth(HeatMargin::margin), 0);
    }

    void anEditIsTimedAgainstTheVersionOfThePinnedRun()
    {
        const Driver ui;
        ui.folder.write("rounds.h", "#define ROUNDS (20000000 * SCALE)\n");
        open(ui,
             "#include \"rounds.h\"\nkernel void k(global int* b) { for (volatile int i = 0; i < ROUNDS; ++i) {} *b = "
             "1; }",
             "program.defines.SCALE = 1\ndata.b.count = 1\n[[step]]\nkernel = 'k'\nglobal = 1\nargs.b = 'b'");
        ui.trigger("live");
        ui.run();
        ui.press(Qt::Key_8, Qt::AltModifier);
        WAIT_FOR(ui.find<QTreeWidget>("runs")->topLevelItemCount() == 1);
        ui.click("pinBaseline");
        ui.editorOf(ui.folder.path("rounds.h")).setText("#define ROUNDS 0\n");
        ui.trigger("save");
        ui.click("againstBaseline");
        WAIT_FOR(ui.label("baselineVerdict").find("times as fast as run 1") != npos);
        QCOMPARE(ui.problems(), "");
    }
};

static const Suite profilingSuite = Suite::of<ProfilingTest>();
#include "ProfilingTest.moc"
