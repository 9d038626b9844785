#include "tests/support/Simulation.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// Each lint, and the sound code that is nearest to it.
class LintsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    Diagnostics remarksOn(const std::string& body)
    {
        const std::string source =
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\nvoid wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n"
            "kernel void k(global float* f, global double* d, global uchar* u, int n, read_only image2d_t image) {\n"
            "int i = get_global_id(0), id = get_local_id(0); local int t[64];\n" +
            body + "\n}";
        Sources sources{{m_bench.folder.path("k.cl")}};
        sources.unsaved[sources.files[0]] = source;
        return m_bench.runner.read(sources, std::nullopt)->diagnostics;
    }

private Q_SLOTS:
    void onlyAMistakeIsWarnedOf_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("id");
        const auto rows = [](const char* id, const QStringList& bodies) {
            for (const QString& body : bodies)
                QTest::newRow(qPrintable(body.simplified())) << body << id;
        };
        rows("divergent-barrier", {"if (i >= n) return; barrier(CLK_LOCAL_MEM_FENCE);", "if (id < 4) { wait(); }",
                                   "int j = 2 * id + 1; for (int s = 0; s < 3; ++s) { if (n && j < s) {} else "
                                   "barrier(CLK_LOCAL_MEM_FENCE); }",
                                   "if (n) { if (!(id & 1)) return; } for (; n > 0; --n) wait();"});
        rows("", {"if (i < n) f[i] = 0; wait();", "wait(); if (i >= n) return; f[i] = 0;",
                  "if (get_group_id(0) >= n) return; wait();", "if (i - id >= n) return; wait();",
                  "if (i / 64 >= n) return; wait();", "if ((i & ~63) >= n) return; wait();",
                  "if (get_global_id(1) >= n) return; wait();", "int j = id; j = n; if (j) wait();",
                  "if (n) { if (id) return; } else { wait(); }"});
        rows("missing-barrier",
             {"t[id] = i; f[i] = t[63 - id];", "t[id] = i; f[i] = t[(id + 1) % 64];", "t[id] = i; f[i] = t[0];"});
        rows("", {"t[id] = i; wait(); f[i] = t[63 - id];", "t[id] = i; f[i] = t[id];",
                  "t[id] = i; if (id == 0) f[0] = t[0];", "t[2 * id] = t[2 * id + 1] = i; f[i] = t[2 * id + 1];"});
        rows("double-literal", {"f[i] = f[i] * 0.5;", "f[i] *= 0.5;", "f[i] = sqrt((float)n) + f[0] / -2.0 * n;"});
        rows("", {"f[i] = f[i] * 0.5f;", "f[i] = 0.5;", "d[i] = f[i] * 0.5;", "f[i] = d[i] * 0.5;",
                  "f[i] = (float)(f[i] * 0.1);", "f[i] = (double)f[i] * 0.1;", "f[i] = f[i] * 1e-60 * 1e70;",
                  "f[i] = 1.0 / 3;"});
        rows("packed-triples", {"f[i] = ((global uchar3*)u)[i].x;"});
        rows("", {"f[i] = vload3(i, u).x + ((global uchar4*)u)[i].x;"});
        rows("image-type", {"f[i] = read_imagef(image, (int2)0).x + read_imageui(image, (int2)0).x;"});
        rows("", {"f[i] = n ? read_imagef(image, (int2)0).x : read_imageui(image, (int2)0).x;"});
        rows("unsized-data", {"}\nkernel void other(global bool* flags) {",
                              "}\ntypedef struct { size_t n[2]; } S; kernel void other(constant S* s) {"});
        rows("", {"}\nkernel void other(local bool* flags, global ulong* sizes) {"});
        rows("", {"f[i] *= 0.5; // lint: allow double-literal",
                  "/* lint: allow image-type, double-literal */\nf[i] *= 0.5;",
                  "f[i] *= 0.5;\n\n// lint: allow-everywhere double-literal"});
        rows("double-literal",
             {"f[i] *= 0.5; // lint: allow image-type", "n = 0; // lint: allow double-literal\nf[i] *= 0.5;"});
    }

    void onlyAMistakeIsWarnedOf()
    {
        QFETCH(QString, body);
        QFETCH(QString, id);
        const Diagnostics remarks = remarksOn(body.toStdString());
        QVERIFY2(remarks.size() == (id.isEmpty() ? 0 : 1), describe(remarks).c_str());
        if (!id.isEmpty())
            VERIFY_HAS(describe(remarks), "[" + id.toStdString() + "]");
    }

    void aDoubleLiteralHasAFixUnlessItIsInAMacro()
    {
        const Fix fix = remarksOn("f[i] = f[i] * 2.5e-1;").at(0).fixes.at(0);
        QCOMPARE(fix.text, "2.5e-1f");
        QCOMPARE(std::tuple(fix.place.line, fix.place.column, fix.length), std::tuple(5, 15, 6));
        QVERIFY(remarksOn("#define HALF 0.5\nf[i] *= HALF;").at(0).fixes.empty());
    }

    void divisionsAndChainsAreOnlyWarnedOfWhereTheyHurt()
    {
        const std::string source =
            "kernel void k(global long* a) { a[0] = a[1] / a[2] + a[3] / 8;\n"
            "a[4] = a[0] && a[1] && a[2] && (a[3] || a[4]) && a[5] && a[6] && a[7] && a[8]; a[5] = a[0] && a[1]; }";
        for (const bool suffers : {false, true}) {
            const Simulation simulation;
            simulation.folder.write("k.cl", source);
            if (suffers)
                simulation.folder.write(
                    "config/kernlathe/rules.toml",
                    "[[rule]]\ndevice = 'pthread*'\nworkarounds = ['flatten-logic', 'compact-div64']");
            const auto answer = simulation.cli("inspect k.cl --device pocl");
            QCOMPARE(answer.status, "ok");
            QCOMPARE(QString::fromStdString(answer.text).count("[long-division]"), suffers ? 1 : 0);
            QCOMPARE(QString::fromStdString(answer.text).count("a chain of 8 "), suffers ? 1 : 0);
        }
    }
};

static const Suite lintsSuite = Suite::of<LintsTest>();
#include "LintsTest.moc"
