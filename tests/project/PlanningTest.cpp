#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// What is found before any launch.
class PlanningTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    const std::string m_source = R"(
        typedef struct { int a; float2 v; } S;
        kernel void k(global const int* in, global int* out, int n) { out[get_global_id(0)] = in[get_global_id(0)] + n; }
        kernel void inc(global int* a) { a[get_global_id(0)] += 1; }
        kernel void byValue(S s, uchar c) {}
        kernel void scratch(local int* t, constant int* c) {}
        kernel void own(global int* a) { local int t[400000]; t[a[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); a[1] = t[a[2]]; }
        __attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed() {}
        kernel void look(read_only image2d_t image, global float4* a) { a[0] = read_imagef(image, (int2)(0)); }
        kernel void three(global uchar3* a) {})";

    Report run(const std::string& toml) { return m_bench.run(m_source, toml); }

    Array contents(const std::string& data)
    {
        const Report report = run("[data]\na = {" + data + "}\n[[step]]\nkernel = 'fixed'\nglobal = 4");
        return report.inputs.at("a");
    }

private Q_SLOTS:
    void mistakesAreExplained_data()
    {
        QTest::addColumn<QString>("data");
        QTest::addColumn<QString>("step");
        QTest::addColumn<QString>("message");
        const auto row = [](const QString& data, const QString& step, const char* message) {
            QTest::newRow(message) << data << step << message;
        };
        const QString ab = "a = { type = 'int', count = 64 }\nb = { like = 'a' }";
        const QString k = "kernel = 'k'\nargs = { in = 'a', out = 'b', n = 1 }\n";
        const QString inc = "kernel = 'inc'\nargs.a = 'a'\nglobal = 1\n";
        const QString byValue = "kernel = 'byValue'\nglobal = 1\n";
        const QString look = "kernel = 'look'\nglobal = 1\nargs = { image = 'a', a = 'a' }";
        row(ab, k + "global = [64, 10]\nlocal = [8, 4]",
            "local size 4 does not divide the global size 10 in dimension 1. Local sizes that fit: 1, 2, 5, 10");
        row(ab, k + "global = 8192\nlocal = 8192", "4096 more than the device's limit of 4096");
        row(ab, k + "global = [8, 8]\nlocal = 8", "global has 2 values, and local has 1");
        row(ab, k + "global = 0", "global is 0");
        row(ab, k + "global = 'a.count / 2.5'", "global is 25.6");
        row(ab, k + "global = '64 - 32 * iteration'\nrepeat = 3", "global is 0; it must be");
        row(ab, k + "global = 'a.cuont'", "Did you mean 'count'?");
        row(ab, "kernel = 'incc'\nglobal = 1", "Did you mean 'inc'?");
        row(ab, "kernel = 'fixed'\nglobal = 8\nlocal = 8", "requires a local size of 4x1x1");
        row(ab, "kernel = 'scratch'\nglobal = 1\nargs = { t = { local = 16777216 }, c = 'a' }",
            "needs 67108864 bytes (64 MiB) of local memory");
        row(ab, "kernel = 'own'\nglobal = 1\nargs.a = 'a'", "of local memory");
        row("a = { type = 'int', count = 4000000 }",
            "kernel = 'scratch'\nglobal = 1\nargs = { t = { local = 1 }, c = 'a' }", "limit for constant memory");
        row("a = { type = 'int', count = 30000000000, fill = 1 }", inc, "largest allocation");
        row("a = { type = 'int', size = [4000000000, 4000000000, 4000000000] }", inc, "is too large");
        row("a = { type = 'Sx', count = 1 }", inc, "unknown type 'Sx'");
        row("a = { type = 'int' }", inc, "needs 'count'");
        row("a = { type = 'int', count = 3, values = [1, 2] }", inc, "values has 2 entries");
        row("a = { type = 'int', values = [1, 1.5] }", inc, "a[1]: 1.5 does not fit an int");
        row("a = { type = 'int', count = 4, fill = 'i' }", inc, "'i' can only be used in a formula");
        row("a = { type = 'int', count = 900000, formula = '1 / (i % 300000 - 70000)' }", inc,
            "at element 70000, a: division by zero");
        row("a = { like = 'b' }\nb = { like = 'a' }", inc, "in a circle: a -> b -> a");
        row("a = { type = 'int', file = 'absent.npy' }", inc, "absent.npy': No such file");
        row("a = { type = 'int', count = 64, pin = 256 }", inc, "write 64 or \"256 bytes\"");
        row("a = { type = 'int', count = 64, pin = '1 KiB' }", inc, "pin of 1 KiB exceeds");
        row("a = { type = 'int', count = 64, pin = '3 bytes' }", inc, "less than one element");
        row("a = { type = 'int', count = 64, pin = 8, memory = 'pageable' }", inc, "must be \"pinned\"");
        row(ab, byValue + "args = { s = {}, c = 300 }", "c: 300 does not fit a uchar");
        row(ab, byValue + "args = { s = {}, c = '200 * iteration' }\nrepeat = 3", "c: 400 does not fit");
        row(ab, byValue + "args = { s = { aa = 1 }, c = 1 }", "s has no field 'aa'");
        row(ab, byValue + "args = { s = { v = [1, 2, 3] }, c = 1 }", "s.v is a float2, which takes 2 values, not 3");
        row(ab, byValue + "args = { s = {}, c = 'a' }", "'a' is data, not a number");
        row("a = { pixels = 'gray8', size = [100000, 1] }", look, "the device's largest image2d_t");
        row("a = { type = 'double', count = 4 }", look, "of 8, 16 or 32 bits");
        row("a = { type = 'int', count = 4 }\nb = { type = 'int', count = 8 }", inc + "swap = ['a', 'b']",
            "two data of one shape");
        row(ab, inc + "until = 'a[64] == 0'", "there is no element 64");
        row(ab, inc + "split = { by = 'elements', halo = 1 }", "updates 'a' in place");
        row(ab, k + "global = 'a.count'\nsplit = { by = 'elements', whole = ['b'] }",
            "writes 'b', which is listed under 'whole'");
        row(ab, k + "global = 64\nsplit = { by = 'elements', chunk = 10 }",
            "nothing in the step depends on the size of a piece");
        row(ab, k + "global = 'a.count'\nlocal = 8\nsplit = { by = 'elements', chunk = 20 }",
            "in a piece of 20 elements");
        row("a = { type = 'int', count = 4 }\nb = { type = 'int', count = 8 }",
            k + "global = 1\nsplit = { by = 'elements' }", "equal counts");
    }

    void mistakesAreExplained()
    {
        QFETCH(const QString, data);
        QFETCH(const QString, step);
        QFETCH(const QString, message);
        const Report report = run(("[data]\n" + data + "\n[[step]]\n" + step).toStdString());
        VERIFY_HAS(describe(report.diagnostics), message.toStdString());
        VERIFY_STATUS(report, BadInput);
        QCOMPARE(report.launches, 0U);
        QVERIFY(report.diagnostics.back().place.line > 0);
    }

    void likelyMistakesGetWarnings()
    {
        const auto warnings = [&](const std::string& step) {
            return describe(run("[data]\nrgb = { pixels = 'rgb8', size = [8, 8] }\nraw = { type = 'uint4', size = [8, "
                                "8] }\nf = { type = 'double', count = 8 }\n"
                                "[[step]]\nglobal = 1\n" +
                                step)
                                .diagnostics);
        };
        VERIFY_HAS(warnings("kernel = 'three'\nargs.a = 'rgb'"),
                   "warning: 'rgb' is packed, 3 bytes an element, but uchar3* steps 4. Use uchar* with vload3");
        VERIFY_HAS(warnings("kernel = 'look'\nargs = { image = 'raw', a = 'f' }"),
                   "warning: 'raw' holds plain integers, for which read_imagef");
        VERIFY_HAS(warnings("kernel = 'look'\nargs = { image = 'rgb', a = 'f' }"),
                   "warning: 'f' holds double, and the kernel takes its bytes for float4");
        VERIFY_HAS(warnings("kernel = 'scratch'\nargs = { t = { local = 4 }, c = 'raw' }"),
                   "warning: kernel 'scratch' uses local memory");
    }

    void optionsAndDefinesStayWhatTheyAre()
    {
        const std::string step = "\n[[step]]\nkernel = 'fixed'\nglobal = 4";
        VERIFY_HAS(describe(run("options = '-w stray'" + step).diagnostics), "'stray' is not a build option");
        VERIFY_HAS(describe(run("defines.A = \"1\\n#error injected\"" + step).diagnostics), "must stay on one line");
        VERIFY_HAS(describe(run("defines.'A B' = 1" + step).diagnostics), "cannot be the name of a macro");
        QCOMPARE(run("standard = 'cl3.0'\noptions = ' -w   -D X=2 -cl-mad-enable'" + step).buildOptions,
                 "-cl-std=CL3.0 -w -cl-mad-enable");
    }

    void randomIsSplitMix64()
    {
        // The generator's published first outputs for the seed 1234567.
        QCOMPARE(numbersIn<uint64_t>(contents("type = 'ulong', count = 3, random = { seed = 1234567 }")),
                 (std::vector<uint64_t>{6457827717110365317U, 3203168211198807973U, 9817491932198370423U}));
        QCOMPARE(numbersIn<float>(contents("type = 'float', count = 1, random = { seed = 1234567, min = 2, max = 4 }"))
                     .at(0),
                 static_cast<float>(2 + 2 * (6457827717110365317.0 / 0x1p64)));
        const std::vector<int8_t> dice =
            numbersIn<int8_t>(contents("type = 'char2', count = 500, random = { seed = 1, min = -2, max = 3 }"));
        QCOMPARE(std::set(dice.begin(), dice.end()), (std::set<int8_t>{-2, -1, 0, 1, 2, 3}));
    }

    void formulasSeeCoordinatesAndSkipPadding()
    {
        const Array array = contents(
            "type = 'ushort', size = [1, 2, 2], row_align = 4, formula = '1000 * i + 100 * z + 10 * y + x + a.pitch'");
        QCOMPARE(numbersIn<uint16_t>(array), (std::vector<uint16_t>{4, 0, 1014, 0, 2104, 0, 3114, 0}));
    }

    void aMismatchNamesTheFirstAndTheWorst()
    {
        const auto expecting = [&](const std::string& expectation) {
            return run(
                "[data.a]\ntype = 'float2'\nsize = [2, 2]\nvalues = [[1, nan], [100, 0], [1.0000001, -0.0], [5, 7]]\n"
                "[[step]]\nkernel = 'fixed'\nglobal = 4\n[expect.a]\n" +
                expectation);
        };
        const Report wrong = expecting("values = [[1, nan], [101, 0], [1, 0], [5, 9]]");
        VERIFY_STATUS(wrong, Mismatch);
        VERIFY_HAS(describe(wrong.diagnostics),
                   "'a' differs in 3 of 4 elements. The first is at x=1, y=0 (x): 100 where 101 is expected. "
                   "The worst is at x=1, y=1 (y): 7 where 9 is expected.");
        QCOMPARE(expecting("values = [[1, nan], [100, 0], [1, 0], [5, 7]]\nulp = 1").status, Status::Ok);
        QCOMPARE(expecting("values = [[1, nan], [101, 0], [1, 0.25], [5, 7]]\nrel = 0.01\nabs = 0.25").status,
                 Status::Ok);
        QCOMPARE(expecting("values = [[1, 0], [100, 0], [1, 0], [5, 7]]\nabs = inf").status, Status::Mismatch);
    }
};

static const Suite planningSuite = Suite::of<PlanningTest>();
#include "PlanningTest.moc"
