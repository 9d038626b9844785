#include "core/tasks/instrumented/DeviceFaults.h"
#include "core/tasks/test/TestRun.h"
#include "core/tasks/trace/Values.h"
#include "tests/support/RandomProgram.h"
#include "tests/support/Support.h"

#include <fmt/format.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// Instrumenting changes no result and raises no false alarm, and its record is true.
class InstrumentingTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    static void addDevices()
    {
        QTest::addColumn<QString>("device");
        QTest::newRow("pocl") << "pocl";
        if (!qEnvironmentVariableIsSet("KERNLATHE_TEST_DEVICE"))
            QTest::newRow("rusticl") << "rusticl";
    }

    static std::string textOf(const std::vector<RandomProgram::Line>& lines)
    {
        std::string text;
        for (const auto& [number, values] : lines) {
            text += fmt::format("\n{}:", number);
            for (const auto& [name, value] : values)
                text += fmt::format(" {}={}", name, value);
        }
        return text;
    }

    static std::vector<RandomProgram::Line> linesOf(const Trace& trace, int firstLine)
    {
        std::vector<RandomProgram::Line> lines;
        for (const Event& event : trace.events) {
            if (event.depth == 0 && event.place.line < firstLine)
                continue;
            lines.push_back({event.place.line});
            for (const auto& [name, value] : event.values.items()) {
                if (value.is_number())
                    lines.back().values[name] = value;
            }
            for (const TracedAccess& write : event.writes)
                lines.back().values[write.element] = write.value;
        }
        return lines;
    }

    static void applyWrites(const std::vector<RandomProgram::Line>& lines, std::vector<uint32_t>& out)
    {
        for (const RandomProgram::Line& line : lines) {
            for (const auto& [name, value] : line.values) {
                if (name.starts_with("out["))
                    out.at(std::stoul(name.substr(4))) = value;
            }
        }
    }

    /// Empty if the instrumented program meets the project's expectations and gives a plain run's results.
    std::string failuresOf(const std::vector<std::string>& files, const Device& device, Instruments instruments,
                           const RunOptions& options = {})
    {
        const TestResult result =
            m_bench.perform(TestRequest{.files = files, .device = device, .instruments = instruments}, options);
        Diagnostics remarks = result.report.diagnostics;
        std::erase_if(remarks, [](const Diagnostic& each) { return each.message.find("legacy-qualifiers") != npos; });
        return result.count(FileResult::Outcome::Passed) == 0 ? "none passed " + describe(remarks) : describe(remarks);
    }

private Q_SLOTS:
    void theRecordAgreesWithAnInterpreter_data() { addDevices(); }
    void theRecordAgreesWithAnInterpreter()
    {
        QFETCH(QString, device);
        const Device chosen = m_bench.device(device.toStdString());
        const TaskContext context{m_bench.projects};
        const int wanted = qEnvironmentVariableIntValue("KERNLATHE_SEEDS");
        // Half the programs index out of bounds, and must stay off GPUs in case a guard is wrong.
        const bool mayHaveFaults = chosen.type == DeviceType::Cpu;
        for (unsigned seed = 0; seed < static_cast<unsigned>(std::max(wanted, device == "rusticl" ? 2 : 6)); ++seed) {
            const RandomProgram program(seed, mayHaveFaults && seed % 2 == 1);
            const Project project = m_bench.project(
                program.source(), "[data]\nin = { count = 16, formula = '3 * i + 1' }\n"
                                  "other = { count = 16, formula = '100 + i' }\nout.count = 32\n[[step]]\n"
                                  "kernel = 'k'\nglobal = 8\nargs = { in = 'in', other = 'other', out = 'out' }");
            Report report;
            InstrumentedJob job(m_bench.projects.plan(project, chosen, {.allWritten = true}, report),
                                Instruments::Trace, chosen, context);
            QCOMPARE(describe(job.program()->gaps), "");
            uint64_t faults = 0;
            std::vector<uint32_t> out(32);
            for (uint32_t id = 0; id < 8; ++id) {
                const RandomProgram::Outcome truth = program.interpret(id);
                faults += truth.faults;
                applyWrites(truth.lines, out);
                VERIFY_STATUS(job.run({WorkItem{{id}}}), Ok);
                const std::string recorded = textOf(linesOf(traceOf(job, {{id}}), program.firstRandomLine()));
                QVERIFY2(recorded == textOf(truth.lines),
                         fmt::format("seed {}, work-item {}\n{}\nrecorded:{}\nwanted:{}", seed, id, program.source(),
                                     recorded, textOf(truth.lines))
                             .c_str());
            }
            uint64_t found = 0;
            for (const Fault& fault : faultsOf(job).faults)
                found += fault.count;
            QVERIFY2(found == faults, fmt::format("seed {}: {} faults, not {}", seed, found, faults).c_str());
            if (faults > 0)
                continue;
            QCOMPARE(numbersIn<uint32_t>(job.lastRun().outputs.at("out")), out);
            // With AVX2, Intel's vectoriser gets one of the plain programs wrong, and the user must be warned of that.
            const bool isWarned = !job.differenceFromPlain().empty();
            const Report plain = m_bench.projects.run(project, chosen, {.allWritten = true});
            QCOMPARE(isWarned, numbersIn<uint32_t>(plain.outputs.at("out")) != out);
        }
    }

    void theExamplesAndCasesKeepTheirResults()
    {
        std::vector<std::string> files;
        for (const char* name : {"gaussian", "histogram", "life", "matmul", "reduce", "resize"})
            files.push_back(fmt::format(KERNLATHE_SOURCE_DIR "/kernels/{0}/{0}.klathe", name));
        for (const char* name : {"pipeline", "rows", "structs"})
            files.push_back(fmt::format(KERNLATHE_SOURCE_DIR "/tests/cases/{}.klathe", name));
        QCOMPARE(failuresOf(files, m_bench.device(), Instruments::FirstNan), "");
    }

    void awkwardCodeKeepsItsResults_data() { addDevices(); }
    void awkwardCodeKeepsItsResults()
    {
        QFETCH(QString, device);
        const auto failures = [&](Instruments instruments) {
            return failuresOf({KERNLATHE_SOURCE_DIR "/tests/cases/check/awkward.klathe"},
                              m_bench.device(device.toStdString()), instruments);
        };
        QCOMPARE(failures(Instruments::Bounds), "");
        // rusticl takes most of a minute to compile this one.
        if (device != "rusticl")
            QCOMPARE(failures(Instruments::FirstNan), "");
    }

    void workaroundsApplyToTheInstrumentedProgram()
    {
        RunOptions options;
        for (const char* id : {"struct-by-field", "struct-by-buffer", "flatten-logic", "compact-div64", "static-inline",
                               "variadic-macros"})
            options.switches.set(id, Switch::On);
        QCOMPARE(failuresOf({KERNLATHE_SOURCE_DIR "/tests/cases/structs.klathe",
                             KERNLATHE_SOURCE_DIR "/tests/cases/logic.klathe",
                             KERNLATHE_SOURCE_DIR "/tests/cases/check/awkward.klathe"},
                            m_bench.device(), Instruments::Trace, options),
                 "");
    }
};

static const Suite instrumentingTest = Suite::of<InstrumentingTest>();

#include "InstrumentingTest.moc"
