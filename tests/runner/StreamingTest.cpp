#include "core/base/Copier.h"
#include "core/offload/Executor.h"
#include "tests/support/Simulation.h"

#include <QJsonArray>

#include <numeric>
#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

/// Rings of pinned windows, pieces, and the caller's own memory.
class StreamingTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    const std::string m_triple =
        "kernel void k(global const uint* a, global uint* b) { b[get_global_id(0)] = 3 * a[get_global_id(0)] + 1; }";

    static std::string projectWith(const std::string& forA, const std::string& forB, const std::string& split,
                                   uint64_t count = 3'000'017)
    {
        return "[data.a]\ncount = " + std::to_string(count) + "\nformula = 'i'\n" + forA + "\n[data.b]\nlike = 'a'\n" +
               forB + "\n[[step]]\nkernel = 'k'\nglobal = 'a.count'\nargs = { a = 'a', b = 'b' }\n" + split +
               "\n[expect.b]\nformula = '3 * i + 1'\n";
    }

    static std::set<int> queuesOf(const Report& report)
    {
        std::set<int> queues;
        for (const Span& span : report.spans)
            queues.insert(span.queue);
        return queues;
    }

private Q_SLOTS:
    void theCopierCopiesExactlyItsBytes()
    {
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is seeded.
        std::vector<std::byte> from(1 << 20);
        std::ranges::generate(from, [&] { return static_cast<std::byte>(random()); });
        Copier copier;
        for (int round = 0; round < 100; ++round) {
            const size_t size = random() % (from.size() - 64);
            const size_t source = random() % 64;
            const size_t target = random() % 64;
            std::vector<std::byte> copied(from.size());
            std::vector<std::byte> wanted(from.size());
            copier.copy(&copied[target], &from[source], size);
            std::memcpy(&wanted[target], &from[source], size);
            QVERIFY(std::memcmp(copied.data(), wanted.data(), from.size()) == 0);
        }
    }

    void piecesTakeTurnsOnTheLanesByAnyRoute_data()
    {
        QTest::addColumn<QString>("route");
        QTest::addColumn<int>("pinned");
        QTest::newRow("whole") << "memory = 'pinned'" << 4 * 3'000'017;
        QTest::newRow("windows larger than a piece") << "pin = '8 MiB'" << (8 << 20);
        QTest::newRow("windows smaller than a piece") << "pin = 300001" << 4 * 300'001;
        QTest::newRow("one window") << "pin = 50001" << 4 * 50'001;
        QTest::newRow("pageable") << "memory = 'pageable'" << 0;
    }

    void piecesTakeTurnsOnTheLanesByAnyRoute()
    {
        QFETCH(QString, route);
        QFETCH(int, pinned);
        Workbench bench;
        const std::string split = "split = { by = 'elements', chunk = 400000 }";
        const Report report = bench.run(m_triple, projectWith(route.toStdString(), route.toStdString(), split));
        VERIFY_STATUS(report, Ok);
        QCOMPARE(report.launches, 8U);
        QCOMPARE(queuesOf(report), (std::set{1, 2, 3}));
        QCOMPARE(report.bytesPinned, 2U * pinned);
        QCOMPARE(report.bytesUploaded, 4U * 3'000'017);
        QCOMPARE(report.bytesDownloaded, report.bytesUploaded);
        QCOMPARE(report.kernelBytes(), 2 * report.bytesUploaded);
        VERIFY_STATUS(bench.run(m_triple, projectWith(route.toStdString(), route.toStdString(), "")), Ok);
    }

    void dataThatIsUpdatedInPlaceSharesOneRingBothWays()
    {
        const Report report = m_bench.run(
            "kernel void k(global uint* a) { a[get_global_id(0)] *= 3; }",
            "[data.a]\ncount = 2000003\nformula = 'i'\npin = '2 MiB'\n[expect.a]\nformula = '3 * i'\n"
            "[[step]]\nkernel = 'k'\nglobal = 'a.count'\nargs.a = 'a'\nsplit = { by = 'elements', chunk = 150000 }");
        VERIFY_STATUS(report, Ok);
        QCOMPARE(report.launches, 14U);
    }

    void aCpuDoesASplitStepInPlace()
    {
        const Report report = m_bench.run(m_triple, projectWith("", "", "split.by = 'elements'"));
        VERIFY_STATUS(report, Ok);
        QCOMPARE(report.launches, 1U);
        QCOMPARE(report.bytesUploaded + report.bytesDownloaded, 0U);
    }

    void aSimulatedGpuGetsPiecesOfItsOwnSize()
    {
        const Simulation simulation{"platform=Acme;gpu=1"};
        simulation.folder.write("k.cl", m_triple);
        simulation.folder.write("p.klathe", "format = 1\nprogram.sources = ['k.cl']\n" +
                                                projectWith("", "", "split.by = 'elements'"));
        const auto answer = simulation.cli("run p.klathe");
        VERIFY_ANSWER(answer, "ok", "");
        QCOMPARE(answer.json["launches"].toInt(), 3);
    }

    void aStreamThroughWindowsResumesAfterASimulatedHang()
    {
        const Simulation simulation{"platform=Acme;gpu=1;hang=500"};
        simulation.folder.write("k.cl", m_triple);
        simulation.folder.write("p.klathe", "format = 1\nprogram.sources = ['k.cl']\n" +
                                                projectWith("pin = '1 MiB'", "pin = '1 MiB'",
                                                            "split = { by = 'elements', chunk = 10000 }"));
        const auto answer = simulation.cli("run p.klathe --timeout 3");
        VERIFY_ANSWER(answer, "ok", "recycle-context");
        // The finished pieces are lost with a worker that shares no memory, so all are done again.
        QCOMPARE(answer.json["launches"].toInt() == 301, qgetenv("KERNLATHE_CONNECTION") == "pipe");
        QVERIFY(answer.json["launches"].toInt() <= 301);
    }

    void anOverrunInAnyPieceIsFound()
    {
        QCOMPARE(m_bench.device().type, DeviceType::Cpu);
        for (int piece = 0; piece < 5; ++piece) {
            const Report report =
                m_bench.run("kernel void k(global const uint* a, global uint* b) { size_t i = get_global_id(0);\n"
                            "b[i] = 3 * a[i] + 1; if (a[i] == 100 * PIECE + 99) b[i + 1] = 0; }",
                            "defines.PIECE = " + std::to_string(piece) + "\n" +
                                projectWith("", "", "split = { by = 'elements', chunk = 100 }", 500));
            VERIFY_HAS(describe(report.diagnostics), "4 bytes past the end of 'b'");
        }
    }

    void overwrittenDataIsNotCleared()
    {
        const std::string half = "kernel void k(global uint* b, uint at) { b[at] = 7; }";
        const auto secondRun = [&](const std::string& promise) {
            const std::string start = "[data.b]\ncount = 2\n" + promise +
                                      "\n[expect.b]\nfill = 0\nabs = 7\n[[step]]\nkernel = 'k'\nglobal = 1\n";
            m_bench.run(half, start + "args = { b = 'b', at = 0 }");
            return numbersIn<uint32_t>(m_bench.run(half, start + "args = { b = 'b', at = 1 }").outputs.at("b"));
        };
        QCOMPARE(secondRun(""), (std::vector<uint32_t>{0, 7}));
        QCOMPARE(secondRun("overwritten = true"), (std::vector<uint32_t>{7, 7}));
    }

    void theCallersArraysAreStagedOrUsedInPlace_data()
    {
        QTest::addColumn<MemoryMode>("asked");
        QTest::addColumn<int>("offset");
        QTest::addColumn<MemoryMode>("used");
        QTest::newRow("aligned") << MemoryMode::Auto << 0 << MemoryMode::ZeroCopy;
        QTest::newRow("unaligned") << MemoryMode::Auto << 1 << MemoryMode::Pageable;
        QTest::newRow("pinned") << MemoryMode::Pinned << 1 << MemoryMode::Pinned;
    }

    void theCallersArraysAreStagedOrUsedInPlace()
    {
        QFETCH(MemoryMode, asked);
        QFETCH(int, offset);
        QFETCH(MemoryMode, used);
        constexpr uint32_t count = 3'000'017;
        Report planned;
        Plan plan = m_bench.projects
                        .plan(m_bench.project(m_triple, projectWith("", "", "split.by = 'elements'")), m_bench.device(),
                              {}, planned)
                        .plan;
        const std::vector<Device> devices = listDevices();
        Executor executor(std::ranges::find(devices, m_bench.device().name, &Device::name)->position);
        for (uint32_t round = 0; round < 3; ++round) {
            const MemoryPtr both = allocateOnHeap(uint64_t{32} << 20);
            const std::span input(reinterpret_cast<uint32_t*>(both->data()) + offset, count);
            const std::span output(input.data() + (4 << 20), count);
            std::iota(input.begin(), input.end(), round);
            plan.data.at(0).initial = borrow(std::as_bytes(input));
            plan.data.at(1).result = borrow(std::as_bytes(output));
            plan.data[0].mode = plan.data[1].mode = asked;
            const Report report = executor.run(plan);
            VERIFY_STATUS(report, Ok);
            QVERIFY(std::ranges::equal(input, output, [](uint32_t a, uint32_t b) { return b == 3 * a + 1; }));
            QCOMPARE(output.data()[count], 0U);
            QCOMPARE(report.placements.at(0).mode, used);
            QCOMPARE(report.bytesPinned > 0, used == MemoryMode::Pinned && round == 0);
        }
    }
};

static const Suite streamingSuite = Suite::of<StreamingTest>();
#include "StreamingTest.moc"
