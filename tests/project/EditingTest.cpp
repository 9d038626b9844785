#include "core/project/edit/Editing.h"

#include "core/toml/Toml.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

class EditingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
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
