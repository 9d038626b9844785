#include "tests/support/Support.h"

#include <QScopeGuard>

using namespace kernlathe;
using namespace kernlathe::test;

/// Pipelines, splitting, and the bytes that they move.
class StepsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    const std::string m_source = R"(
        kernel void add(global const int* in, global int* out, int n) { out[get_global_id(0)] = in[get_global_id(0)] + n; }
        kernel void step0(global int* a) { a[get_global_id(0)] += 1; }
        kernel void step1(global int* a) { a[get_global_id(0)] *= 3; }
        kernel void odd(global int* out, int n) { if (get_global_id(0) % 2 == n) out[get_global_id(0)] = 5; }
        kernel void smooth(global const int* in, global int* out, constant int* weight, int w, int h, int pitch, int top) {
            int x = get_global_id(0), y = get_global_id(1);
            out[y * pitch + x] = in[max(y - 2, 0) * pitch + x] + weight[1] * in[min(y + 2, h - 1) * pitch + x] + top + y;
        }
        kernel void next(global const uchar* in, global uchar* out, uint n) { uint i = get_global_id(0); out[i] = in[min(i + 1, n - 1)]; })";

    static std::string twoSteps(const std::string& memory, int n, const std::string& contents = "i")
    {
        return QString("[params]\nn = %2\n[data]\na = { type = 'int', count = 1000, formula = '%3', %1 }\nb = { like = "
                       "'a', %1 }\nc = { like = 'a', %1 }\n"
                       "[[step]]\nkernel = 'add'\nglobal = 'a.count'\nargs = { in = 'a', out = 'b', n = 'n' }\n"
                       "[[step]]\nkernel = 'add'\nglobal = 'a.count'\nargs = { in = 'b', out = 'c', n = 1 "
                       "}\n[expect.c]\nformula = '%3 + n + 1'")
            .arg(memory.c_str())
            .arg(n)
            .arg(contents.c_str())
            .toStdString();
    }

private Q_SLOTS:
    void onlyWhatMustMoveDoes_data()
    {
        QTest::addColumn<QString>("runtime");
        QTest::addColumn<QString>("memory");
        QTest::addColumn<int>("moved");
        QTest::addColumn<int>("pinned");
        QTest::newRow("in place on a CPU") << "pocl" << "memory = 'auto'" << 0 << 0;
        QTest::newRow("in place on rusticl") << "rusticl" << "memory = 'auto'" << 0 << 0;
        QTest::newRow("pinned where memory is not shared") << "oclgrind" << "memory = 'auto'" << 4000 << 8000;
        QTest::newRow("pinned") << "pocl" << "memory = 'pinned'" << 4000 << 8000;
        QTest::newRow("pageable") << "pocl" << "memory = 'pageable'" << 4000 << 0;
        QTest::newRow("through a window") << "pocl" << "pin = '1 KiB'" << 4000 << 2048;
    }

    void onlyWhatMustMoveDoes()
    {
        QFETCH(const QString, runtime);
        QFETCH(const QString, memory);
        QFETCH(const int, moved);
        QFETCH(const int, pinned);
        Workbench bench;
        const auto traffic = [&](int n, const std::string& contents) {
            const Report report =
                bench.run(m_source, twoSteps(memory.toStdString(), n, contents), runtime.toStdString());
            return QString("%1%2 up %3 down %4 pinned %5")
                .arg(describe(report.diagnostics).c_str(), report.rebuilt ? "built" : "kept")
                .arg(report.bytesUploaded)
                .arg(report.bytesDownloaded)
                .arg(report.bytesPinned);
        };
        QCOMPARE(traffic(1, "i"), QString("built up %1 down %1 pinned %2").arg(moved).arg(pinned));
        QCOMPARE(traffic(2, "i"), QString("kept up 0 down %1 pinned 0").arg(moved));
        QCOMPARE(traffic(2, "7 - i"), QString("kept up %1 down %1 pinned 0").arg(moved));
    }

    void theMemoryModeCanChangeBetweenRuns()
    {
        for (const char* memory : {"memory = 'auto'", "memory = 'pinned'", "memory = 'zero-copy'", "pin = 7",
                                   "memory = 'pageable'", "memory = 'auto'"}) {
            const Report report = m_bench.run(m_source, twoSteps(memory, 3));
            VERIFY_STATUS(report, Ok);
        }
    }

    void everyRunStartsFromTheFirstContents()
    {
        for (const char* runtime : {"pocl", "oclgrind"}) {
            for (const int n : {0, 1}) {
                const QString toml = QString("[data]\na = { type = 'int', values = [1, 2] }\nz = { like = 'a' "
                                             "}\n[[step]]\nkernel = 'step1'\nglobal = 2\nargs.a = 'a'\n"
                                             "[[step]]\nkernel = 'odd'\nglobal = 2\nargs = { out = 'z', n = %1 "
                                             "}\n[expect]\na.values = [3, 6]\nz.formula = 'i == %1 ? 5 : 0'")
                                         .arg(n);
                const Report report = m_bench.run(m_source, toml.toStdString(), runtime);
                VERIFY_STATUS(report, Ok);
                QVERIFY(n == 0 || report.bytesUploaded == 0);
            }
        }
    }

    void aSmallerRangeLeavesZerosBehind()
    {
        for (const int global : {4, 2}) {
            const QString toml =
                QString("[data]\na = { type = 'int', count = 4, fill = 1 }\nb = { like = 'a' }\n[[step]]\nkernel = "
                        "'add'\nglobal = %1\n"
                        "args = { in = 'a', out = 'b', n = 1 }\n[expect.b]\nformula = 'i < %1 ? 2 : 0'")
                    .arg(global);
            const Report report = m_bench.run(m_source, toml.toStdString());
            VERIFY_STATUS(report, Ok);
        }
    }

    void anOutputThatIsStillHeldIsNotOverwritten()
    {
        const Report first = m_bench.run(m_source, twoSteps("memory = 'auto'", 10));
        const Report second = m_bench.run(m_source, twoSteps("memory = 'auto'", 20));
        QCOMPARE(numbersIn<int>(first.outputs.at("c")).at(5), 16);
        QCOMPARE(numbersIn<int>(second.outputs.at("c")).at(5), 26);
    }

    void swapComesBetweenRepeatsAndNotAfterTheLast()
    {
        for (const char* split : {"", "split = { by = 'elements', chunk = 2 }"}) {
            for (const int repeat : {1, 2, 3}) {
                const QString toml =
                    QString("[data]\na = { type = 'int', count = 5, formula = 'i' }\nb = { like = 'a' "
                            "}\n[[step]]\nkernel = 'add'\nglobal = 'a.count'\n"
                            "args = { in = 'a', out = 'b', n = 'pow(10, iteration + 1)' }\nrepeat = %1\nswap = ['a', "
                            "'b']\n%2\n"
                            "[expect]\nb.formula = 'i + %3'\na.formula = 'i + %4'")
                        .arg(repeat)
                        .arg(split, QString("1").repeated(repeat) + "0", QString("1").repeated(repeat - 1) + "0");
                const Report report = m_bench.run(m_source, toml.toStdString());
                VERIFY_STATUS(report, Ok);
            }
        }
    }

    void repeatsNestAndChooseKernels()
    {
        const Report report = m_bench.run(m_source, "[data.a]\ncount = 3\ntype = 'int'\n[[step]]\nrepeat = "
                                                    "3\n[[step.steps]]\nkernel = 'step0'\nglobal = 1\noffset = 2\n"
                                                    "args.a = 'a'\nrepeat = 'iteration + 1'\n[[step]]\nkernel = "
                                                    "'step{iteration % 2}'\nrepeat = 3\nglobal = 1\nargs.a = 'a'\n"
                                                    "[expect.a]\nvalues = [4, 0, 6]");
        VERIFY_STATUS(report, Ok);
        QCOMPARE(report.launches, 9U);
    }

    void untilReadsOneElement()
    {
        const std::string toml = "[data.a]\ncount = 1000\ntype = 'int'\nmemory = 'pinned'\n[[step]]\nkernel = "
                                 "'step0'\nglobal = 1000\nargs.a = 'a'\nuntil = 'a[999] == 7'\nrepeat = ";
        const Report reached = m_bench.run(m_source, toml + "100");
        VERIFY_STATUS(reached, Ok);
        QCOMPARE(reached.launches, 7U);
        QCOMPARE(reached.bytesUploaded, 0U);
        QCOMPARE(reached.bytesDownloaded, 7 * sizeof(int));
        const Report missed = m_bench.run(m_source, toml + "6");
        VERIFY_STATUS(missed, Mismatch);
        VERIFY_HAS(describe(missed.diagnostics), "'a[999] == 7' was still false after 6 repeats");
    }

    void splitIsRightAtTheSeams()
    {
        for (const char* runtime : {"pocl", "oclgrind"}) {
            for (const int chunk : {1, 2, 3, 5, 22, 23, 99}) {
                const QString toml =
                    QString(
                        "[params]\nrows = 'a.height'\n[data]\na = { type = 'int', size = [3, 23], row_align = 64, "
                        "formula = 'x + y * y' }\n"
                        "b = { like = 'a', pin = %2 }\nw = { values = [0, 1000] }\n[[step]]\nkernel = 'smooth'\nglobal "
                        "= ['a.width', 'rows']\n"
                        "args = { in = 'a', out = 'b', weight = 'w', w = 'a.width', h = 'a.height', pitch = 'a.pitch / "
                        "4', top = 'chunk.start' }\n"
                        "split = { by = 'rows', halo = 2, whole = ['w'], chunk = %1 }\n"
                        "[expect.b]\nformula = 'x + pow(max(y - 2, 0), 2) + 1000 * (x + pow(min(y + 2, 22), 2)) + y'")
                        .arg(chunk)
                        .arg(chunk % 2 == 0 ? "5" : "'auto'");
                const Report report = m_bench.run(m_source, toml.toStdString(), runtime);
                VERIFY_STATUS(report, Ok);
                QCOMPARE(report.launches, static_cast<uint64_t>((22 + chunk) / chunk));
                QCOMPARE(report.bytesDownloaded, chunk >= 23 && runtime[0] == 'p' ? 0 : 23U * 64);
            }
        }
    }

    void imageObjectsCanBeSplit()
    {
        const Report report = m_bench.run(
            "kernel void up(read_only image2d_t a, write_only image2d_t b) {"
            "int2 p = (int2)(get_global_id(0), get_global_id(1));"
            "write_imagef(b, p, read_imagef(a, (int2)(p.x, min(p.y + 1, get_image_height(a) - 1)))); }",
            "[data]\na = { pixels = 'rgb8', size = [5, 11], formula = ['x', 'y', 9] }\nb = { like = 'a' }\n"
            "[[step]]\nkernel = 'up'\nglobal = ['a.width', 'a.height']\nargs = { a = 'a', b = 'b' }\n"
            "split = { by = 'rows', halo = 1, chunk = 3 }\n[expect.b]\nformula = ['x', 'min(y + 1, 10)', 9]");
        VERIFY_STATUS(report, Ok);
    }

    void overlappedPiecesStartFromTheirOwnContents()
    {
        for (const int n : {0, 1}) {
            const QString toml = QString("[data]\nz = { type = 'int', count = 101, memory = 'pinned' }\na = { like = "
                                         "'z', formula = 'i', memory = 'pinned' }\n"
                                         "[[step]]\nkernel = 'odd'\nglobal = 'z.count'\nargs = { out = 'z', n = %1 "
                                         "}\nsplit = { by = 'elements', chunk = 10 }\n"
                                         "[[step]]\nkernel = 'step1'\nglobal = 'a.count'\nargs.a = 'a'\nsplit = { by = "
                                         "'elements', chunk = 7 }\n"
                                         "[expect]\nz.formula = 'i % 2 == %1 ? 5 : 0'\na.formula = '3 * i'")
                                     .arg(n);
            const Report report = m_bench.run(m_source, toml.toStdString());
            VERIFY_STATUS(report, Ok);
            QCOMPARE(report.bytesUploaded, 404U);
            QCOMPARE(report.bytesDownloaded, 808U);
        }
    }

    void dataBetweenSplitStepsStaysOnTheDevice()
    {
        const std::string toml = QString(twoSteps("memory = 'pinned'", 4, "3 * i").c_str())
                                     .replace("[[step]]", "[[step]]\nsplit = { by = 'elements', chunk = 300 }")
                                     .toStdString();
        const Report report = m_bench.run(m_source, toml);
        VERIFY_STATUS(report, Ok);
        QCOMPARE(report.bytesUploaded, 4000U);
        QCOMPARE(report.bytesDownloaded, 4000U);
    }

    void splitDataMayExceedTheLargestAllocation()
    {
        qputenv("POCL_MEMORY_LIMIT", "1");
        const auto restore = qScopeGuard([] { qunsetenv("POCL_MEMORY_LIMIT"); });
        Workbench bench;
        const QString toml =
            QString("[data]\na = { type = 'uchar', count = %1, formula = 'i & 127' }\nb = { like = 'a' }\n"
                    "[expect.b]\nformula = 'min(i + 1, %1 - 1) & 127'\n[[step]]\nkernel = 'next'\nglobal = 'a.count'\n"
                    "args = { in = 'a', out = 'b', n = 'a.count' }\n")
                .arg(bench.device().allocationBytes + 1001);
        VERIFY_HAS(describe(bench.run(m_source, toml.toStdString() + "stream = 'off'").diagnostics),
                   "1001 more than the device's largest allocation");
        const Report report = bench.run(m_source, toml.toStdString() + "split = { by = 'elements', halo = 1 }");
        VERIFY_STATUS(report, Ok);
    }
};

static const Suite stepsSuite = Suite::of<StepsTest>();
#include "StepsTest.moc"
