#include "core/tasks/trace/Trace.h"

#include "core/tasks/trace/Stepping.h"
#include "core/tasks/trace/Values.h"
#include "tests/support/Support.h"

#include <fmt/format.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// Finding a work-item, recording it, and stepping through its record.
class TraceTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    using Target = decltype(TraceRequest::target);

    TraceResult traced(const Project& project, Target target)
    {
        return m_bench.perform(TraceRequest{project, m_bench.device(), std::move(target)});
    }

    /// The kernel has `a`, which counts from 1, and `b`, of 8 elements each.
    Project simple(const std::string& source, const std::string& more = "") const
    {
        return m_bench.project(source, "[data]\na = { count = 8, formula = 'i + 1' }\nb.like = 'a'\n[[step]]\n"
                                       "kernel = 'k'\nglobal = 'a.count'\nargs = { a = 'a', b = 'b' }\n" +
                                           more);
    }

    static std::string lineOf(const TraceResult& result, size_t at)
    {
        if (at >= result.trace.events.size())
            return result.remark + describe(result.report.diagnostics);
        const Event& event = result.trace.events[at];
        return fmt::format("{}: {}", event.place.line, summaryOf(event));
    }

    static std::string focusOf(const TraceResult& result)
    {
        return fmt::format("{} in {}, {}", toString(result.trace.item), result.trace.item.launch,
                           lineOf(result, result.focus));
    }

    static std::string variablesOf(const Trace& trace, size_t at)
    {
        std::string text;
        for (const VariableInScope& each : variablesAt(trace, at))
            text += fmt::format("{}{}={} ", each.isChanged ? "*" : "", each.name, toText(each.value));
        return text;
    }

private Q_SLOTS:
    void theSimulatorRecordsToo()
    {
        if (qEnvironmentVariableIsSet("KERNLATHE_TEST_DRIVER"))
            QSKIP("Oclgrind is not among that driver's devices.");
        const Project project = simple("kernel void k(global const int* a, global int* b) {\n"
                                       "int8 v = vload8(0, a) * 257; b[get_global_id(0)] = v.s7; }");
        const TraceResult result =
            m_bench.perform(TraceRequest{project, m_bench.device("oclgrind"), WriterOfElement{"b", {3}}});
        VERIFY_HAS(focusOf(result), "v = (257, 514, 771, 1028, 1285, 1542, 1799, 2056)");
    }

    void valuesOfEveryKindAreRecorded()
    {
        const TraceResult result = traced(simple("typedef struct { float2 at; int n[2]; } S;\n"
                                                 "kernel void k(global const float* a, global float* b) {\n"
                                                 "int i = get_global_id(0); bool odd = i & 1; char c = -i;\n"
                                                 "float4 v; v.zx = (float2)(0.1f, a[i] / 0);\n"
                                                 "S s; s.n[1] = 7;\n"
                                                 "long list[3] = {1, 2}; global const float* p = a + i;\n"
                                                 "list[2] = -5; ++p;\n"
                                                 "b[i] += p[-1]; }"),
                                          WorkItem{{3}});
        QCOMPARE(describe(result.report.diagnostics), "");
        const std::vector<std::string> wanted{"2: a → a[0]; b → b[0]",
                                              "3: i = 3; odd = 1; c = -3",
                                              "4: v = (inf, ?, 0.1, ?); read a[3] = 4",
                                              "5: s = {at = (?, ?), n = (?, 7)}",
                                              "6: list = (1, 2, 0); p → a[3]",
                                              "7: list[2] = -5; p → a[4]",
                                              "8: b[3] = 4; read a[3] = 4; read b[3] = 0"};
        QCOMPARE(result.trace.events.size(), wanted.size());
        for (size_t i = 0; i < wanted.size(); ++i)
            QCOMPARE(lineOf(result, i), wanted[i]);
        const Json json = toJson(result);
        QCOMPARE(json["events"][2]["values"].dump(), R"({"v":["inf",null,0.1,null]})");
        QCOMPARE(json["events"][6]["writes"][0].dump(),
                 R"({"data":"b","index":3,"value":4.0,"element":"b[3]","left_out":false})");
    }

    void steppingGoesBothWays()
    {
        m_bench.folder.write("add.h", "void add(int* sum, int n) {\n*sum += n;\n}\n");
        const TraceResult result = traced(simple("#include \"add.h\"\n"
                                                 "kernel void k(global const int* a, global int* b) {\n"
                                                 "int sum = 0;\n"
                                                 "for (int j = 0; j < 3; ++j)\n"
                                                 "    add(&sum, a[j]);\n"
                                                 "b[get_global_id(0)] = sum; }"),
                                          WriterOfElement{"b", {6}});
        const Trace& trace = result.trace;
        QCOMPARE(focusOf(result), "work-item 6 in 0, 6: b[6] = 6");
        QCOMPARE(variablesOf(trace, result.focus), "a=a[0] b=b[0] sum=6 ");
        const size_t call = 3;
        QCOMPARE(variablesOf(trace, call), "a=a[0] b=b[0] *sum=1 j=0 ");
        const size_t inside = stepFrom(trace, call, Stride::Into, Direction::Forward).value();
        QVERIFY(trace.events[inside].place.file.ends_with("add.h"));
        QCOMPARE(variablesOf(trace, inside), "*sum=sum *n=1 ");
        QCOMPARE(callsAt(trace, inside + 1), (std::vector{call, inside + 1}));
        const size_t after = stepFrom(trace, call, Stride::Over, Direction::Forward).value();
        QCOMPARE(lineOf(result, after), "4: j = 1");
        QCOMPARE(stepFrom(trace, inside, Stride::Out, Direction::Forward), after);
        QCOMPARE(stepFrom(trace, inside + 1, Stride::Out, Direction::Back), call);
        QCOMPARE(stepFrom(trace, after, Stride::Over, Direction::Back), call);
        const size_t again = stepFrom(trace, call, Stride::Round, Direction::Forward).value();
        QCOMPARE(variablesOf(trace, again), "a=a[0] b=b[0] *sum=3 j=1 ");
        QCOMPARE(roundAt(trace, again), (std::pair<size_t, size_t>(2, 3)));
        QVERIFY(!stepFrom(trace, 0, Stride::Into, Direction::Back));
    }

    void theWriterIsFoundThroughSwapsAndEarlierLaunches()
    {
        const std::string source = "kernel void k(global const int* a, global int* b) {\n"
                                   "int i = get_global_id(0); if (i > 0)\nb[7 - i] = a[i] + 10; }";
        const Project project = simple(source, "repeat = 3\nswap = ['a', 'b']");
        const TraceResult last = traced(project, WriterOfElement{"b", {2}});
        QCOMPARE(focusOf(last), "work-item 5 in 2, 3: b[2] = 36; read a[5] = 26");
        QCOMPARE(focusOf(traced(project, WriterOfElement{"a", {5}})), "work-item 2 in 1, 3: b[5] = 26; read a[2] = 16");
        QCOMPARE(traced(project, WriterOfElement{"b", {2}, 0}).trace.item.launch, 0);

        TraceResult result = last;
        for (const char* wanted :
             {"work-item 2 in 1, 3: b[5] = 26; read a[2] = 16", "work-item 5 in 0, 3: b[2] = 16; read a[5] = 6"}) {
            result = traced(project, WriterOfRead{result.trace.item, result.trace.events[result.focus].reads.at(0)});
            QCOMPARE(focusOf(result), wanted);
        }
        VERIFY_HAS(
            traced(project, WriterOfRead{result.trace.item, result.trace.events[result.focus].reads.at(0)}).remark,
            "No work-item wrote a[5] before it was read");
        VERIFY_HAS(traced(project, WriterOfElement{"b", {7}}).remark, "No work-item wrote b[7]");
        VERIFY_HAS(traced(simple(source, "[[step]]\nreset = ['b']"), WriterOfElement{"b", {2}}).remark,
                   "No work-item wrote");
    }

    void aReadOfLocalMemoryLeadsToItsOwnRound()
    {
        const Project project = simple("kernel void k(global const int* a, global int* b) {\n"
                                       "local int t[4]; int id = get_local_id(0), sum = 0;\n"
                                       "for (int round = 0; round < 3; ++round) {\n"
                                       "t[id] = 100 * round + get_global_id(0); barrier(CLK_LOCAL_MEM_FENCE);\n"
                                       "sum += t[3 - id]; barrier(CLK_LOCAL_MEM_FENCE); }\n"
                                       "b[get_global_id(0)] = sum; }",
                                       "local = 4");
        const Trace trace = traced(project, WorkItem{{1}}).trace;
        const size_t second = 7;
        QCOMPARE(summaryOf(trace.events.at(second)), "sum = 104; read t[2] = 102");
        QCOMPARE(localReadsAt(trace, second), (std::vector{std::pair<size_t, size_t>(second, 0)}));
        QCOMPARE(focusOf(traced(project, WriterOfRead{trace.item, trace.events[second].reads[0]})),
                 "work-item 2 in 0, 4: t[2] = 102");
    }

    void piecesAndImagesKeepTheIndicesOfTheWholeData()
    {
        QCOMPARE(focusOf(traced(simple("kernel void k(global const int* a, global int* b) {\n"
                                       "b[get_global_id(0)] = a[get_global_id(0)]; }",
                                       "split = { by = 'elements', chunk = 3, halo = 1 }"),
                                WriterOfElement{"b", {5}})),
                 "work-item 3 of piece 1 in 0, 2: b[5] = 6; read a[5] = 6");
        const Project images = m_bench.project(
            "kernel void k(read_only image2d_t a, write_only image2d_t b) { int2 p = (int2)(get_global_id(0), "
            "get_global_id(1));\nwrite_imagef(b, p.yx, read_imagef(a, p) * 2); }",
            "[data]\na = { pixels = 'rgbaf', size = [3, 3], formula = ['x', 'y', 0, 1] }\nb.like = 'a'\n[[step]]\n"
            "kernel = 'k'\nglobal = [3, 3]\nargs = { a = 'a', b = 'b' }");
        QCOMPARE(focusOf(traced(images, WriterOfElement{"b", {2, 1}})),
                 "work-item (1, 2) in 0, 2: b[5] = (2, 4, 0, 2); read a[7] = (1, 2, 0, 1)");
    }

    void theFirstNanIsWhereFiniteNumbersMadeIt()
    {
        const auto first = [&](const std::string& body) {
            return traced(simple("float root(float x) {\nreturn sqrt(x); }\n"
                                 "kernel void k(global const float* a, global float* b) {\n"
                                 "int i = get_global_id(0); float x = a[i], best = -INFINITY + x;\n" +
                                 body + "\nb[i] = x * 2; }"),
                          FirstNan{});
        };
        VERIFY_HAS(focusOf(first("x = 1e38f * (x + root(4 - x)) / 10;")),
                   "work-item 1 in 0, 5: makes a NaN or an infinity");
        QCOMPARE(focusOf(first("x = x / root(4.5f - x);")), "work-item 4 in 0, 2: makes a NaN or an infinity");
        VERIFY_HAS(focusOf(first("float2 v = x; v.y /= x - 7;")), "work-item 6 in 0, 5: makes");
        VERIFY_HAS(first("x = max(best, x) + NAN;").remark, "No arithmetic made a NaN");
        VERIFY_HAS(first("x = max(best, x) + NAN;").remark, "Not tested are ++ and --");
    }

    void aLongRecordKeepsItsStartAndItsEnd()
    {
        const TraceResult result =
            traced(simple("kernel void k(global const int* a, global int* b) { int sum = 0;\n"
                          "for (int j = 0; j < 60000 * (get_global_id(0) == 1); ++j)\nsum += 1;\n"
                          "b[get_global_id(0)] = sum; }"),
                   WriterOfElement{"b", {1}});
        QVERIFY(result.trace.resumesAt);
        QCOMPARE(lineOf(result, 2), "3: sum = 1");
        QCOMPARE(focusOf(result), "work-item 1 in 0, 4: b[1] = 60000");
        VERIFY_HAS(variablesOf(result.trace, result.focus), "sum=60000");
        VERIFY_HAS(describe(result.report.diagnostics), "only its start and its end are kept");
    }

    void twoDevicesPartAtALine()
    {
        if (qEnvironmentVariableIsSet("KERNLATHE_TEST_DEVICE"))
            QSKIP("It is about PoCL and rusticl, and runs where no other device is asked for.");
        const auto parting = [&](const std::string& body) {
            const Project project =
                simple("int shift(void) {\nreturn SHIFT; }\nkernel void k(global const int* a, global int* b) {\n"
                       "int i = get_global_id(0);\n" +
                       body + " }");

            m_bench.folder.write("k.cl", "#ifdef cl_khr_fp64\n#define SHIFT 1\n#else\n#define SHIFT 2\n#endif\n" +
                                             m_bench.folder.read("k.cl"));
            const TraceResult result = m_bench.perform(
                TraceRequest{project, m_bench.device(), WriterOfElement{"b", {3}}, m_bench.device("rusticl")});
            return fmt::format("{} {}", lineOf(result, result.focus), result.remark);
        };
        VERIFY_HAS(parting("int x = i + shift();\nb[i] = x;"), "10: x = 4 The devices part here: x is 4 on ");
        VERIFY_HAS(parting("if (shift() == 1)\ni += 0;\nb[i] = 1;"), "the work-item goes on to line 11 on ");
        VERIFY_HAS(parting("b[i] = i;"), "This work-item has the same values on");
    }

    void theCommandPrintsTheRecordAndRefusesWhatDoesNotExist()
    {
        m_bench.folder.write("p.cl", "kernel void k(global int* b) {\n    b[get_global_id(0) + 1] = 4;\n}\n");
        m_bench.folder.write("p.klathe", "format = 1\nprogram.sources = ['p.cl']\ndata.b.count = 4\n[[step]]\n"
                                         "kernel = 'k'\nglobal = 4\nargs.b = 'b'");
        const auto trace = [&](const QString& flags) {
            return finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                        QProcess::splitCommand("trace p.klathe " + flags), m_bench.folder));
        };
        const Finished found = trace("--element b=2");
        QCOMPARE(found.code, 0);
        VERIFY_HAS(found.out, "Recorded work-item 1 of kernel 'k', in launch 0");
        VERIFY_HAS(found.out, "> p.cl:2             b[get_global_id(0) + 1] = 4;");
        VERIFY_HAS(found.errors, "work-item 3 writes b[4], but the last element is b[3]. That was left out.");
        QCOMPARE(Json::parse(trace("--item 3 --json").out)["events"][1]["writes"][0]["left_out"].dump(), "true");
        for (const auto& [flags, why] : {std::pair("--item 4", "has no work-item 4. Its ids go from (0) to (3)."),
                                         {"--item 0,1", "has no work-item (0, 1)"},
                                         {"--item 0 --launch 1", "there is no launch 1"},
                                         {"--item 0 --piece 1", "has no piece 1"},
                                         {"--item -1", "whole numbers from 0"},
                                         {"--element c=1", "there is no data 'c'"},
                                         {"--element b=4", "has no element 4"},
                                         {"--item 0 --first-nan", "exactly one of"}}) {
            const Finished refused = trace(flags);
            QCOMPARE(refused.code, 2);
            VERIFY_HAS(refused.errors, why);
        }
    }
};

static const Suite traceTest = Suite::of<TraceTest>();

#include "TraceTest.moc"
