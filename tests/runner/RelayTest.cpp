#include "core/formats/Relay.h"

#include "core/base/Flow.h"
#include "core/tasks/run/Run.h"
#include "tests/support/Support.h"

#include <fmt/format.h>

#include <numeric>

using namespace kernlathe;
using namespace kernlathe::test;

/// A caller's arrays, copied while the run is under way.
class RelayTest : public QObject {
    Q_OBJECT

    static constexpr uint32_t count = 3'000'017;
    const Shape m_shape{scalarType(Scalar::UInt), {count}};

    static Device gpu()
    {
        Device device;
        device.type = DeviceType::Gpu;
        return device;
    }

    static std::span<std::byte> bytesOf(std::vector<uint32_t>& numbers)
    {
        return std::as_writable_bytes(std::span(numbers));
    }

private Q_SLOTS:
    void aFlowVouchesOnlyForBytesThatLandedOnceAndInOrder()
    {
        Flow flow;
        flow.noteLanded(0, 10);
        QCOMPARE(flow.landed(), 0U);
        for (const uint64_t next : {0, 5, 10, 11}) {
            flow.open();
            flow.noteLanded(0, 10);
            QCOMPARE(flow.landed(), 10U);
            flow.noteLanded(next, 20);
            QCOMPARE(flow.landed(), next == 10 ? 20U : 0U);
        }
    }

    void whoeverLooksAtTheMemorySeesTheWholeArray()
    {
        std::vector<uint32_t> numbers(count);
        std::iota(numbers.begin(), numbers.end(), 1);
        const MemoryPtr memory = allocateOnHeap(m_shape.bytes());
        Relay relay(gpu(), allocateOnHeap);
        relay.copyIn(m_shape, bytesOf(numbers), memory);
        QVERIFY(memory->flow());
        QVERIFY(numbersIn<uint32_t>({m_shape, memory}) == numbers);
    }

    void aResultThatIsWrittenAgainIsCopiedAgain()
    {
        for (const std::string_view again : {"no", "by a download", "by the host"}) {
            std::vector<uint32_t> target(count);
            const MemoryPtr result = allocateOnHeap(m_shape.bytes());
            Relay relay(gpu(), allocateOnHeap, {{"b", bytesOf(target)}});
            relay.follow("b", result);
            const auto download = [&](int byte) {
                std::memset(result->flowingData(), byte, result->size());
                result->flow()->noteLanded(0, result->size());
            };
            download(1);
            // The first copy ends here, so that no later byte gets into it by chance.
            QVERIFY(!relay.copyOut(m_shape, result, bytesOf(target)));
            if (again == "by a download")
                download(2);
            if (again == "by the host")
                std::ranges::fill(result->bytes(), std::byte{2});
            QCOMPARE(relay.copyOut(m_shape, result, bytesOf(target)), again != "no");
            QCOMPARE(std::ranges::count(target, again == "no" ? 0x01010101U : 0x02020202U), count);
        }
    }

    void runsGetNewContentsByAnyRoute_data()
    {
        QTest::addColumn<QString>("route");
        QTest::addColumn<QString>("stream");
        for (const char* route :
             {"memory = 'pinned'", "pin = '2 MiB'", "memory = 'pageable'", "memory = 'zero-copy'"}) {
            for (const char* stream : {"on", "off"})
                QTest::addRow("%s, stream %s", route, stream) << route << stream;
        }
    }

    void runsGetNewContentsByAnyRoute()
    {
        QFETCH(QString, route);
        QFETCH(QString, stream);
        Workbench bench;
        const bool isShared = qEnvironmentVariable("KERNLATHE_CONNECTION") != "pipe";
        const Project project = bench.project(
            "kernel void k(global const uint* a, global uint* b) { b[get_global_id(0)] = 3 * a[get_global_id(0)]; }",
            fmt::format("[data]\na = {{ count = {0}, {1} }}\nb = {{ count = {0}, {1} }}\n[[step]]\nkernel = 'k'\n"
                        "global = {0}\nargs = {{ a = 'a', b = 'b' }}\nstream = '{2}'",
                        count, route.toStdString(), stream.toStdString()));
        std::vector<uint32_t> input(count);
        std::vector<uint32_t> output(count);
        for (uint32_t round = 0; round < 3; ++round) {
            std::iota(input.begin(), input.end(), round);
            RunRequest request{project, bench.device()};
            request.wanted.names = {"b"};
            request.project.arrays["a"] =
                std::make_shared<CallerArray>(CallerArray{m_shape.element, {count}, bytesOf(input)});
            Relay relay(gpu(), bench.runner.allocator(), {{"b", bytesOf(output)}});
            request.project.relay = &relay;
            const Report report = bench.perform(request).report;
            VERIFY_STATUS(report, Ok);
            const bool wasLate = relay.copyOut(m_shape, report.outputs.at("b").memory, bytesOf(output));
            QVERIFY(std::ranges::equal(input, output, [](uint32_t a, uint32_t b) { return b == 3 * a; }));
            // Pinning looks at the memory, which closes the flow of the first run.
            if (round > 0 && isShared && !route.contains("zero-copy"))
                QVERIFY(!wasLate);
        }
    }
};

static const Suite relaySuite = Suite::of<RelayTest>();
#include "RelayTest.moc"
