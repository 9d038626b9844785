#include "core/base/Files.h"
#include "core/editor/Completion.h"
#include "core/editor/LineDiff.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

class EditorTest : public QObject {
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

    void aDiffHasTheChangedLinesOnly()
    {
        QCOMPARE(lineDiff("one\ntwo\n}\nfour\n", "zero\n}\none\n2\n}\nfour\nfive\n"),
                 "@@ line 1\n+ zero\n+ }\n@@ line 2\n- two\n+ 2\n@@ line 5\n+ five\n");
        QCOMPARE(lineDiff("same\n", "same\n"), "");
    }
};

static const Suite editorSuite = Suite::of<EditorTest>();
#include "EditorTest.moc"
