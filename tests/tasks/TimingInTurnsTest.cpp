#include "core/tasks/TimingInTurns.h"

#include "core/tasks/bench/Against.h"
#include "tests/support/Support.h"

#include <nlohmann/json.hpp>

#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

class TimingInTurnsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    /// A simulated busy machine: its speed drifts, each run varies by a tenth, and one in five is interrupted.
    static Ratio onBusyMachine(double gain, unsigned seed)
    {
        std::mt19937 random(seed);
        double speed = 1;
        const auto timer = [&](double ms) -> Timer {
            return [&random, &speed, ms] {
                speed *= std::lognormal_distribution(0.0, 0.02)(random);
                return ms * speed * std::lognormal_distribution(0.0, 0.1)(random) * (random() % 5 == 0 ? 3 : 1);
            };
        };
        return timeInTurns(timer(1), timer(gain), 1e6,
                           [](const Ratio& ratio) { return ratio.isAboveOne() || ratio.pairs >= 512; })
            .ratio;
    }

    Project spinning(int rounds, int result = 1) const
    {
        return m_bench.project("kernel void k(global int* b, int rounds, int result) { for (volatile int i = 0; i < "
                               "rounds; ++i) {} *b = result; }",
                               "[data.b]\ncount = 1\n[[step]]\nkernel = 'k'\nglobal = 1\nargs = { b = 'b', rounds = " +
                                   std::to_string(rounds) + ", result = " + std::to_string(result) + " }");
    }

private Q_SLOTS:
    void theIntervalIsYuens()
    {
        // SciPy's trimmed_mean_ci of the logarithms, with limits of 0.25 and an alpha of 0.01.
        const std::vector<double> times{1.1, 1.3, 0.9, 1.2, 9, 1.25, 1.15, 1.4, 1.05, 1.22, 0.2, 1.18};
        const Ratio ratio = Ratio::of(times, std::vector<double>(times.size(), 1));
        QVERIFY(std::abs(ratio.value - 1.1823) < 1e-4);
        QVERIFY(std::abs(ratio.high / Ratio::allowance - 1.3482) < 1e-2);
        QCOMPARE(ratio.low * ratio.high, ratio.value * ratio.value);
        QVERIFY(!Ratio::of(std::vector{0.0, 0.0, 0.0}, std::vector{0.0, 0.0, 0.0}).isAboveOne());
    }

    void noiseIsNoGainAndATenthIs()
    {
        int falseGains = 0;
        for (unsigned seed = 0; seed < 200; ++seed) {
            falseGains += onBusyMachine(1, seed).isAboveOne() ? 1 : 0;
            QVERIFY(onBusyMachine(1.1, seed).isAboveOne());
        }
        QVERIFY2(falseGains <= 6, std::to_string(falseGains).c_str());
    }

    void twoProjectsGetAVerdictOnTheFirst()
    {
        const auto against = [&](const Project& own, const Project& other) {
            return m_bench.perform(
                AgainstRequest{.project = own, .device = m_bench.device(), .other = other, .seconds = 2});
        };
        const AgainstResult faster = against(spinning(0), spinning(10'000'000, 2));
        VERIFY_STATUS(faster.report, Ok);
        QCOMPARE(toJson(faster)["against"]["verdict"].get<std::string>(), "faster");
        QVERIFY(faster.kernels.ratio.value > 2);
        VERIFY_HAS(describe(faster.report.diagnostics), "the two versions differ in 1 element of 'b'");
        const AgainstResult slower = against(spinning(10'000'000), spinning(0));
        VERIFY_HAS(verdictText(slower.kernels, "it"), "times as slow as it");
        QCOMPARE(describe(slower.report.diagnostics), "");
        VERIFY_HAS(verdictText({{1.01, 0.98, 1.04, 16}}, "it"), "cannot be told apart from it (0.98 to 1.04");

        Project broken = spinning(0);
        broken.root.set({key::expect, "b", key::fill}, Value::ofSize(7));
        const AgainstResult failed = against(spinning(0), broken);
        VERIFY_STATUS(failed.report, Mismatch);
        VERIFY_HAS(describe(failed.report.diagnostics), "the other version fails");
        QVERIFY(toJson(failed)["against"].is_null());
    }
};

static const Suite timingInTurnsSuite = Suite::of<TimingInTurnsTest>();
#include "TimingInTurnsTest.moc"
