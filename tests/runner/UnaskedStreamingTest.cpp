#include "core/tasks/Repetition.h"
#include "tests/support/Simulation.h"

#include <fmt/format.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// Launches that have no `split`, and are done in pieces where the analysis proves that they can be.
class UnaskedStreamingTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    const std::string m_stencil = R"(kernel void k(global const uint* a, global uint* const b, int height) {
        int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
        b[y * width + x] = a[min(y + 3, height - 1) * width + x] + get_global_size(1) + get_global_offset(1); })";

    static std::string stencilProject(int width, int height, const std::string& more = "")
    {
        return fmt::format(
            "[data]\na = {{ size = [{0}, {1}], type = 'uint', formula = 'i', memory = 'pinned' }}\n"
            "b = {{ like = 'a', memory = 'pinned' }}\n[expect.b]\nformula = 'min(y + 3, {1} - 1) * {0} + x + {1}'\n"
            "[[step]]\nkernel = 'k'\nglobal = [{0}, {1}]\nargs = {{ a = 'a', b = 'b', height = {1} }}\n{2}\n",
            width, height, more);
    }

    static Simulation::Answer simulated(const Simulation& simulation, const std::string& source,
                                        const std::string& project, const QString& command = "run p.klathe")
    {
        simulation.folder.write("k.cl", source);
        simulation.folder.write("p.klathe", "format = 1\nprogram.sources = ['k.cl']\n" + project);
        return simulation.cli(command);
    }

private Q_SLOTS:
    void piecesSeeTheWholeRangeAndNothingIsUploadedTwice()
    {
        Report report;
        const Device device = m_bench.device();
        const Job job = m_bench.projects.plan(m_bench.project(m_stencil, stencilProject(101, 997, "stream = 'on'")),
                                              device, {}, report);
        const uint64_t bytes = 4 * 101 * 997;
        for (int round = 0; round < 2; ++round) {
            report = m_bench.runner.execute(job, device);
            VERIFY_STATUS(report, Ok);
            QCOMPARE(report.streamedPieces, 4U);
            QCOMPARE(report.launches, 1U);
            QCOMPARE(report.kernelBytes(), 2 * bytes);
            QVERIFY(report.bytesUploaded > bytes && report.bytesUploaded < bytes * 1.02);
            QCOMPARE(report.bytesDownloaded, bytes);
            QVERIFY(std::ranges::count(report.spans, 3, &Span::queue) > 0);

            for (const Streaming streaming : {Streaming::Never, Streaming::Always}) {
                report = m_bench.runner.execute(job, device, {.streaming = streaming});
                VERIFY_STATUS(report, Ok);
                QCOMPARE(report.bytesUploaded, 0U);
            }
            renewInputs(job.plan);
        }
    }

    void whatIsNotProvenRunsWhole_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("reason");
        QTest::newRow("group id") << "b[i] = a[i] + get_num_groups(0);" << "it calls get_num_groups";
        QTest::newRow("atomic") << "atomic_add(b, a[i]);" << "it calls atomic_add";
        QTest::newRow("scatter") << "b[a[i]] = i;" << "cannot prove that this write stays within 'b'";
        QTest::newRow("past the end") << "if (a[i] > 9999) b[i + 1] = 1;"
                                      << "cannot prove that this write stays within 'b'";
        QTest::newRow("transpose") << "b[i % 64 * 64 + i / 64] = a[a[0] + i % 64 * 64];"
                                   << "each piece would need all of its data";
    }

    void whatIsNotProvenRunsWhole()
    {
        QFETCH(QString, body);
        QFETCH(QString, reason);
        const Report report =
            m_bench.run("kernel void k(global const uint* a, global uint* b) { int i = get_global_id(0); " +
                            body.toStdString() + " }",
                        "[data]\na = { count = 4096, formula = 'i' }\nb = { like = 'a' }\n[[step]]\nkernel = "
                        "'k'\nglobal = 4096\nstream = 'on'\nargs = { a = 'a', b = 'b' }");
        VERIFY_STATUS(report, Ok);
        QCOMPARE(report.streamedPieces, 0U);
        VERIFY_HAS(describe(report.diagnostics), reason.toStdString());
    }

    void dataInPlaceTablesAndUntouchedElementsAreKept()
    {
        const Report report = m_bench.run(
            "kernel void k(global uchar* a, global const uchar* same, global const uchar* table, global uchar* none) {"
            "int i = 7 + 3 * (999 - get_global_id(0)); a[i] = table[same[i]] + (none != 0); }",
            "[data]\na = { count = 3100, formula = 'i % 200' }\ntable = { count = 256, formula = '255 - i' }\n"
            "[expect.a]\nformula = 'i >= 7 && i < 3007 && i % 3 == 1 ? 255 - i % 200 : i % 200'\n[[step]]\nkernel = "
            "'k'\n"
            "global = 1000\nlocal = 10\nstream = 'on'\nargs = { a = 'a', same = 'a', table = 'table', none = { null = "
            "true } }");
        VERIFY_STATUS(report, Ok);
        QCOMPARE(report.streamedPieces, 4U);
    }

    void aSimulatedGpuStreamsOnlyWhereItPays()
    {
        const Simulation simulation{"platform=Acme;gpu=1"};
        const auto piecesOf = [&](const std::string& project, const QString& command = "run p.klathe") {
            const Simulation::Answer answer = simulated(simulation, m_stencil, project, command);
            return answer.status == "ok" ? answer.json["streamed_pieces"].toInt() : -1;
        };
        QCOMPARE(piecesOf(stencilProject(2048, 2579)), 6);
        QCOMPARE(piecesOf(stencilProject(2048, 2579), "run p.klathe --stream off"), 0);
        QCOMPARE(piecesOf(stencilProject(2048, 2579, "stream = 'off'")), 0);
        QCOMPARE(piecesOf(stencilProject(2048, 500)), 0);
        QCOMPARE(simulated(Simulation{}, m_stencil, stencilProject(2048, 2579)).json["streamed_pieces"].toInt(), 0);
    }

    void dataMayExceedASimulatedLargestAllocation()
    {
        const Simulation simulation{"allocation=1000000"};
        const Simulation::Answer answer = simulated(simulation, m_stencil, stencilProject(509, 1021));
        VERIFY_ANSWER(answer, "ok", "");
        QCOMPARE(answer.json["streamed_pieces"].toInt(), 10);
        VERIFY_HAS(simulated(simulation, m_stencil, stencilProject(509, 1021, "stream = 'off'")).text,
                   "largest allocation");
        VERIFY_HAS(simulated(simulation,
                             "kernel void k(global uint* a, global uint* b, int height) { b[get_local_id(0)] = 1; }",
                             stencilProject(509, 1021))
                       .text,
                   "It cannot be streamed without that, because it calls get_local_id");
    }
};

static const Suite unaskedStreamingTest = Suite::of<UnaskedStreamingTest>();

#include "UnaskedStreamingTest.moc"
