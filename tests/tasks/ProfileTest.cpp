#include "core/tasks/profile/Profile.h"

#include "tests/support/Support.h"

#include <fmt/core.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// Counts and findings come from the instrumented run, so they do not depend on the machine's load.
class ProfileTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    /// A profile without its peaks and its repeated timings, which take seconds.
    struct Counted {
        Counts counts;
        KernelProfile kernel;
        std::string findings; ///< "strided-access:3", with the line.
    };

    Counted count(const Project& project, const std::string& deviceName = "pocl")
    {
        const Device device = m_bench.device(deviceName);
        Report report;
        const Job job = m_bench.projects.plan(project, device, {.allOutputs = true}, report);
        report = m_bench.runner.execute(job, device);
        Counted counted{countSites(job, report.totals, device, {m_bench.projects})};
        std::vector<std::string> found;
        for (const auto& [name, total] : report.totals) {
            counted.kernel = {.name = name, .total = total, .share = 1};
            judge(counted.kernel, &counted.counts.kernels.at(name), {}, device);
            for (const SlowSpot& spot : slowSpotsOf(counted.kernel, &counted.counts.kernels.at(name), {}, device)) {
                if (spot.id != "too-few-items")
                    found.push_back(fmt::format("{}:{}", spot.id, spot.place.line));
            }
        }
        counted.findings = describe(counted.counts.remarks) + joined(found, " ");
        return counted;
    }

    /// The body is line 2 of a kernel of 4,096 work-items.
    Project withBody(const std::string& body, const std::string& more = "local = 128") const
    {
        return m_bench.project(
            "int odd(int x) { return x & 1; } kernel void k(global const float* a, global float* b, global uint* c) { "
            "local float t[4224]; int i = get_global_id(0), l = get_local_id(0); float x = 0;\n" +
                body + "\nb[i] += x; }",
            "[data]\na = { count = 1048576, random = { seed = 1 } }\nb.count = 1048576\nc.count = 4096\n"
            "[[step]]\nkernel = 'k'\nglobal = 4096\nargs = { a = 'a', b = 'b', c = 'c' }\n" +
                more);
    }

    static std::string executionsOf(const ProfileResult& profile)
    {
        std::vector<std::string> parts;
        parts.reserve(profile.lines.size());
        for (const LineProfile& line : profile.lines)
            parts.push_back(fmt::format("{}:{}", line.place.line, line.executions));
        return joined(parts, " ");
    }

private Q_SLOTS:
    void linesKernelsAndFlopsAreCounted_data()
    {
        QTest::addColumn<QString>("device");
        QTest::newRow("pocl") << "pocl";
        if (!qEnvironmentVariableIsSet("KERNLATHE_TEST_DEVICE"))
            QTest::newRow("rusticl") << "rusticl";
    }
    void linesKernelsAndFlopsAreCounted()
    {
        QFETCH(QString, device);
        const Project project = m_bench.project(R"(float twice(float x) {
                return 2 * x; }
            kernel void first(global const float* a, global float* b, local float* spare) {
                int i = get_global_id(0);
                if (i >= 1000)
                    return;
                float sum = 0;
                for (int k = 0; k < i % 4; ++k)
                    sum += twice(a[i]) * (1.5f + 1);
                b[i] = sum; }
            kernel void second(global float2* b) {
                b[get_global_id(0)].y = twice(1); })",
                                                R"(
            [data]
            a = { count = 1000, fill = 1 }
            b.like = "a"
            [[step]]
            kernel = "first"
            repeat = 3
            global = 1024
            local = 64
            args = { a = "a", b = "b", spare = { local = 10 } }
            [[step]]
            kernel = "second"
            repeat = 2
            global = 500
            flops = "7 + iteration"
            args.b = "b")");
        const ProfileResult profile = m_bench.perform(ProfileRequest{project, m_bench.device(device.toStdString())});
        QCOMPARE(describe(profile.report.diagnostics).find("count"), npos);
        QCOMPARE(executionsOf(profile),
                 "1:5500 2:5500 3:3072 4:3072 5:3072 6:72 7:3000 8:7500 9:4500 10:3000 11:1000 12:1000");
        QVERIFY(!profile.isSampled());
        QCOMPARE(profile.lines[8].globalBytes, 4500U * 4);
        QCOMPARE(profile.lines[9].fit, 1.0);
        QCOMPARE(profile.lines[11].globalBytes, 1000U * 4);
        QVERIFY(std::abs(profile.lines[11].fit.value_or(0) - 0.5) < 0.02);

        const KernelProfile& first = *findNamed(profile.kernels, "first");
        const KernelProfile& second = *findNamed(profile.kernels, "second");
        QCOMPARE(first.total.launches, 3U);
        QCOMPARE(first.flops, 4500.0 * 3);
        QCOMPARE(first.bytes, 3U * 8000);
        QCOMPARE(first.localBytes, profile.report.kernels.at("first").localBytes + 40);
        QCOMPARE(second.flops, 15.0);
        QCOMPARE(first.share + second.share, 1.0);
        QVERIFY(profile.peaks && profile.peaks->flops > 0 && profile.peaks->bandwidth > 0);
    }

    void eachSlowKernelDrawsItsFindingAndItsFixedOneNone_data()
    {
        QTest::addColumn<int>("line");
        QTest::newRow("strided-access") << 5;
        QTest::newRow("bank-conflict") << 9;
        QTest::newRow("divergent-branch") << 19;
        QTest::newRow("atomic-contention") << 4;
        QTest::newRow("double-arithmetic") << 6;
    }
    void eachSlowKernelDrawsItsFindingAndItsFixedOneNone()
    {
        QFETCH(int, line);
        const auto findingsOf = [&](const char* version) {
            Project project = loadProject(
                fmt::format(KERNLATHE_SOURCE_DIR "/tests/findings/{}/{}.klathe", QTest::currentDataTag(), version));
            setParameter(project, "n", Value::ofSize(128));
            return count(project).findings;
        };
        QCOMPARE(findingsOf("slow"), fmt::format("{}:{}", QTest::currentDataTag(), line));
        QCOMPARE(findingsOf("fixed"), "");
    }

    void findingsFollowWhatAWarpWouldDo_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("findings");
        const auto row = [](const char* name, const char* body, const char* findings) {
            QTest::newRow(name) << body << findings;
        };
        row("a row for each", "for (int k = 0; k < 64; ++k) x += a[i * 64 + k];", "strided-access:2");
        row("one field of four", "x = ((global const float4*)a)[i].x;", "strided-access:2");
        row("all four fields", "for (int k = 0; k < 4; ++k) x += a[4 * i + k];", "");
        row("a gather", "x = a[(uint)(a[i] * 1000000)];", "strided-access:2");
        row("a small table", "x = c[(uint)(a[i] * 1000)];", "");
        row("a stencil, backwards, and one for all", "x = a[i + 1] + a[i + 3] + a[5000 - i] + a[7];", "");
        row("a stride that does not matter", "for (int k = 0; k < 200; ++k) x += a[k * 4096 + i]; x += a[i * 64];", "");
        row("a stride after a long loop",
            "for (int k = 0; k < 1500; ++k) x += 1; for (int k = 0; k < 200; ++k) x += a[i * 256 + k];",
            "strided-access:2");
        row("lanes that skip rounds stay in step",
            "for (int k = 0; k < 128; ++k) { x = exp(sin(x)); if ((i + k) % 16) x += a[k * 4096 + i]; }", "");
        row("a column of a tile", "t[l * 32] = i; barrier(CLK_LOCAL_MEM_FENCE); x = t[0];", "bank-conflict:2");
        row("a padded one", "t[l * 33] = i; barrier(CLK_LOCAL_MEM_FENCE); x = t[0];", "");
        row("a reduction by halves",
            "t[l] = i; for (int s = 64; s > 0; s /= 2) { barrier(CLK_LOCAL_MEM_FENCE); if (l < s) t[l] += t[l + s]; }",
            "");
        row("a condition that calls", "if (odd(i)) x = sin(a[i]); else x = cos(a[i]);", "divergent-branch:2");
        row("whole warps that decide alike", "if (odd(i / 32)) x = sin(a[i]); else x = cos(a[i]);", "");
        row("rounds that differ", "for (int k = 0; k < i % 32; ++k) x = sin(x + 1);", "divergent-branch:2");
        row("an endless loop",
            "int k = 0; for (;;) { if (++k == 9) break; x = exp(sin(x)); if (i % 32 != k) x += a[k * 4096 + i]; }", "");
        row("a test of bounds", "if (i >= 4090) return; x = sin(a[i]);", "");
        row("one counter", "atomic_inc(c);", "atomic-contention:2");
        row("a counter for each", "atomic_inc(c + i);", "");
        row("one atomic for each group", "if (l == 0) atomic_inc(c);", "");
    }
    void findingsFollowWhatAWarpWouldDo()
    {
        QFETCH(QString, body);
        QFETCH(QString, findings);
        QCOMPARE(count(withBody(body.toStdString())).findings, findings.toStdString());
    }

    void aLargeRunIsSampledAndSaysSo()
    {
        const Counted counted = count(withBody("for (int k = 0; k < 20000; ++k) x = x * 0.5f + 1;", "local = 16"));
        const KernelCounts& kernel = counted.counts.kernels.at("k");
        QVERIFY(kernel.isSampled);
        QCOMPARE(counted.kernel.flops, 4096.0 * (2 * 20000 + 1));
    }

    void awkwardCodeAndTheExamplesKeepTheirResults()
    {
        QCOMPARE(describe(count(loadProject(KERNLATHE_SOURCE_DIR "/tests/cases/check/awkward.klathe")).counts.remarks),
                 "");
        for (const char* name : {"sepia", "gaussian", "histogram"}) {
            Project project = loadProject(fmt::format(KERNLATHE_SOURCE_DIR "/kernels/{0}/{0}.klathe", name));
            QCOMPARE(count(project).findings, "");
            setParameter(project, "words", Value::ofSize(2)); // The variant for a GPU.
            QCOMPARE(count(project).findings, "");
        }
    }

    void theVerdictFollowsTheRoofs()
    {
        const Device gpu{.type = DeviceType::Gpu, .computeUnits = 100};
        const auto boundOf = [&](double ms, uint64_t bytes, double flops, uint64_t items = 1 << 20) {
            KernelProfile kernel{.total = {1, 1, ms, bytes, flops, items}};
            judge(kernel, nullptr, DevicePeaks{1e12, 1e13, 1e12, 0.005}, gpu);
            return std::string(boundNames.at(static_cast<size_t>(kernel.bound)));
        };
        QCOMPARE(boundOf(1, 800'000'000, 1e9), "memory");
        QCOMPARE(boundOf(1, 100'000'000, 8e9), "compute");
        QCOMPARE(boundOf(0.006, 1000, 1000), "latency");
        QCOMPARE(boundOf(1, 1000, 1e6, 256), "latency");
        QCOMPARE(boundOf(1, 1000, 1e6), "unknown");
        QVERIFY(hasTooFewItems({.pieces = 1, .items = 65536, .groups = 64}, gpu));
        QVERIFY(!hasTooFewItems({.pieces = 1, .items = 65536, .groups = 256}, gpu));

        Report run{.timings = {.uploadMs = 2, .kernelMs = 2.5, .downloadMs = 1}, .bytesUploaded = 1 << 20};
        QCOMPARE(slowTransfers(run, {}).value_or(SlowSpot{}).id, "transfer-bound");
        run.timings.kernelMs = 3.5;
        QVERIFY(!slowTransfers(run, {}));
    }

    void badFlopsAreRefused()
    {
        const ProfileResult profile = m_bench.perform(ProfileRequest{withBody("", "flops = -1"), m_bench.device()});
        VERIFY_STATUS(profile.report, BadInput);
        VERIFY_HAS(describe(profile.report.diagnostics), "flops is -1");
    }
};

static const Suite profileSuite = Suite::of<ProfileTest>();
#include "ProfileTest.moc"
