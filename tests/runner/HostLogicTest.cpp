#include "core/project/edit/Editing.h"
#include "core/tasks/bench/Against.h"
#include "core/tasks/check/Check.h"
#include "core/tasks/profile/Profile.h"
#include "core/tasks/trace/Trace.h"
#include "core/toml/Toml.h"
#include "tests/support/Support.h"

#include <nlohmann/json.hpp>

using namespace kernlathe;
using namespace kernlathe::test;

/// Several programs, named steps, `set`, offsets, `rest` and `define_params`.
class HostLogicTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    const std::string m_case = KERNLATHE_SOURCE_DIR "/tests/cases/host-logic.klathe";
    const std::string m_source = "kernel void k(global int* a, int n) { a[get_global_id(0)] += n; }\n"
                                 "kernel void add0(global int* a) { a[0] += 1; }\n"
                                 "kernel void add1(global int* a) { a[0] += 10; }\n";

    /// Two programs have a kernel k. That of the second gets a pointer three elements into eight.
    Project twoPrograms(const std::string& body, int items)
    {
        m_bench.folder.write("other.cl",
                             "\n\nkernel void k(global int* a)\n{\nint i = get_global_id(0);\n" + body + "\n}\n");
        return m_bench.project(m_source,
                               "[programs.other]\nsources = ['other.cl']\n[data.a]\ncount = 8\n"
                               "[[step]]\nkernel = 'k'\nglobal = 8\nargs = { a = 'a', n = 2 }\n"
                               "[[step]]\nprogram = 'other'\nkernel = 'k'\nargs.a = { data = 'a', offset = 3 }\n"
                               "global = " +
                                   std::to_string(items));
    }

private Q_SLOTS:
    void theCaseMeetsItsExpectationsOnEachRuntime()
    {
        for (const char* name : {"pocl", "rusticl", "oclgrind"}) {
            const Report report = m_bench.projects.run(loadProject(m_case), m_bench.device(name));
            VERIFY_STATUS(report, Ok);
            QCOMPARE(report.totals.at("far.shift").launches, 1U);
        }
    }

    void aKernelsNameMayFollowAnOuterLoop()
    {
        const Report report =
            m_bench.run(m_source, "[data.a]\ncount = 1\n[[step]]\nname = 'outer'\nrepeat = 2\n[[step.steps]]\n"
                                  "repeat = 'outer.iteration + 2'\nkernel = 'add{outer.iteration}'\nglobal = 1\n"
                                  "rest = 'by-name'\n[expect.a]\nfill = 32");
        VERIFY_STATUS(report, Ok);
    }

    void mistakesAreNamed_data()
    {
        QTest::addColumn<QString>("step");
        QTest::addColumn<QString>("message");
        const auto row = [](const QString& step, const QString& message) {
            QTest::newRow(qPrintable(message)) << step << message;
        };
        const QString launch = "kernel = 'k'\nglobal = 1\n";
        row("set = { 'a[8]' = 1 }", "set writes a[8], but the last element is a[7]");
        row("repeat = 9\nset = { 'a[iteration]' = 1 }", "set writes a[8]");
        row("set = { 'a[0].x' = 1 }", "has no 'x'");
        row("set = { 'a[0] + 1' = 1 }", "is not one element");
        row("set = { 'a[0]' = 1.5 }", "1.5");
        row("set = { a = 1 }", "set takes an element in quotes");
        row("set = { a = 'b' }", "two data of one shape");
        row(launch + "args = { a = { data = 'a', offset = 8 }, n = 1 }", "lies beyond 'a'");
        row(launch + "args = { a = { data = 'a', offset = -1 }, n = 1 }", "offset");
        row(launch + "args = { a = { data = 'b', offset = 1 }, n = 1 }", "must start at a multiple of 4");
        row(launch + "args = { a = 'a', n = 'stage.iteration' }", "within a step that has name");
        row(launch + "rest = ['by-name', 'null']", "needs an argument for 'n'");
        row(launch + "rest = 'zero'", "by-name");
        row(launch + "program = 'gone'", "there is no [programs.gone]");
    }

    void mistakesAreNamed()
    {
        QFETCH(QString, step);
        QFETCH(QString, message);
        const Report report =
            m_bench.run(m_source, "[data.a]\ntype = 'int'\ncount = 8\n[data.b]\ntype = 'uchar'\ncount = 8\n[[step]]\n" +
                                      step.toStdString());
        VERIFY_STATUS(report, BadInput);
        VERIFY_HAS(describe(report.diagnostics), message.toStdString());
        QCOMPARE(report.launches, 0U);
    }

    void anErrorInAFurtherProgramIsAtItsOwnLine()
    {
        const Report report = m_bench.projects.run(twoPrograms("a[i] = unknown;", 1), m_bench.device());
        VERIFY_STATUS(report, BuildFailed);
        VERIFY_HAS(describe(report.diagnostics), "other.cl:6:8: error");
    }

    void aCheckFollowsProgramsAndOffsets()
    {
        for (const char* name : {"pocl", "oclgrind"}) {
            VERIFY_STATUS(m_bench.perform(CheckRequest{twoPrograms("a[i] += a[-3];", 5), m_bench.device(name)}).report,
                          Ok);
            const CheckResult result = m_bench.perform(CheckRequest{twoPrograms("a[i] = 1;", 6), m_bench.device(name)});
            QCOMPARE(result.faults.size(), 1U);
            QCOMPARE(result.faults[0].kernel, "other.k");
            VERIFY_HAS(describe(result.report.diagnostics), "other.cl:6");
            VERIFY_HAS(describe(result.report.diagnostics), "a[8]");
        }
    }

    void theDebuggerAndTheProfilerFollowThemToo()
    {
        const Project project = twoPrograms("a[i] *= 7;", 5);
        TraceRequest request{project, m_bench.device()};
        request.target = WriterOfElement{"a", {4}};
        const TraceResult traced = m_bench.perform(request);
        VERIFY_STATUS(traced.report, Ok);
        const Json json = toJson(traced);
        QCOMPARE(json["kernel"].dump() + json["work_item"].dump(), "\"other.k\"[1]");
        VERIFY_HAS(json.dump(), "\"writes\":[{\"data\":\"a\",\"index\":4,\"value\":14");

        const ProfileResult profile = m_bench.perform(ProfileRequest{project, m_bench.device()});
        VERIFY_STATUS(profile.report, Ok);
        QCOMPARE(profile.kernels.size(), 2U);
        VERIFY_HAS(toJson(profile).dump(), "other.cl\",\"line\":6,\"executions\":5");
    }

    void aBaselineKeepsTheSourceOfEveryProgram()
    {
        Project before = twoPrograms("a[i] = 5;", 5);
        before.root.set({key::expect, "a", key::values}, Value::typed("[2, 2, 2, 5, 5, 5, 5, 5]"));
        const Report report = m_bench.projects.run(before, m_bench.device());
        VERIFY_HAS(*report.source, "a[i] = 5;");
        const AgainstResult result = m_bench.perform(AgainstRequest{.project = twoPrograms("a[i] = 6;", 5),
                                                                    .device = m_bench.device(),
                                                                    .other = before,
                                                                    .otherSource = report.writtenSource});
        VERIFY_STATUS(result.report, Ok);
        VERIFY_HAS(describe(result.report.diagnostics), "differ");
    }

    void renamingKeepsWhatIsTakenByName()
    {
        Project project = loadProject(m_case);
        Report ignored;
        const auto program = m_bench.projects.compile(project, m_bench.device(), ignored);
        for (const char* name : {"state", "weight", "EXTRA", "marks"})
            rename(project, name, std::string(name) + "_renamed", program.get());
        VERIFY_STATUS(m_bench.projects.run(parseProject(patchToml("", project.root), m_case), m_bench.device()), Ok);
    }

    void eachWorkItemHasItsOwnCopyOfAStruct()
    {
        const Report report = m_bench.run(
            "typedef struct { float2 p; int n[3]; struct { char c; long l; } in; } S;\n"
            "kernel void k(S s, global S* o) { int i = get_global_id(0); s.n[0] += i; o[i] = s; o[i].p.x = i; }",
            "[data.o]\ncount = 61\n[[step]]\nkernel = 'k'\nglobal = 61\nargs = { s = { n = [5, 6, 7] }, o = 'o' }\n"
            "[expect.o]\nformula = { p = ['i', 0], n = ['5 + i', 6, 7] }");
        VERIFY_STATUS(report, Ok);
    }
};

static const Suite hostLogicSuite = Suite::of<HostLogicTest>();
#include "HostLogicTest.moc"
