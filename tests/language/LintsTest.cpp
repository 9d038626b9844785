#include "tests/support/Simulation.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// Each lint, and the sound code that is nearest to it.
class LintsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    Diagnostics remarksOn(const std::string& body) { return programOf(body)->diagnostics; }

    std::shared_ptr<const Program> programOf(const std::string& body)
    {
        const std::string source =
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\nvoid wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n"
            "kernel void k(global float* f, global double* d, global uchar* u, int n, read_only image2d_t image) {\n"
            "int i = get_global_id(0), id = get_local_id(0); local int t[64];\n" +
            body + "\n}";
        Sources sources{{m_bench.folder.path("k.cl")}};
        sources.unsaved[sources.files[0]] = source;
        return m_bench.runner.read(sources, std::nullopt);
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
        rows("packed-triples",
             {"f[i] = ((global uchar3*)u)[i].x;", "global uchar3* p = (global uchar3*)u; p[i] = 0;",
              "global uchar3* p; p = (global uchar3*)u; *(p + i) = 0;", "*(global uchar3*)(u + 3 * i) = 0;",
              ("}\nvoid clear(global uchar3* p) { p[1] = 0; }\n"
               "kernel void other(global uchar* u) { clear((global uchar3*)u);")});
        rows("",
             {"global uchar3* p = (global uchar3*)(u + 3 * i); vstore3((uchar3)1, 0, (global uchar*)p);",
              "float own[4] = {0}; vstore3(*(float3*)own, i, f);", "vstore3(((global float3*)(f + 4 * i))[0], i, f);"});
        const auto read = [](const char* sampler, const char* function, const char* at) {
            return QString("const sampler_t s = %1; f[i] = read_image%2(image, s, (%3)0).x;")
                .arg(sampler, function, at);
        };
        rows("undefined-sampling",
             {read("CLK_NORMALIZED_COORDS_TRUE", "f", "int2"), read("CLK_FILTER_LINEAR", "f", "int2"),
              read("CLK_ADDRESS_REPEAT", "f", "int2"), read("CLK_ADDRESS_MIRRORED_REPEAT", "f", "float2"),
              read("CLK_FILTER_LINEAR", "ui", "float2"), "f[i] = read_imagei(image, CLK_FILTER_LINEAR, (float2)0).x;",
              ("}\nconstant sampler_t smooth = CLK_FILTER_LINEAR;\n"
               "float4 at(read_only image2d_t m, sampler_t s) { return read_imagef(m, s, (int2)0); }\n"
               "kernel void other(read_only image2d_t m, global float4* p) { *p = at(m, smooth);")});
        rows("",
             {read("CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST", "ui", "int2"), read("CLK_FILTER_LINEAR", "f", "float2"),
              read("CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST", "i", "float2")});
        rows("recursion", {"}\nint a(int n) { return n ? a(n - 1) : 0; }\nkernel void other() { a(2);",
                           "}\nint b(int); int a(int n) { return b(n); } int b(int n) { return a(n); }\nkernel void "
                           "other() { a(2);"});
        rows("undefined-function",
             {"int later(int); n = later(n);",
              "}\nint later(int); int a(int n) { return later(n); }\nkernel void other() { a(2);"});
        rows("", {"}\nint b(int); int unused(int n) { return n ? unused(b(n)) : 0;",
                  "wait(); wait(); printf(\"%d\", n);", "int later(int); n = later(n); }\nint later(int n) { return n;",
                  "int later(int); if (0) later(n); n = 1 ? n : later(n);",
                  "uint amd_bfe(uint, uint, uint); int __nv_ffs(int); n = amd_bfe(n, 1, 2) + __nv_ffs(n);",
                  "}\nint lane(void) __asm(\"llvm.nvvm.read.ptx.sreg.laneid\"); kernel void other() { lane();",
                  "int getpid(void); n = getpid(); // lint: allow undefined-function"});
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

    void aLoopsBoundIsSeenHoweverItIsWritten()
    {
        constexpr uint64_t unknown = Kernel::unknownRounds;
        for (const auto& [loop, rounds] : std::initializer_list<std::pair<const char*, uint64_t>>{
                 {"for (int s = 32; s; s /= 2) {}", 6},
                 {"for (int s = 32; s != 0; s = s >> 1) {}", 6},
                 {"int s; for (s = 32, n = 0; 0 < s; s >>= 1, ++n) {}", 6},
                 {"int s = 32; while (s) { f[s] = 0; s /= 2; }", 6},
                 {"for (uint s = n; s > 0; s >>= 1) {}", 32},
                 {"for (int s = 1; s <= 64; s = 2 * s) {}", 7},
                 {"for (int s = 1; s < n; s += s) {}", 31},
                 {"for (int j = 0; j != 10; j = j + 1) {}", 10},
                 {"for (int j = 10; j--;) {}", 10},
                 {"for (int j = 0; n && (j < 10); j += 3) {}", 4},
                 {"int j = 0; while (j < 10) ++j;", 10},
                 {"for (int j = 0; j < n; ++j) {}", unknown},
                 {"for (int j = 0; j != 10; j += 3) {}", unknown},
                 {"for (int j = 0; j < 10 || n; ++j) {}", unknown},
                 {"for (int j = 0; j < 10; --j) {}", unknown},
                 {"for (int s = 32; s; s /= 2) s += n;", unknown},
                 {"int s = 32; while (s) { if (f[0]) s /= 2; }", unknown},
                 {"int s = 32; while (s) { if (f[0]) continue; s /= 2; }", unknown},
                 {"for (;;) {}", unknown}})
            QVERIFY2(programOf(loop)->kernels.at(0).loopRounds == rounds, loop);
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
