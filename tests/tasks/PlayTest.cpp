#include "core/tasks/run/PrintedData.h"
#include "core/tasks/run/Run.h"
#include "tests/support/Support.h"

#include <nlohmann/json.hpp>

using namespace kernlathe;
using namespace kernlathe::test;

/// Frames, runs that stop early, and the data that `run` prints.
class PlayTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    const std::string m_source = "kernel void k(global const int* a, global int* b, int n) "
                                 "{ size_t i = get_global_id(0); b[i] = 2 * a[i] + n; }";

    /// After frame f, each element is its first value doubled f + 1 times, plus 0, 1, 4, 11, 26…
    static std::string doubling(const std::string& memory = "auto", const std::string& more = "")
    {
        return "[play]\ncarry.a = 'b'\n[data]\na = { type = 'int', values = [1, 2], memory = '" + memory +
               "' }\nb = { like = 'a', memory = '" + memory +
               "' }\n[[step]]\nkernel = 'k'\nglobal = 'a.count'\nargs = { a = 'a', b = 'b', n = 'frame' }\n" + more;
    }

    RunResult play(const std::string& toml, RunRequest request, std::string_view device = "pocl")
    {
        request.project = m_bench.project(m_source, toml);
        request.device = m_bench.device(device);
        request.printed.emplace_back("b");
        return m_bench.perform(request);
    }

    static std::string printedBy(const RunResult& result)
    {
        return result.report.finished() ? toJson(result)["printed_data"]["b"].dump()
                                        : describe(result.report.diagnostics);
    }

    Finished cli(const QString& arguments) const
    {
        return finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                    QProcess::splitCommand(arguments + " --device pocl"), m_bench.folder));
    }

private Q_SLOTS:
    void carriedDataStaysOnTheDevice()
    {
        for (const char* device : {"pocl", "rusticl", "oclgrind"}) {
            for (const char* memory : {"auto", "pinned", "pageable"}) {
                const RunResult result = play(doubling(memory), {.frames = 5}, device);
                QCOMPARE(printedBy(result), "[58,90]");
                QVERIFY(result.report.bytesUploaded <= 8 && result.report.bytesDownloaded <= 8);
            }
        }
        QCOMPARE(printedBy(play(doubling("pinned", "split = { by = 'elements', chunk = 1 }"), {.frames = 5})),
                 "[58,90]");
        QCOMPARE(printedBy(play(doubling("auto", "repeat = 2\nswap = ['a', 'b']"), {.frames = 2})), "[19,35]");
    }

    void aStateThatTheDeviceHasLostComesFromTheHost()
    {
        const RunResult third = play(doubling(), {.frames = 3, .keepsCopies = true});
        QCOMPARE(printedBy(play(doubling(), {})), "[2,4]");
        for (const char* device : {"pocl", "rusticl"})
            QCOMPARE(printedBy(play(doubling(), {.start = third.next, .frames = 2}, device)), "[58,90]");
    }

    void aNewContextBetweenFramesChangesNoResult()
    {
        const std::string counting =
            "[play]\ncarry.a = 'b'\n[workarounds]\nrecycle-context = 'on'\n[data]\n"
            "a = { type = 'int', count = 1 }\nb.like = 'a'\n[[step]]\nkernel = 'k'\nglobal = 1\n"
            "args = { a = 'a', b = 'b', n = '1 - frame' }";
        // 2f + 1 - f is f + 1, so the last frame is only right if no earlier one was lost.
        QCOMPARE(printedBy(play(counting, {.frames = 400})), "[400]");
    }

    void timeAndTheMouseYieldToTheProjectsOwnNames()
    {
        const auto valueOf = [&](const std::string& expression, const std::string& more = "") {
            return printedBy(play(more +
                                      "\n[data.a]\ntype = 'int'\ncount = 1\n[data.b]\nlike = 'a'\n[[step]]\nkernel = "
                                      "'k'\nglobal = 1\nargs = { a = 'a', b = 'b', n = '" +
                                      expression + "' }",
                                  {.frames = 4}));
        };
        QCOMPARE(valueOf("time * 120 + mouse.x + mouse.y + mouse.down"), "[6]");
        QCOMPARE(valueOf("time", "[play]\nrate = 0.5"), "[6]");
        QCOMPARE(valueOf("frame + time", "[params]\nframe = 20\ntime = 3"), "[23]");
        QCOMPARE(valueOf("mouse.count", "[data.mouse]\ntype = 'int'\ncount = 9"), "[9]");
        VERIFY_HAS(valueOf("mouse.z"), "but no 'mouse.z'");
        VERIFY_HAS(valueOf("0", "[play]\nrate = 'time'"), "in a circle");
        VERIFY_HAS(valueOf("0", "[play]\nrate = 0"), "from 0.01 to 10,000");
        VERIFY_HAS(valueOf("0", "[play]\ncarry.c = 'b'"), "there is no data 'c'");
        VERIFY_HAS(valueOf("0", "[play]\ncarry.c = 'b'\n[data.c]\ntype = 'float'\ncount = 1"),
                   "carry needs two data of one shape");
    }

    void aRunStopsAfterAnyLaunch()
    {
        const std::string toml =
            doubling("pinned", "repeat = 3\nswap = ['a', 'b']\nuntil = 'b[0] == 0'\n[expect.b]\nfill = 0");
        for (const auto& [launch, wanted] : {std::pair(0, "[2,4]"), {1, "[4,8]"}, {2, "[8,16]"}}) {
            const RunResult result = play(toml, {.stopAfter = launch});
            VERIFY_STATUS(result.report, Ok);
            QCOMPARE(printedBy(result), wanted);
            QVERIFY(result.metExpectations.empty());
        }
        VERIFY_HAS(describe(play(doubling(), {.stopAfter = 1}).report.diagnostics), "cannot stop after launch 1");
    }

    void dataThatALaterLaunchOverwritesHasItsFirstContents()
    {
        const std::string toml = "[data]\na = { type = 'int', values = [1, 2] }\nc.like = 'a'\nb = { like = 'a', fill "
                                 "= 7, memory = 'pinned' }\n"
                                 "[[step]]\nkernel = 'k'\nglobal = 2\nargs = { a = 'a', b = 'c', n = 0 }\n"
                                 "[[step]]\nkernel = 'k'\nglobal = 2\nargs = { a = 'c', b = 'b', n = 0 }";
        QCOMPARE(printedBy(play(toml, {})), "[4,8]");
        QCOMPARE(printedBy(play(toml, {.stopAfter = 0})), "[7,7]");
    }

    void framesAreSavedAsNumberedFiles()
    {
        m_bench.folder.write("play.klathe", "format = 1\nprogram.sources = ['play.cl']\n" + doubling());
        m_bench.folder.write("play.cl", m_source);
        const Finished played = cli("run play.klathe --frames 3 --out-frames b=f.csv --out b=last.csv --print b");
        VERIFY_HAS(played.out, "b (2 int):\n  element 0: 12\n  element 1: 20\n");
        QCOMPARE(m_bench.folder.read("f-0001.csv") + m_bench.folder.read("f-0002.csv"), "5\n9\n12\n20\n");
        QCOMPARE(m_bench.folder.read("last.csv"), "12\n20\n");
        VERIFY_HAS(cli("run play.klathe --frames 3 --in a=f-0002.csv --out-frames b=f.csv").errors,
                   "would replace an input");
        VERIFY_HAS(cli("run play.klathe --print c").errors, "no data 'c'");
    }

    void aMismatchHasItsBoxAndItsDifferences()
    {
        m_bench.folder.write("play.cl", m_source);
        m_bench.folder.write("box.klathe", "format = 1\nprogram.sources = ['play.cl']\n[data]\na = { type = 'int', "
                                           "size = [4, 3] }\nb.like = 'a'\nc.like = 'a'\n"
                                           "[[step]]\nkernel = 'k'\nglobal = 12\nargs = { a = 'a', b = 'b', n = 0 "
                                           "}\n[expect.b]\nformula = 'i == 6 ? 5 : i == 9'");
        const Finished ran = cli("run box.klathe --diff b=d.csv --out c=c.csv --json");
        QCOMPARE(ran.code, 1);
        QCOMPARE(Json::parse(ran.out)["mismatches"].dump(), R"([{"data":"b","count":2,"from":[1,1],"to":[2,2]}])");
        VERIFY_HAS(ran.out, "All lie within x=1 to 2, y=1 to 2.");
        VERIFY_HAS(ran.out, "no step writes 'c'");
        QCOMPARE(m_bench.folder.read("d.csv"), "0,0,0,0\n0,0,5,0\n0,1,0,0\n");
        VERIFY_HAS(cli("run box.klathe --diff a=d.csv").errors, "is not held to an expectation");
    }

    void printedDataKeepsItsStructureAndSumsUpWhatIsLong()
    {
        const Project project = m_bench.project(
            "typedef struct { float2 at; char n[2]; } S; kernel void k(global S* s, global float* f) { "
            "s->n[1] = -3; f[999] = NAN; }",
            "[data]\ns = { type = 'S', values = [{ at = [0.5, '-inf'] }] }\nf = { type = 'float', count = "
            "1000, formula = 'i' }\n[[step]]\nkernel = 'k'\nglobal = 1\nargs = { s = 's', f = 'f' }");
        const Report report = m_bench.projects.run(project, m_bench.device(), {.allWritten = true});
        VERIFY_STATUS(report, Ok);
        QCOMPARE(elementsAsJson(report.outputs.at("s")).dump(), R"([{"at":[0.5,"-inf"],"n":[0,-3]}])");
        VERIFY_HAS(printedText("f", report.outputs.at("f")),
                   "984 more. The numbers range from 0 to 998, with a mean of 499. NaN: 1.");
    }
};

static const Suite playSuite = Suite::of<PlayTest>();
#include "PlayTest.moc"
