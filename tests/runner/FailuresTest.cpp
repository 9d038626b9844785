#include "core/platform/CrashNote.h"
#include "tests/support/Support.h"

#include <QDateTime>

#include <sys/wait.h>

#include <csignal>
#include <thread>

using namespace kernlathe;
using namespace kernlathe::test;

/// Kernels that crash, overrun or never end, on PoCL.
class FailuresTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    const std::string m_source = R"(
        kernel void poke(global int* a, long at) { a[at] = 1; }
        kernel void sneak(global const int* a, long at) { global const int* all[1] = {a}; ((global int*)all[0])[at] = 1; }
        kernel void spin(volatile global int* a, long at) { while (a[0] != at) {} }
        kernel void say(global int* a, long at) { printf("<b>%d</b>\n", (int)at); })";

    Report run(const std::string& kernel, int64_t at, const RunOptions& runOptions = {}, const std::string& more = "")
    {
        return m_bench.run(m_source,
                           "[data.a]\ncount = 10\nfill = 0\n" + more + "\n[[step]]\nglobal = 1\nkernel = '" + kernel +
                               "'\nargs = { a = 'a', at = " + std::to_string(at) + " }",
                           "pocl", runOptions);
    }

private Q_SLOTS:
    /// After each failure the next run works, and the processes are as many as before.
    void cleanup()
    {
        const Report report = run("poke", 9, {}, "[expect.a]\nformula = 'i == 9'");
        VERIFY_STATUS(report, Ok);
        QCOMPARE(childrenOf(QCoreApplication::applicationPid()).size(), m_bench.devices.devices.size() + 1);
    }

    void aWildWriteIsACrash()
    {
        const Report report = run("poke", int64_t{1} << 45);
        VERIFY_STATUS(report, Crashed);
        VERIFY_HAS(describe(report.diagnostics), "the driver crashed while running kernel 'poke' (segmentation fault)");
        VERIFY_HAS(describe(report.diagnostics), "Run check");
        QVERIFY(report.outputs.empty());
    }

    void crashOutputIncludeTheReason()
    {
        QCOMPARE(crashOutputIn("\n"), "");
        QCOMPARE(crashOutputIn("Undefined function: f\nWhen creating kernel 'k'\n"),
                 "Its last output: Undefined function: f | When creating kernel 'k'.");
        QCOMPARE(crashOutputIn("a\nb\nLLVM ERROR: no\nc\nd\ne\nf\n #0 0x1\n #1 0x2\nend\nend"),
                 "Its last output: LLVM ERROR: no | c | d | end.");
    }

    void guardPagesNameTheData()
    {
        VERIFY_HAS(describe(run("poke", 5000).diagnostics), "reached 19961 bytes past the end of 'a'");
        VERIFY_HAS(describe(run("poke", -1).diagnostics), "reached 4 bytes before the start of 'a'");
    }

    void guardBytesCatchASmallOverrun()
    {
        for (const char* memory : {"", "memory = 'pinned'"}) {
            const Report report = run("poke", 11, {}, memory);
            VERIFY_STATUS(report, DeviceError);
            VERIFY_HAS(describe(report.diagnostics), "at least 8 bytes past the end of 'a'");
        }
    }

    void inputsCannotBeSpoilt()
    {
        VERIFY_HAS(describe(run("sneak", 1, {}, "access = 'read'").diagnostics),
                   "wrote to 'a', which counts as read-only");
        QCOMPARE(run("sneak", 1, {}, "[expect.a]\nformula = 'i == 1'").status, Status::Ok);
    }

    void anEndlessKernelTimesOut()
    {
        QCOMPARE(run("spin", 0).status, Status::Ok);
        const Report report = run("spin", 1, {.timeoutSeconds = 0.3});
        VERIFY_STATUS(report, TimedOut);
        VERIFY_HAS(describe(report.diagnostics), "still running kernel 'spin' after 0.3 s");
    }

    void anEndlessKernelCanBeStopped()
    {
        const std::stop_source stop;
        std::jthread stopper;
        const auto stopSoon = [&](const Progress& progress) {
            if (progress.phase == Progress::Phase::Running && !stopper.joinable())
                stopper = std::jthread([&] {
                    std::this_thread::sleep_for(std::chrono::milliseconds(200));
                    stop.request_stop();
                });
        };
        QCOMPARE(run("spin", 1, {.timeoutSeconds = 1e6, .stop = stop.get_token(), .progress = stopSoon}).status,
                 Status::Cancelled);
    }

    void aBuildThatTakesTooMuchMemoryIsStopped()
    {
        Workbench bench;
        // A new text each time, or PoCL's cache would answer.
        const Report report = bench.run(
            "kernel void k(global long* a) { *a = " + std::to_string(QDateTime::currentMSecsSinceEpoch()) + "; }",
            "[data.a]\ncount = 1\n[[step]]\nkernel = 'k'\nglobal = 1\nargs.a = 'a'", "pocl",
            {.buildMemory = {1 << 20}});
        VERIFY_STATUS(report, BuildFailed);
        VERIFY_HAS(describe(report.diagnostics), "took more than 1048576 bytes (1 MiB) of memory while building");
    }

    void helpersThatWereKilledMeanwhileAreReplaced()
    {
        const std::vector<int> helpers = childrenOf(QCoreApplication::applicationPid());
        for (const int helper : helpers)
            ::kill(helper, SIGKILL);
        for (const int helper : helpers) {
            siginfo_t ended{};
            QCOMPARE(::waitid(P_PID, static_cast<id_t>(helper), &ended, WEXITED | WNOWAIT), 0);
        }
        QCOMPARE(m_bench.runner.listDevices().devices.size(), m_bench.devices.devices.size());
        QCOMPARE(m_bench.run("kernel void k() {}", "[[step]]\nkernel = 'k'\nglobal = 1").status, Status::Ok);
    }

    void whatAKernelPrintsComesBack() { QCOMPARE(run("say", 42).printed, "<b>42</b>\n"); }
};

static const Suite failuresSuite = Suite::of<FailuresTest>();
#include "FailuresTest.moc"
