#include "core/base/Files.h"
#include "core/tasks/test/TestRun.h"
#include "core/tasks/tune/Tuner.h"
#include "tests/support/Support.h"

#include <fmt/format.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// What the tuner's rewrites do to natural kernels, when they are refused, and where a winner is used.
class RewritingTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    Folder m_cache;

    const Recipe m_forGpu{.isTiled = true,
                          .tile = {8, 2, 1},
                          .group = {4, 2, 1},
                          .hasInterior = true,
                          .isWide = true,
                          .unroll = 9,
                          .restricts = true};
    const Recipe m_forCpu{
        .isTiled = true, .run = 32, .hasInterior = true, .unroll = 9, .restricts = true, .selects = true};

    /// `a` and `b` have 256 ints, and the range is 64.
    static std::string small(const std::string& arguments = "a = 'a', b = 'b'", const std::string& more = "")
    {
        return "[data]\na = { count = 256, type = 'int', formula = 'i * 7 % 64' }\nb = { like = 'a' "
               "}\n[[step]]\nkernel = "
               "'k'\nglobal = 64\nargs = { " +
               arguments + " }\n" + more;
    }

    Optimised optimised(const std::string& source, const std::string& project, const Recipe& recipe,
                        std::string_view name = "pocl")
    {
        Report report;
        const Device device = m_bench.device(name);
        const RunOptions options{.choice = Choice{.rewrites = {{"k", recipe}}}};
        return m_bench.runner.optimise(
            m_bench.projects.plan(m_bench.project(source, project), device, {}, report, options), device);
    }

    Report run(const std::string& source, const std::string& project, const RunOptions& options = {})
    {
        return m_bench.projects.run(m_bench.project(source, project), m_bench.device(), {.allWritten = true}, options);
    }

    static std::string refusalIn(const Optimised& result)
    {
        const std::optional<Diagnostic>& refusal = result.kernels.at(0).refusal;
        return refusal ? fmt::format("{}: {}", refusal->place.line, refusal->message) : "applied";
    }

    /// Empty if all outputs have the same bytes.
    std::string differenceUnder(const Choice& choice, const std::string& source, const std::string& project)
    {
        std::map<std::string, std::vector<uint8_t>> written;
        for (const Choice& each : {Choice{}, choice}) {
            const Report report = run(source, project, {.recovers = false, .choice = each});
            if (report.status != Status::Ok || report.tuned.rewrites.size() != each.rewrites.size())
                return "it failed: " + describe(report.diagnostics);
            for (const auto& [name, array] : report.outputs) {
                if (written.try_emplace(name, numbersIn<uint8_t>(array)).first->second != numbersIn<uint8_t>(array))
                    return name + " differs";
            }
        }
        return written.empty() ? "nothing was compared" : "";
    }

private Q_SLOTS:
    void initTestCase() { qputenv("XDG_CACHE_HOME", m_cache.path().c_str()); }

    void naturalKernelsGiveTheSameBits_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<int>("width");
        QTest::addColumn<bool>("isForGpu");
        for (const char* file : {"natural.cl", "natural-more.cl"}) {
            QTest::addRow("%s, aligned", file) << file << 80 << true;
            QTest::addRow("%s, prime", file) << file << 79 << false;
        }
    }

    void naturalKernelsGiveTheSameBits()
    {
        QFETCH(QString, file);
        QFETCH(int, width);
        QFETCH(bool, isForGpu);
        const std::string source = readFile(KERNLATHE_SOURCE_DIR "/tests/cases/" + file.toStdString(), {limits::MiB});
        Report report;
        const auto program = m_bench.projects.compile(m_bench.project(source, ""), m_bench.device(), report);
        std::string data = "[data]\nbytes = { type = 'uchar', count = 30000, random = { seed = 1 } }\n"
                           "floats = { type = 'float', count = 30000, random = { seed = 2 } }\n";
        std::string steps;
        Choice choice;
        for (const Kernel& kernel : program->kernels) {
            const bool isReal = kernel.parameters[0].spelling == "float*";
            data += fmt::format("{} = {{ like = '{}' }}\n", kernel.name, isReal ? "floats" : "bytes");
            steps += fmt::format("[[step]]\nkernel = '{0}'\nglobal = {1}\nargs = {{ src = '{2}', dst = '{0}', width = "
                                 "{3}, height = 67{4} }}\n",
                                 kernel.name,
                                 kernel.dimensions == 1 ? std::to_string(width * 67) : fmt::format("[{}, 67]", width),
                                 isReal ? "floats" : "bytes", width,
                                 kernel.parameters.size() > 4 ? ", " + kernel.parameters[4].name + " = 2" : "");
            choice.rewrites[kernel.name] = isForGpu ? m_forGpu : m_forCpu;
            if (kernel.name == "saxpy")
                choice.rewrites[kernel.name].tile[1] = choice.rewrites[kernel.name].group[1] = 1;
        }
        QCOMPARE(differenceUnder(choice, source, data + steps), "");
    }

    void theInteriorHasNoClampsAndMovesWords()
    {
        const std::string source =
            "kernel void k(global const uchar* a, global uchar* b, int n) { int x = get_global_id(0); int sum = 0;"
            "for (int i = -1; i <= 1; ++i) sum += a[clamp(x + i, 0, n - 1)]; b[x] = sum / 3; }";
        const std::string project =
            "[data]\na = { count = 64, type = 'uchar', fill = 1 }\nb = { like = 'a' }\n[[step]]\nkernel = 'k'\nglobal "
            "= 64\nargs = { a = 'a', b = 'b', n = 64 }";
        const Optimised result = optimised(
            source, project,
            {.isTiled = true, .tile = {8, 1, 1}, .hasInterior = true, .isWide = true, .unroll = 3, .restricts = true});
        const OptimisedKernel& kernel = result.kernels.at(0);
        QCOMPARE(refusalIn(result), "applied");
        QVERIFY((kernel.tiling->box[0] == Interval{8, 56}));
        QVERIFY((optimised(source, project, {.isTiled = true, .hasInterior = true}).kernels.at(0).tiling->box[0] ==
                 Interval{1, 63}));
        QVERIFY((kernel.constants == std::map<std::string, int64_t>{{"n", 64}}));
        const std::string tile = result.code.text.substr(result.code.text.find("group_1"));
        for (const char* word : {"min(", "max(", "clamp(", "for ("})
            QVERIFY2(tile.find(word) == npos, tile.c_str());
        VERIFY_HAS(tile, "= *(__global uint2*)&a[8 * x_3];");
        VERIFY_HAS(tile, "*(__global uint2*)&b[8 * x_3] = ");
        VERIFY_HAS(result.code.text, "restrict b");
    }

    void whatIsNotProvenIsRefusedWithItsLine_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("reason");
        QTest::addColumn<bool>("takesOthers");
        const QString shared =
            "2: the analysis cannot prove that no other work-item reads or writes the element of 'b'";
        QTest::newRow("barrier") << "b[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE);" << "2: it calls barrier" << true;
        QTest::newRow("local id") << "b[i] = a[get_local_id(0)];" << "2: it calls get_local_id" << true;
        QTest::newRow("group id") << "b[i] = get_group_id(0);" << "2: it calls get_group_id" << true;
        QTest::newRow("local memory") << "local int t[8]; t[i % 8] = 1; b[i] = t[i % 8];" << "2: it uses local memory"
                                      << true;
        QTest::newRow("atomic") << "atomic_inc(b + a[i]);" << "2: it calls atomic_inc" << true;
        QTest::newRow("scatter") << "b[a[i]] = 1;" << shared << true;
        QTest::newRow("one element") << "b[0] = 1;" << shared << true;
        QTest::newRow("pairs") << "b[i / 2] = 1;" << shared << true;
        QTest::newRow("overlapping rows") << "for (int j = 0; j < 4; ++j) b[3 * i + j] = 1;" << shared << true;
        QTest::newRow("wrapping index") << "b[(uchar)(i * 8)] = 1;" << shared << true;
        QTest::newRow("neighbour") << "b[i] = b[i + 1] & 0;" << shared << true;
        QTest::newRow("wider read") << "b[i] = ((global long*)b)[i] & 0;" << shared << true;
        QTest::newRow("goto") << "if (i) goto end; b[i] = 1; end:;" << "2: it uses goto" << false;
        QTest::newRow("printf") << "printf(\"%d\", i);" << "2: it prints" << false;
        QTest::newRow("volatile") << "b[i] = *(volatile global int*)a;" << "2: it uses volatile" << false;
        QTest::newRow("either pointer") << "(a[i] ? a : b)[i] = 1;" << "2: the analysis cannot tell which argument"
                                        << false;
        QTest::newRow("address") << "b[i] = (size_t)a & 1;" << "2: it treats an address as a number" << false;
        QTest::newRow("pragma") << "{\n#pragma OPENCL FP_CONTRACT OFF\n}" << "1: pragmas change the rules" << false;
        QTest::newRow("macro") << "b[i] = 1;\n#define b a\n" << "1: the macro 'b'" << false;
    }

    void whatIsNotProvenIsRefusedWithItsLine()
    {
        QFETCH(QString, body);
        QFETCH(QString, reason);
        QFETCH(bool, takesOthers);
        const std::string source =
            "kernel void k(global int* a, global int* b) { int i = get_global_id(0);\n" + body.toStdString() + " }";
        const std::string project = small("a = 'a', b = 'b'", "local = 8");
        VERIFY_HAS(refusalIn(optimised(source, project, {.isTiled = true, .tile = {2, 1, 1}})), reason.toStdString());
        const Recipe others{.unroll = 8, .restricts = true, .selects = true};
        if (takesOthers)
            QCOMPARE(differenceUnder({.rewrites = {{"k", others}}}, source, project), "");
        else
            VERIFY_HAS(refusalIn(optimised(source, project, others)), reason.toStdString());
    }

    void sharedDataGetsNoRestrictAndIsTiledOnlyInPlace()
    {
        const Recipe recipe{.isTiled = true, .tile = {4, 1, 1}, .isWide = true, .restricts = true};
        const auto source = [](const char* from) {
            return fmt::format("kernel void k(global const int* a, global int* b) {{ int i = get_global_id(0); int t = "
                               "a[{}]; b[i] = 1; b[i + 64] = t + a[i]; }}",
                               from);
        };
        QCOMPARE(refusalIn(optimised(source("i + 1"), small(), recipe)), "applied");
        VERIFY_HAS(refusalIn(optimised(source("i + 1"), small("a = 'a', b = 'a'"), recipe)),
                   "cannot prove that no other");
        QVERIFY(optimised(source("i"), small("a = 'a', b = 'a'"), recipe).code.text.find("restrict b") == npos);
        QCOMPARE(differenceUnder({.rewrites = {{"k", recipe}}}, source("i"), small("a = 'a', b = 'a'")), "");
        // One launch that shares the data is enough.
        VERIFY_HAS(
            refusalIn(optimised(source("i + 1"),
                                small() + "[[step]]\nkernel = 'k'\nglobal = 64\nargs = { a = 'b', b = 'b' }", recipe)),
            "cannot prove that no other");
    }

    void nanAndOverflowStayAsTheyWere()
    {
        const std::string source = R"(kernel void k(global const int* a, global int* b, int n) {
            int i = get_global_id(0);
            float f = a[i] % 3 == 0 ? NAN : a[i] - 30.5f;
            b[4 * i] = as_int(fmin(f, 2.0f) + fmax(1.0f, f));
            b[4 * i + 1] = (uint)(i - 9 + n) / 7u + (uchar)(i * 5) + (char)(i + 100) / 3 + (i - 20) % 6 + ((i - 30) >> 2);
            b[4 * i + 2] = (uint)i * 0x9E3779B9u >> 7 ^ (ulong)(i - 1) % 1000;
            int count = 0;
            for (uchar c = 250 + i % 4; c >= 250 && count < 20; ++c) ++count;
            for (uint u = 3; u <= 3 && count < 40; --u) ++count;
            b[4 * i + 3] = count; })";
        for (Recipe recipe :
             {m_forCpu,
              Recipe{.isTiled = true, .tile = {4, 1, 1}, .hasInterior = true, .isWide = true, .unroll = 32}}) {
            recipe.fixesAll = true;
            QCOMPARE(differenceUnder({.rewrites = {{"k", recipe}}}, source, small("a = 'a', b = 'b', n = -2")), "");
        }
    }

    void aDriverThatCapsLoopsGetsNoLongerOnes()
    {
        const std::string source = "kernel void k(global const int* a, global int* b) { int i = get_global_id(0);"
                                   "for (int j = 0; j < 30000; ++j) b[i] += a[j & 255]; }";
        const Recipe recipe{.isTiled = true, .run = 4};
        QCOMPARE(refusalIn(optimised(source, small(), recipe)), "applied");
        VERIFY_HAS(refusalIn(optimised(source, small(), recipe, "rusticl")), "stops a work-item's loops");
    }

    void aWinnerIsUsedLaterButOnlyWithItsValues()
    {
        // With `n` as a constant, the loop comes to nothing, so the verdict does not depend on the machine's load.
        const std::string source =
            "kernel void k(global const int* a, global int* b, uint n, float gain) { uint v = a[0] + 5;\n"
            "for (int j = 0; j < 300000; ++j) v = v * n % 1000003 * n;\n"
            "b[get_global_id(0)] = v + gain + get_local_id(0); }";
        const auto project = [](int n, int gain) {
            return small("a = 'a', b = 'b', n = 'n', gain = 'gain'",
                         fmt::format("local = 1\n[params]\nn = {}\ngain = {}", n, gain));
        };
        const TuneResult tuning =
            m_bench.perform(TuneRequest{m_bench.project(source, project(0, 1)), m_bench.device(), 300});
        VERIFY_STATUS(tuning.report, Ok);
        QVERIFY(tuning.gain() > 2 && tuning.isExhaustive);
        VERIFY_HAS(describe(tuning.report.diagnostics),
                   "k.cl:3:34: note: 'k' gets no coarsening and no interior, because it calls get_local_id");
        VERIFY_HAS(tuning.diff, "with n = 0.");

        Report report = run(source, project(0, 7));
        VERIFY_HAS(toString(report.tuned), "constant integers");
        QCOMPARE(numbersIn<int>(report.outputs.at("b"))[3], 7);
        report = run(source, project(1, 7));
        QCOMPARE(toString(report.tuned), "as written");
        VERIFY_HAS(describe(report.diagnostics), "'k' runs as it is written, because it was tuned for n = 0.");
        QCOMPARE(numbersIn<int>(report.outputs.at("b"))[3], 12);
        QCOMPARE(toString(run(source, project(0, 7), {.rewrites = false}).tuned), "as written");
    }

    void theExamplesPassWithAllRewrites()
    {
        const TestResult result =
            m_bench.perform(TestRequest{.files = findTests({KERNLATHE_SOURCE_DIR "/tests/cases/structs.klathe",
                                                            KERNLATHE_SOURCE_DIR "/tests/cases/pipeline.klathe",
                                                            KERNLATHE_SOURCE_DIR "/tests/cases/logic.klathe",
                                                            KERNLATHE_SOURCE_DIR "/tests/piglit/arithmetic.cl"}),
                                        .device = m_bench.device(),
                                        .rewrites = true});
        VERIFY_STATUS(result.report, Ok);
        for (const FileResult& file : result.files)
            QVERIFY2(file.rewritten > 0, file.path.c_str());
    }
};

static const Suite rewritingTest = Suite::of<RewritingTest>();

#include "RewritingTest.moc"
