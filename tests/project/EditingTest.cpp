#include "core/project/edit/Editing.h"

#include "core/base/Files.h"
#include "core/project/edit/Inference.h"
#include "core/toml/Toml.h"
#include "tests/support/Support.h"

#include <QRegularExpression>

using namespace kernlathe;
using namespace kernlathe::test;

class EditingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void restTakesOnlyDataAndParameters()
    {
        const Project project = parseProject("format = 1\nprogram.sources = ['k.cl']\nparams.gain = 1\n"
                                             "step = [{ kernel = 'k', global = 1, rest = ['by-name'] }]",
                                             "p.klathe");
        QVERIFY(isMentioned(project, "gain"));
        QVERIFY(!isMentioned(project, "frame"));
        QVERIFY(!isMentioned(project, "mouse"));
    }

    void aNameChangesWhereItIsMeantAndNowhereElse()
    {
        const auto text = [](const std::string& name) {
            return QString(
                       "format = 1\nprogram = { sources = ['file.cl'], defines = { file = 'file({@.count})' } }\n"
                       "data.@ = { file = 'file.png' }\ndata.b = { like = '@', count = 'profile + @.width' "
                       "}\nexpect.@.fill = 0\n"
                       "step = [{ kernel = 'file', global = ['@.count'], swap = ['@', 'b'], args = { file = '@' } }]")
                .replace("@", name.c_str())
                .toStdString();
        };
        Project project = parseProject(text("file"), "p.klathe");
        rename(project, "file", "photo");
        QCOMPARE(formatValue(project.root), formatValue(parseToml(text("photo"), "")));
        VERIFY_HAS(refusalOf([&] { rename(project, "photo", "b"); }), "is taken");
        VERIFY_HAS(refusalOf([&] { rename(project, "photo", "a b"); }), "cannot be a name");
    }

    void aWordThatIsAlsoANameStaysWhenTheNameChanges()
    {
        Project project = parseProject("format = 1\nprogram.sources = 'k.cl'\nparams.total = 1\n"
                                       "tune = { goal = 'total', require = 'total > 0' }",
                                       "p.klathe");
        rename(project, "total", "sum");
        QCOMPARE(project.root.find(Path{"tune", "goal"})->text, "total");
        QCOMPARE(project.root.find(Path{"tune", "require"})->text, "sum > 0");
    }

    void aPictureThatReplacesDataTakesItsOldSizeAway()
    {
        Project project = parseProject(
            "format = 1\nprogram.sources = 'k.cl'\ndata.a = { pixels = 'rgb8', size = [4, 4], fill = 1 }", "p.klathe");
        replaceFile(project, "a", KERNLATHE_SOURCE_DIR "/kernels/samples/hills.png");
        QCOMPARE(joined(namesOf(dataNamed(project, "a").items)), "pixels, file");
    }

    void theManualDescribesEveryKeyOfTheSchema()
    {
        const std::string manual = readFile(KERNLATHE_SOURCE_DIR "/docs/project-file.md", {1 << 20});
        for (const KeyRule& rule : projectSchema()) {
            const QString name = QString::fromStdString(std::string(rule.name));
            QVERIFY2(
                QString::fromStdString(manual).contains(QRegularExpression("[`[]" + name + "\\b|\\b" + name + " =")),
                qPrintable(name));
        }
    }

    void aMovedProjectStillFindsTheIncludesOfItsOptions()
    {
        const Folder folder;
        Project project = parseProject("format = 1\nprogram = { sources = 'k.cl', options = '-w -I \"my inc\"' }",
                                       folder.path("p.klathe"));
        moveProject(project, folder.path("sub/p.klathe"));
        QCOMPARE(project.root.find(Path{"program", "options"})->text, "-w \"-I../my inc\"");
    }

    void stepsKeepTheirCommentsWhenOthersComeAndGo()
    {
        const std::string first = "[[step]] # One.\nkernel = 'a' # Its kernel.\n";
        const std::string second = "\n[[step]]\nkernel = \"b\"\n";
        const std::string rest = "[expect.x] # Last.\nfill = 1\n";
        Value root = parseToml(first + rest, "");
        appendTo(root, {"step"}, Value::typed("{ kernel = 'b' }"));
        QCOMPARE(patchToml(first + rest, root), first + second + rest);
        removeStep(root, {"step", "1"});
        QCOMPARE(patchToml(first + second + rest, root), first + "\n" + rest);
    }
};

static const Suite editingSuite = Suite::of<EditingTest>();
#include "EditingTest.moc"
