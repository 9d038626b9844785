#include "core/tasks/Repetition.h"
#include "core/tasks/check/Check.h"
#include "tests/support/RandomStencil.h"
#include "tests/support/Support.h"

#include <fmt/format.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// The tuner's rewrites and streaming change no byte of what seeded random kernels write.
class RandomRewritesTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    static unsigned seeds(unsigned usual)
    {
        return qEnvironmentVariableIsSet("KERNLATHE_SEEDS") ? qEnvironmentVariableIntValue("KERNLATHE_SEEDS") : usual;
    }

    static std::vector<uint8_t> bytesOf(const Report& report) { return numbersIn<uint8_t>(report.outputs.at("dst")); }

private Q_SLOTS:
    void rewritesAndPiecesGiveTheSameBytes_data()
    {
        QTest::addColumn<QString>("device");
        QTest::addColumn<unsigned>("first");
        QTest::newRow("pocl") << "pocl" << 0U;
        if (!qEnvironmentVariableIsSet("KERNLATHE_TEST_DEVICE"))
            QTest::newRow("rusticl") << "rusticl" << 10'000U;
    }

    void rewritesAndPiecesGiveTheSameBytes()
    {
        QFETCH(QString, device);
        QFETCH(unsigned, first);
        unsigned tiled = 0;
        unsigned streamed = 0;
        const unsigned count = seeds(8);
        for (unsigned seed = first; seed < first + count; ++seed) {
            RandomStencil random(seed);
            const auto run = [&](const RunOptions& options) {
                const Device chosen = m_bench.device(device.toStdString());
                Report planning;
                const Job job = m_bench.projects.plan(m_bench.project(random.source(), random.project()), chosen,
                                                      {.allWritten = true}, planning, options);
                renewInputs(job.plan);
                return m_bench.runner.execute(job, chosen, options);
            };
            const Report written = run({});
            QVERIFY2(written.status == Status::Ok, (random.source() + describe(written.diagnostics)).c_str());
            for (const Streaming streaming : {Streaming::Never, Streaming::Always}) {
                Choice choice;
                if (streaming == Streaming::Never || seed % 2 == 0)
                    choice.rewrites["k"] = random.recipe();
                const Report report = run({.recovers = false, .choice = choice, .streaming = streaming});
                const std::string what =
                    fmt::format("seed {}, {}, {} pieces\n{}{}", seed, toString(choice), report.streamedPieces,
                                describe(report.diagnostics), random.project());
                QVERIFY2(report.status == Status::Ok && bytesOf(report) == bytesOf(written), what.c_str());
                QVERIFY2(what.find("would not build") == npos, what.c_str());
                tiled += !report.tuned.rewrites.empty() && report.tuned.rewrites.at("k").isTiled ? 1 : 0;
                streamed += report.streamedPieces > 0 ? 1 : 0;
            }
        }
        qInfo("Of %u kernels, %u runs were tiled and %u were streamed.", count, tiled, streamed);
        QVERIFY(4 * tiled >= count && streamed > 0);
    }

    /// The new code is given to the check as if a user had written it.
    void rewrittenKernelsPassTheCheck()
    {
        const Device device = m_bench.device();
        unsigned checked = 0;
        for (unsigned seed = 20'000; seed < 20'000 + seeds(4); ++seed) {
            RandomStencil random(seed);
            Project project = m_bench.project(random.source(), random.project());
            Report report;
            const RunOptions options{.choice = Choice{.rewrites = {{"k", random.recipe()}}}};
            const Optimised optimised =
                m_bench.runner.optimise(m_bench.projects.plan(project, device, {}, report, options), device);
            const OptimisedKernel& kernel = optimised.kernels.at(0);
            if (kernel.refusal || !kernel.tiling)
                continue;
            project = m_bench.project(optimised.code.text, random.project());
            project.root.set({"step", "0", "global"}, Value::ofSizes({kernel.tiling->size()}));
            project.root.erase({"step", "0", "offset"});
            const CheckResult check = m_bench.perform(CheckRequest{project, device, true});
            QVERIFY2(
                check.report.status == Status::Ok && check.isSimulated && check.deviceLaunches,
                fmt::format("seed {}: {}\n{}", seed, summaryOf(check), describe(check.report.diagnostics)).c_str());
            ++checked;
        }
        qInfo("%u were checked.", checked);
        QVERIFY(checked > 0);
    }
};

static const Suite randomRewritesTest = Suite::of<RandomRewritesTest>();

#include "RandomRewritesTest.moc"
