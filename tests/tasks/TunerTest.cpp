#include "core/tasks/tune/Tuner.h"

#include "tests/support/Support.h"

#include <QDirIterator>

using namespace kernlathe;
using namespace kernlathe::test;

/// A slow choice does thousands of times the work of a fast one, so that no verdict depends on the machine's load.
class TunerTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    Folder m_cache;

    const std::string m_ways = R"(
        kernel void k(global const uint* a, global uint* b, int way, uint rounds)
        {
            size_t i = get_global_id(0);
            for (volatile uint round = 0; round < (way == 1 ? rounds : way == 0 ? 100 * rounds + 500000 : 0); ++round) {}
            if (way == 3) b[(size_t)1 << 45] = 1;
            while (way == 4 && *(volatile global const uint*)a == 0) {}
            if (way != 5) b[i] = a[i] + (way == 2);
        })";

    static std::string waysProject(const std::string& list, const std::string& more = "", int count = 64)
    {
        return "[params]\nrounds = 0\nway = { value = 0, tune = [" + list +
               "] }\n[data.a]\nformula = 'i'\ncount = " + std::to_string(count) +
               "\n[data.b]\nlike = 'a'\noverwritten = true\n[[step]]\nkernel = 'k'\nglobal = 'a.count'\nlocal = 1\n"
               "args = { a = 'a', b = 'b', way = 'way', rounds = 'rounds' }\n" +
               more;
    }

    TuneResult search(const std::string& source, const std::string& project, double seconds = 300,
                      const RunOptions& runOptions = {}, std::string_view device = "pocl")
    {
        return m_bench.perform(TuneRequest{m_bench.project(source, project), m_bench.device(device), seconds},
                               runOptions);
    }

    static std::string verdictsOf(const TuneResult& tuning)
    {
        std::vector<std::string> names;
        std::ranges::transform(tuning.trials, std::back_inserter(names),
                               [](const Trial& trial) { return std::string(outcomeName(trial)); });
        return joined(names, " ");
    }

    std::string usedBy(const std::string& source, const std::string& project, const RunOptions& runOptions = {},
                       std::string_view device = "pocl")
    {
        const Report report = m_bench.run(source, project, device, runOptions);
        return report.status == Status::Ok ? toString(report.tuned) : describe(report.diagnostics);
    }

private Q_SLOTS:
    void initTestCase() { qputenv("XDG_CACHE_HOME", m_cache.path().c_str()); }

    void init() { QDir(m_cache.path("kernlathe/tuning").c_str()).removeRecursively(); }

    void onlyARightChoiceWinsAndFailuresAreSurvived()
    {
        const std::string project = waysProject("0, 2, 3, 4, 1, 5, 6", "[tune]\nrequire = 'way < 6'");
        QCOMPARE(usedBy(m_ways, project), "as written"); // The cold build stays out of the short time limit.
        const TuneResult tuning = search(m_ways, project, 300, {.timeoutSeconds = 5});
        VERIFY_STATUS(tuning.report, Ok);
        QCOMPARE(verdictsOf(tuning), "right wrong crashed timed-out right wrong refused");
        VERIFY_HAS(tuning.trials[1].why, "'b' differs in 64 of 64");
        VERIFY_HAS(tuning.trials[6].why, "way < 6");
        QCOMPARE(tuning.winner, 4U);
        QVERIFY(tuning.isExhaustive);
        QCOMPARE(usedBy(m_ways, project), "way = 1");
    }

    void theWinnerHoldsOnlyForWhatItWasVerifiedWith()
    {
        const std::string project = waysProject("0, 1", "[tune]\nrequire = 'way == 0 || rounds < 2'");
        QCOMPARE(search(m_ways, project).winner, 1U);
        const auto withParameter = [&](const std::string& name, uint64_t value) {
            Project changed = m_bench.project(m_ways, project);
            setParameter(changed, name, Value::ofSize(value));
            Runner another;
            return toString(ProjectRunner(another).run(changed, m_bench.device()).tuned);
        };
        QCOMPARE(withParameter("rounds", 1), "way = 1");
        QCOMPARE(withParameter("rounds", 2), "as written");
        QCOMPARE(withParameter("way", 0), "as written");
        QCOMPARE(usedBy(m_ways, project, {.choice = Choice{}}), "as written");
        QCOMPARE(usedBy(m_ways + "\n// Changed.", project), "as written");
        QCOMPARE(usedBy(m_ways, waysProject("0, 1", "[tune]\nrequire = 'way == 0 || rounds < 2'", 32)), "as written");
        QCOMPARE(usedBy(m_ways, project, {}, "rusticl"), "as written");
        QCOMPARE(usedBy(m_ways, project), "way = 1");

        QDirIterator files(m_cache.path("kernlathe/tuning").c_str(), QDir::Files, QDirIterator::Subdirectories);
        const std::string file = files.next().toStdString();
        const std::string sound = m_cache.read(file);
        m_cache.write(file, sound + "local.k = [3]\n");
        QCOMPARE(usedBy(m_ways, project), "as written");
        m_cache.write(file, sound);
        VERIFY_STATUS(m_bench.perform(TuneRequest{m_bench.project(m_ways, project), m_bench.device(), 0, true}).report,
                      Ok);
        QCOMPARE(usedBy(m_ways, project), "as written");
    }

    void aTunedLocalSizeReachesTheKernel()
    {
        const std::string source = R"(kernel void k(global int* b, int shows) {
            for (volatile int round = 0; get_local_size(0) != 2 && round < 3000000; ++round) {}
            b[get_global_id(0)] = shows ? get_local_size(0) : 0; })";
        const std::string rest =
            "\n[data.b]\ncount = 12\n[[step]]\nkernel = 'k'\nglobal = 12\nargs = { b = 'b', shows = 'shows' }\n";
        const TuneResult tuning = search(source, "[params]\nshows = 0" + rest);
        QCOMPARE(verdictsOf(tuning), "right right right right right right");
        QCOMPARE(usedBy(source, "[params]\nshows = 1" + rest + "[expect.b]\nfill = 2"), "local size of k = 2");
    }

    void theBudgetEndsAChoiceThatHangs()
    {
        search(m_ways, waysProject("0"));
        const TuneResult tuning = search(m_ways, waysProject("4, 1"), 3);
        VERIFY_STATUS(tuning.report, Ok);
        QVERIFY2(verdictsOf(tuning) == "right unfinished" || verdictsOf(tuning) == "right", verdictsOf(tuning).c_str());
        QCOMPARE(tuning.winner, 0U);
        VERIFY_HAS(summaryOf(tuning), "the budget ended before all were tried");
    }

    void aStoppedSearchChangesNothing()
    {
        const std::string project = waysProject("0, 1, 4");
        const std::stop_source stop;
        const TuneResult tuning = m_bench.perform(
            TuneRequest{m_bench.project(m_ways, project), m_bench.device(), 300, false,
                        [&](const TuneResult& soFar) { soFar.trials.size() == 2 && stop.request_stop(); }},
            {.stop = stop.get_token()});
        VERIFY_STATUS(tuning.report, Cancelled);
        QCOMPARE(usedBy(m_ways, project), "as written");
    }

    void expectationsCanOverruleTheProjectsOwnValues()
    {
        const TuneResult tuning = search(m_ways, waysProject("0, 1, 2", "[expect.b]\nformula = 'i + 1'"));
        QCOMPARE(verdictsOf(tuning), "wrong wrong right");
        QCOMPARE(tuning.winner, 2U);
        const TuneResult hopeless = search(m_ways, waysProject("0, 1", "[expect.b]\nfill = 99"));
        VERIFY_STATUS(hopeless.report, Mismatch);
        VERIFY_HAS(describe(hopeless.report.diagnostics), "none of 2 choices was right");
    }

    void realsHaveAToleranceAndScratchDataIsNotCompared()
    {
        const std::string source = "kernel void first(global float* t, float e) { t[get_global_id(0)] = 1 + e; }\n"
                                   "kernel void last(global const float* t, global float* b) { *b = *t; }";
        const std::string project =
            "[params]\ne = { value = 0, tune = [1e-6, 1e-3] }\n[data]\nt.count = '1 + (e > 0)'\nb.count = 1\n"
            "[[step]]\nkernel = 'first'\nglobal = 't.count'\nlocal = 1\nargs = { t = 't', e = 'e' }\n"
            "[[step]]\nkernel = 'last'\nglobal = 1\nlocal = 1\nargs = { t = 't', b = 'b' }\n";
        QCOMPARE(verdictsOf(search(source, project)), "right right wrong");
        QCOMPARE(verdictsOf(search(source, project + "[tune]\nabs = 0.01\ngoal = 'total'")), "right right right");
        QCOMPARE(verdictsOf(search(source, project + "[tune]\nulp = 0", 300, {}, "rusticl")), "right wrong wrong");
    }

    void aProjectThatFailsOrVariesIsNotTuned()
    {
        const std::string step = "[data.b]\ncount = 1\n[[step]]\nkernel = 'k'\nglobal = 1\nargs.b = 'b'";
        VERIFY_STATUS(search("kernel void k(global int* b) { b[1L << 45] = 1; }", step).report, Crashed);
        VERIFY_STATUS(search("kernel void k(global int* b) { b = c; }", step).report, BuildFailed);
        VERIFY_HAS(describe(search("kernel void k(global const int* b) {}", step).report.diagnostics), "write no data");
        VERIFY_HAS(
            describe(search("kernel void k(global int* b) {}", step + "\n[tune]\ngoal = 'fun'").report.diagnostics),
            "kernel");
        const TuneResult varying =
            search("kernel void k(global int* b) { *b = __builtin_readcyclecounter(); }", step, 300, {}, "pocl");
        VERIFY_HAS(describe(varying.report.diagnostics), "two runs of the project differ");
    }

    void theSpaceGivesEachChoiceOnce()
    {
        const auto numbers = [](int count) {
            std::vector<Number> list(count);
            std::ranges::generate(list, [next = 0]() mutable { return Number::ofSigned(next++); });
            return list;
        };
        TuningSpace space({{"a", Number::ofSigned(1), numbers(4)}, {"b", {}, numbers(5)}, {"c", {}, numbers(6)}});
        std::vector<Trial> trials;
        std::set<std::string> seen;
        size_t bestAt = 0;
        for (std::optional<Choice> choice = space.start(); choice; choice = space.next(trials)) {
            QVERIFY(seen.insert(toString(*choice)).second);
            double ms = 20;
            for (const auto& [name, value] : choice->parameters)
                ms -= value.asReal();
            bestAt = ms == 8 && choice->locals.empty() ? trials.size() : bestAt;
            trials.push_back({.choice = *choice, .ms = Spread::of({ms}), .locals = {{"k", {{1}, {2}}}}});
        }
        QCOMPARE(seen.size(), 4U * 5 * 6 * 3);
        QVERIFY(bestAt > 0 && bestAt < 14);
        VERIFY_HAS(refusalOf([&] { TuningSpace(std::vector<Tunable>(10, {"a", {}, numbers(10)})); }), "limit");
    }

    void expressionsKnowTheDevice()
    {
        const std::string source = "kernel void k(global long4* b, long4 v) { *b = v; }";
        const auto valuesOf = [&](const std::string& list) {
            return m_bench.run(source, "[data.b]\ncount = 1\n[expect.b]\nfill = 0\nabs = 1e9\n[[step]]\nkernel = "
                                       "'k'\nglobal = 1\nargs = { b = 'b', v = " +
                                           list + " }");
        };
        const Device device = m_bench.device();
        QCOMPARE(numbersIn<uint64_t>(valuesOf("['10 * device.cpu + device.gpu', 'device.compute_units', "
                                              "'device.max_group_size', 'device.local_bytes']")
                                         .outputs.at("b")),
                 (std::vector<uint64_t>{10, device.computeUnits, device.groupSize, device.localBytes}));
        VERIFY_HAS(describe(valuesOf("'device.gpus'").diagnostics), "'gpu'");
    }
};

static const Suite tunerSuite = Suite::of<TunerTest>();
#include "TunerTest.moc"
