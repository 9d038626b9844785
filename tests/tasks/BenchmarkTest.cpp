#include "core/tasks/bench/Benchmark.h"

#include "core/tasks/Repetition.h"
#include "tests/support/Simulation.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace kernlathe;
using namespace kernlathe::test;

/// What `bench` counts and says. How fast anything is, is not tested.
class BenchmarkTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    const std::string m_steps =
        "kernel void add(global const int* a, global int* sum) { sum[get_global_id(0)] += a[get_global_id(0)]; }\n"
        "kernel void twice(global const int* sum, global int* out) { out[get_global_id(0)] = 2 * "
        "sum[get_global_id(0)]; }";
    const std::string m_project = R"(
        [data]
        a = { count = 1000, formula = "i", memory = "pinned" }
        sum = { count = 1000, fill = 5, memory = "pinned" }
        out = { count = 1000, memory = "pinned" }
        [[step]]
        kernel = "add"
        global = 1000
        args = { a = "a", sum = "sum" }
        repeat = 3
        [[step]]
        kernel = "twice"
        global = 1000
        args = { sum = "sum", out = "out" }
        [expect.out]
        formula = "10 + 6 * i"
        )";

    BenchmarkResult measure(const std::string& project, BenchmarkRequest request, std::vector<std::string>& stages,
                            std::string_view device = "pocl")
    {
        request.project = m_bench.project(m_steps, project);
        request.device = m_bench.device(device);
        return runTask(request, {m_bench.projects, {}, [&](const std::string& stage) { stages.push_back(stage); }});
    }

private Q_SLOTS:
    void aSpreadIsTheMedianAndTheRange()
    {
        const Spread even = Spread::of({9, 1, 4, 2});
        QCOMPARE(even.median, 3.0);
        QCOMPARE(even.least, 1.0);
        QCOMPARE(even.greatest, 9.0);
        QCOMPARE(Spread::of({7, 100, 1}).median, 7.0);
        QCOMPARE(rateText(999.7e9), "1 TB/s");
        QCOMPARE(rateText(23.44e9), "23.4 GB/s");
    }

    void eachRepetitionStartsAfreshAndMovesInputsAndOutputsOnly()
    {
        for (const char* device : {"pocl", "rusticl"}) {
            std::vector<std::string> stages;
            const BenchmarkResult result =
                measure(m_project, {.warmUps = 3, .repetitions = 4, .measuresDevice = false}, stages, device);
            VERIFY_STATUS(result.report, Ok);
            QCOMPARE(std::ranges::count(stages, "warming up"), 3 + 1);
            QCOMPARE(result.total.count, 4U);
            QCOMPARE(result.onDevice.count, 4U);
            QCOMPARE(result.report.bytesUploaded, 8000U);
            QCOMPARE(result.report.bytesDownloaded, 4000U);
            QCOMPARE(result.kernelBytes, 3U * 12'000 + 8000);
            QCOMPARE(result.report.timings.totalMs, result.total.median);
            QVERIFY(result.onDevice.least > 0 && result.mayBeCached && !result.isZeroCopy() && !result.rates);
        }
    }

    void aWrongResultGetsNoTimings()
    {
        std::vector<std::string> stages;
        const BenchmarkResult result = measure(m_project + "[expect.sum]\nfill = 1", {}, stages);
        VERIFY_STATUS(result.report, Mismatch);
        VERIFY_HAS(describe(result.report.diagnostics), "'sum' differs");
        QCOMPARE(result.total.count, 0U);
    }

    void eachSetOfARotationHasDataOfItsOwn()
    {
        Report report;
        const Job job = m_bench.projects.plan(m_bench.project(m_steps, m_project), m_bench.device(), {}, report);
        Rotation::Copies copies(m_bench.runner.allocator());
        Job rotated = Rotation(job, m_bench.device(), 3, copies).job();
        QCOMPARE(rotated.plan.data.size(), 9U);
        QVERIFY(rotated.plan.data[0].initial != rotated.plan.data[6].initial);
        rotated.plan.data[8].result = job.plan.data[2].result;
        QCOMPARE(m_bench.runner.execute(rotated, m_bench.device()).launches, 12U);
        QVERIFY(!findMismatch(job.expectations.at(0), *job.plan.data[2].result));

        Plan large{.data = {{.shape = {scalarType(Scalar::UChar), {7680, 4320}}}}};
        QCOMPARE(Rotation::setsFor(large, m_bench.device(), 0.1), 9U);
        QCOMPARE(Rotation::setsFor(large, m_bench.device(), 500), 1U);
    }

    void zeroCopyIsNamedAndHasNoRate()
    {
        const Simulation simulation;
        const auto answer = simulation.cli("bench " + caseFile("pipeline.klathe") + " --runs 3 --trace t.json");
        VERIFY_ANSWER(answer, "ok", "");
        QVERIFY(answer.json["zero_copy"].toBool());
        QCOMPARE(answer.json["runs"].toInt(), 3);
        QCOMPARE(answer.json["timings"]["kernel_ms"], answer.json["spread"]["kernel_ms"]["median"]);
        QVERIFY(answer.json["peak_gb_per_s"].toDouble() > 0 && answer.json["on_device"]["gb_per_s"].toDouble() > 0);
        QStringList routes;
        for (const QJsonValueConstRef each : answer.json["transfers"].toArray()) {
            const QJsonObject rate = each.toObject();
            routes << QString("%1 %2").arg(rate["mode"].toString()).arg(rate["pin_bytes"].toInt() / 1024);
            QCOMPARE(rate["upload_gb_per_s"].toDouble() > 0, rate["mode"].toString() != "zero-copy");
        }
        QCOMPARE(routes.join(", "), "pageable 0, pinned 128, pinned 1024, pinned 16384, pinned 0, zero-copy 0");
        const QJsonArray events =
            QJsonDocument::fromJson(simulation.folder.read("t.json").c_str())["traceEvents"].toArray();
        QCOMPARE(events.size(), 1 + answer.json["launches"].toInt());
    }

    void aDriverThatIsListedAsHangingIsSparedTheTransfers()
    {
        const Simulation simulation{"platform=ATI Stream;device=ATI RV730;driver=CAL 1.4.1734;gpu=1;"};
        const auto answer = simulation.cli("bench " + caseFile("rows.klathe") + " --runs 2");
        QCOMPARE(answer.status, "ok");
        QVERIFY(answer.json["transfers"].toArray().isEmpty());
    }

    void mistakesAreRefusedBeforeAnyLaunch()
    {
        const Simulation simulation;
        for (const auto& [options, words] :
             std::map<QString, std::string>{{"--runs 0", "--runs takes a whole number from 1"},
                                            {"--warm-up -1", "--warm-up takes"},
                                            {"--trace no/t.json", "cannot write 'no/t.json'"}}) {
            const auto answer = simulation.cli("bench " + caseFile("rows.klathe") + " " + options);
            QCOMPARE(answer.status, "bad-input");
            VERIFY_HAS(answer.text, words);
            QVERIFY(answer.trace.isEmpty());
        }
    }
};

static const Suite benchmarkSuite = Suite::of<BenchmarkTest>();
#include "BenchmarkTest.moc"
