#include "core/offload/Executor.h"
#include "tests/support/Simulation.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// Faults that rusticl and PoCL really have. The layer only renames them, so that no rule knows them.
class RealFaultsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    const std::string m_copies = R"(
        typedef struct FIELDS T;
        T turned(T p) { p.r ^= 5; p.g += 1; return p; }
        kernel void k(global const T* s, global T* d)
        {
            int i = get_global_id(0);
            local T shared[8];
            T p = s[i], q = p, zero = {0}, given = {s[i].g, s[i].r};
            q.r = p.g;
            q.g = p.r * 3;
            d += 8 * i;
            d[0] = q;
            d[1] = turned(turned(s[i]));
            d[2] = i & 1 ? p : zero;
            d[3] = d[4] = given;
            shared[i] = q;
            d[5] = shared[i];
            for (T each = p; each.r == p.r; ++each.r)
                *(d + 6) = each;
            d[7].r = p.r;
            d[7].g = p.g;
        })";

private Q_SLOTS:
    void structsAreRightOnRusticl_data()
    {
        QTest::addColumn<QString>("faults");
        QTest::addColumn<QString>("origin");
        QTest::newRow("by name") << "" << "a built-in rule";
        QTest::newRow("unknown") << "platform=Acme;device=Anvil" << "in a probe";
    }

    void structsAreRightOnRusticl()
    {
        QFETCH(QString, faults);
        QFETCH(QString, origin);
        const Simulation simulation{faults, "rusticl"};
        simulation.folder.write("k.cl", R"(
            typedef struct __attribute__((packed)) { uchar tag; uint words[2]; ushort last; } Tight;
            typedef struct __attribute__((packed)) { uchar tag; uint word; } Changed;
            typedef struct { uchar r, g, b; } Pixel;
            kernel void packed(global uint* out, Tight t, Changed c)
            {
                c.word += c.tag;
                out[get_global_id(0)] = t.tag + t.words[get_global_id(0)] + t.last + c.word;
            }
            kernel void swap(global const Pixel* src, global Pixel* dst)
            {
                Pixel p = src[get_global_id(0)], pixel = p;
                pixel.r = p.g;
                pixel.g = p.r;
                dst[get_global_id(0)] = pixel;
            })");
        const std::string start = "format = 1\nprogram.sources = ['k.cl']\n";
        simulation.folder.write(
            "packed.klathe", start +
                                 "data.out.count = 2\n[[step]]\nkernel = 'packed'\nglobal = 2\nargs = { out = 'out', "
                                 "t = { tag = 1, words = [20, 30], last = 400 }, c = { tag = 5, word = 70000 } }\n"
                                 "[expect.out]\nvalues = [70426, 70436]");
        simulation.folder.write(
            "swap.klathe", start +
                               "data.src = { pixels = 'rgb8', count = 9, formula = ['i', 'i + 50', 'i + 100'] }\n"
                               "data.dst.like = 'src'\n[[step]]\nkernel = 'swap'\nglobal = 9\nargs = { src = 'src', "
                               "dst = 'dst' }\n[expect.dst]\nformula = ['i + 50', 'i', 'i + 100']");
        for (const QString& project : {caseFile("structs.klathe"), QString("packed.klathe"), QString("swap.klathe")}) {
            const auto bare = simulation.cli("run --workaround all=off " + project);
            QVERIFY2(bare.status != "ok", qPrintable(project));
            const auto cured = simulation.cli("run " + project);
            QVERIFY2(cured.status == "ok", cured.text.c_str());
            VERIFY_HAS(cured.workarounds, project.contains("swap") ? "struct-by-field" : "struct-by-buffer");
            QCOMPARE(QString::fromStdString(cured.reasons).count(origin),
                     QString::fromStdString(cured.reasons).count('\n'));
        }
        const auto examined = simulation.cli("doctor");
        // No probe launches groups above a driver's stated limit.
        VERIFY_ANSWER(examined, "ok",
                      std::string("host-clock ") + (faults.isEmpty() ? "kernel-group-limit " : "") +
                          "struct-by-buffer struct-by-field");
        QCOMPARE(examined.json["loop_cap"].toInt(), 65535);
    }

    void copiesOfLooseStructsAgreeWithOclgrind_data()
    {
        QTest::addColumn<QString>("fields");
        for (const char* fields : {"{ uchar r, g, b; }", "{ uchar r, g, b[3]; }", "{ ushort r, g, b; }",
                                   "{ uchar r, g; union { uchar b[19], c; }; }",
                                   "__attribute__((packed)) { uchar r; uint g; struct { uchar x; } b; }"})
            QTest::newRow(fields) << fields;
    }

    void copiesOfLooseStructsAgreeWithOclgrind()
    {
        QFETCH(QString, fields);
        const std::string project =
            "defines.FIELDS = '" + QString(fields).replace("{", "{{").replace("}", "}}").toStdString() +
            "'\n[data]\ns = { type = 'uchar', count = '8 * sizeof(T)', formula = 'i + 1' }\n"
            "d = { type = 'uchar', count = '64 * sizeof(T)' }\n[[step]]\nkernel = 'k'\nglobal = 8\n"
            "local = 8\nargs = { s = 's', d = 'd' }";
        const auto outputOn = [&](const char* runtime) {
            const Report report =
                m_bench.projects.run(m_bench.project(m_copies, project), m_bench.device(runtime), {{"d"}});
            return report.finished() ? numbersIn<uint8_t>(report.outputs.at("d")) : std::vector<uint8_t>();
        };
        const std::vector<uint8_t> wanted = outputOn("oclgrind");
        QVERIFY(!wanted.empty());
        QVERIFY(outputOn("rusticl") == wanted);
    }

    void rusticlsKernelTimeIsTheHostsAndItsLoopCapIsWarnedOf()
    {
        const std::string source =
            "kernel void k(global uint* a, int n)\n{\n    for (int i = 0; i < BOUND; ++i)\n"
            "        for (int j = 0; j < 200; ++j)\n            a[get_global_id(0)] += i ^ j;\n}";
        const auto runWith = [&](const std::string& bound, const char* runtime) {
            return m_bench.run(
                source,
                "defines.BOUND = '" + bound +
                    "'\n[data.a]\ncount = 64\n[[step]]\nkernel = 'k'\nglobal = 64\nargs = { a = 'a', n = 9 }",
                runtime);
        };
        const Report few = runWith("300", "rusticl");
        QCOMPARE(describe(few.diagnostics), "");
        QCOMPARE(few.workarounds.size(), 1U);
        QCOMPARE(few.workarounds[0].which, Workaround::HostClock);
        // The driver's own events give one nanosecond.
        QVERIFY(few.timings.kernelMs > 0.01 && few.timings.kernelMs <= few.timings.totalMs);
        VERIFY_HAS(describe(runWith("400", "rusticl").diagnostics),
                   "k.cl:3:5: warning: this driver silently stops a work-item's loops after 65535 iterations");
        VERIFY_HAS(describe(runWith("400", "rusticl").diagnostics), "make up to 80400");
        VERIFY_HAS(describe(runWith("n", "rusticl").diagnostics), "have no bound that Kernlathe can find");
        QCOMPARE(describe(runWith("min(n, 300)", "rusticl").diagnostics), "");
        VERIFY_HAS(describe(runWith("max(min(n, 300), 400)", "rusticl").diagnostics), "make up to 80400");
        QCOMPARE(describe(runWith("n", "oclgrind").diagnostics), "");
    }

    void theExecutorAppliesTheBuiltInRulesInItsCallersProcess()
    {
        const std::vector<Device> devices = listDevices();
        const auto rusticl = std::ranges::find(devices, "rusticl", &Device::platform);
        QVERIFY(rusticl != devices.end());
        Plan plan{{Code::Form::Source, "kernel void k(global int* a) { *a = 7; }"}};
        plan.data.push_back({.name = "a", .shape = {scalarType(Scalar::Int)}, .result = allocateOnHeap(4)});
        plan.steps.push_back({{}, {{"k", {}, {Formula::ofSize(1)}, {}, {}, {{"a", Argument::Kind::Buffer}}}}});
        const Report report = Executor(rusticl->position).run(plan);
        VERIFY_STATUS(report, Ok);
        QCOMPARE(*plan.data[0].result->data(), std::byte{7});
        QCOMPARE(report.workarounds.at(0).which, Workaround::HostClock);
    }

    void aMebibyteOfPrivateMemoryRunsOnPocl()
    {
        for (const QString faults : {"", "platform=Acme"}) {
            const Simulation simulation{faults};
            simulation.folder.write("k.cl",
                                    "kernel void k(global int* out) { int all[262144]; int i = get_global_id(0);\n"
                                    "for (int j = 0; j < 262144; j += 4096) all[j] = j + i;\n"
                                    "out[i] = all[i % 64 * 4096]; }");
            simulation.folder.write("p.klathe",
                                    "format = 1\nprogram.sources = ['k.cl']\ndata.out.count = 4098\n[[step]]\n"
                                    "kernel = 'k'\nglobal = 4098\nargs.out = 'out'\n[expect.out]\n"
                                    "formula = 'i % 64 * 4096 + i'");
            QCOMPARE(simulation.cli("run p.klathe --workaround all=off").status, "crashed");
            VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "small-groups");
        }
    }
};

static const Suite realFaultsSuite = Suite::of<RealFaultsTest>();
#include "RealFaultsTest.moc"
