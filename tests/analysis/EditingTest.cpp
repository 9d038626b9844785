#include "core/project/Editing.h"

#include "core/analysis/Completion.h"
#include "core/analysis/LineDiff.h"
#include "core/compat/BuildLog.h"
#include "core/model/Files.h"
#include "core/model/Text.h"
#include "core/toml/Toml.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// What the window asks of the core while a source or a project is edited.
class EditingTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

private Q_SLOTS:
    void namesAreCompletedByTheirTypesAndScopes()
    {
        const std::string path = canonicalPath(m_bench.folder.write("k.cl", R"(#define LIMIT 4
            typedef struct { float3 at; union { int id; short half_id; }; } Body;
            struct World { Body bodies[LIMIT]; float bounce; };
            Body first(global struct World* world, int skipped) { int local_one; return world->bodies[0]; }
            kernel void k(global struct World* w) { Body body; broken(
            })"));
        const auto program = m_bench.runner.read({.files = {path}, .wantsSymbols = true}, {});
        const auto offered = [&](int line, const char* text) {
            return joined(completionsAt({path, line, text}, program->symbols));
        };
        QCOMPARE(offered(5, "w->bo"), "bodies, bounce");
        QCOMPARE(offered(5, "x = w[f(1)].bodies[2] ."), "at, half_id, id");
        QCOMPARE(offered(5, "first(w, 1).at."), "even, hi, lo, odd, x, y, z");
        QCOMPARE(offered(5, "(*w).bou"), "bounce");
        QCOMPARE(offered(5, "nothing."), "");
        QCOMPARE(offered(4, "local_"), "local_one");
        QCOMPARE(offered(5, "local_"), "");
        QCOMPARE(offered(5, "get_global_"), "get_global_id, get_global_offset, get_global_size");
        QCOMPARE(symbolAt({path, 5, "1 + LIMIT"}, program->symbols)->place.line, 1);
        QCOMPARE(symbolAt({path, 5, "body.id"}, program->symbols)->place.line, 2);
        const CallTip tip = *callTipAt({path, 5, "first(w + min(1, 2), (3"}, program->symbols);
        QCOMPARE(tip.signature, "Body first(global struct World * world, int skipped)");
        QCOMPARE(tip.signature.substr(tip.start, tip.end - tip.start), "int skipped");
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

    void aMovedProjectStillFindsTheIncludesOfItsOptions()
    {
        Project project = parseProject("format = 1\nprogram = { sources = 'k.cl', options = '-w -I \"my inc\"' }",
                                       m_bench.folder.path("p.klathe"));
        moveProject(project, m_bench.folder.path("sub/p.klathe"));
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

    void aDiffHasTheChangedLinesOnly()
    {
        QCOMPARE(lineDiff("one\ntwo\n}\nfour\n", "zero\n}\none\n2\n}\nfour\nfive\n"),
                 "@@ line 1\n+ zero\n+ }\n@@ line 2\n- two\n+ 2\n@@ line 5\n+ five\n");
        QCOMPARE(lineDiff("same\n", "same\n"), "");
    }

    void registersComeFromNvidiasLog()
    {
        const auto registers = registersIn("ptxas info    : Compiling entry function 'sepia' for 'sm_90'\n"
                                           "ptxas info    : Used 18 registers, used 0 barriers\n");
        QVERIFY((registers == std::map<std::string, uint64_t>{{"sepia", 18}}));
    }
};

static const Suite editingSuite = Suite::of<EditingTest>();
#include "EditingTest.moc"
