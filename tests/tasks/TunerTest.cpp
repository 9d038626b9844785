#include "core/tasks/tune/Tuner.h"

#include "core/base/Pause.h"
#include "core/tasks/tune/Winner.h"
#include "tests/support/Support.h"

#include <QDirIterator>

#include <fmt/core.h>

#include <fstream>
#include <future>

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
        return m_bench.perform(TuneRequest{.project = m_bench.project(source, project),
                                           .device = m_bench.device(device),
                                           .budgetSeconds = seconds,
                                           .rewrites = false},
                               runOptions);
    }

    static std::string verdictsOf(const TuneResult& tuning)
    {
        std::vector<std::string> names;
        std::ranges::transform(tuning.trials, std::back_inserter(names),
                               [](const Trial& trial) { return std::string(outcomeName(trial)); });
        return joined(names, " ");
    }

    /// "0 right, 2 wrong", by the value of the one parameter.
    static std::string verdictsByValue(const TuneResult& tuning)
    {
        std::map<double, std::string> sorted;
        for (const Trial& trial : tuning.trials)
            sorted[trial.choice.parameters.begin()->second.asReal()] = outcomeName(trial);
        std::vector<std::string> parts;
        parts.reserve(sorted.size());
        for (const auto& [value, verdict] : sorted)
            parts.push_back(fmt::format("{} {}", value, verdict));
        return joined(parts);
    }

    static std::string winnerOf(const TuneResult& tuning)
    {
        return tuning.winner ? toString(tuning.trials.at(*tuning.winner).choice) : "none";
    }

    static std::vector<Number> upTo(int count)
    {
        std::vector<Number> list(count);
        std::ranges::generate(list, [next = 0]() mutable { return Number::ofSigned(next++); });
        return list;
    }

    /// Searches a space whose times are given by a function, with no device.
    static std::vector<Trial> simulate(TuningSpace& space, size_t most,
                                       const std::function<Trial(const Choice&)>& trialOf)
    {
        std::vector<Trial> trials{trialOf(space.start())};
        while (!space.isExhausted() && trials.size() < most)
            std::ranges::transform(space.next(trials, 6), std::back_inserter(trials), trialOf);
        return trials;
    }

    static int suspendedChildren()
    {
        const std::string wanted = fmt::format(") T {} ", QCoreApplication::applicationPid());
        int count = 0;
        for (const QString& process : QDir("/proc").entryList({"[0-9]*"})) {
            std::string status;
            std::getline(std::ifstream("/proc/" + process.toStdString() + "/stat"), status);
            count += status.find(wanted) == std::string::npos ? 0 : 1;
        }
        return count;
    }

    std::string usedBy(const std::string& source, const std::string& project, const RunOptions& runOptions = {},
                       std::string_view device = "pocl")
    {
        const Report report = m_bench.run(source, project, device, runOptions);
        return report.status == Status::Ok ? toString(report.tuned) : describe(report.diagnostics);
    }

private Q_SLOTS:
    void initTestCase() { qputenv("XDG_CACHE_HOME", m_cache.path().c_str()); }

    void init()
    {
        for (const char* folder : {"kernlathe/tuning", "kernlathe/searches"})
            QDir(m_cache.path(folder).c_str()).removeRecursively();
    }

    void onlyARightChoiceWinsAndFailuresAreSurvived_data()
    {
        QTest::addColumn<int>("workers");
        QTest::newRow("one worker") << 1;
        QTest::newRow("three") << 3;
    }
    void onlyARightChoiceWinsAndFailuresAreSurvived()
    {
        QFETCH(int, workers);
        // The second rule needs a plan, and the first does not.
        const std::string project =
            waysProject("0, 2, 3, 4, 1, 5, 6, 7", "[tune]\nrequire = ['way != 6', 'way != a.count - 57']");
        QCOMPARE(usedBy(m_ways, project), "as written"); // The cold build stays out of the short time limit.
        const TuneResult tuning = m_bench.perform(TuneRequest{.project = m_bench.project(m_ways, project),
                                                              .device = m_bench.device(),
                                                              .budgetSeconds = 300,
                                                              .workers = static_cast<uint64_t>(workers)},
                                                  {.timeoutSeconds = 5});
        VERIFY_STATUS(tuning.report, Ok);
        QCOMPARE(verdictsByValue(tuning), "0 right, 1 right, 2 wrong, 3 crashed, 4 timed-out, 5 wrong");
        VERIFY_HAS(std::ranges::find(tuning.trials, Trial::Outcome::Wrong, &Trial::outcome)->why,
                   "'b' differs in 64 of 64");
        QCOMPARE(tuning.ruledOut.count, 2U);
        QCOMPARE(tuning.workers, static_cast<uint64_t>(workers));
        QCOMPARE(winnerOf(tuning), "way = 1");
        QVERIFY(tuning.gain() > 2);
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
        const TuneResult tuning = search(m_ways, waysProject("4"), 3);
        VERIFY_STATUS(tuning.report, Ok);
        QVERIFY2(verdictsOf(tuning) == "right unfinished" || verdictsOf(tuning) == "right", verdictsOf(tuning).c_str());
        QCOMPARE(tuning.winner, 0U);
        VERIFY_HAS(summaryOf(tuning), "The budget ended before all were tried");
    }

    void aSlowChoiceHoldsUpNoOther()
    {
        // The worker that hangs can hold five of the other twenty.
        std::string list = "0, 4";
        for (int way = 6; way < 26; ++way)
            list += ", " + std::to_string(way);
        const std::stop_source stop;
        TuneRequest request{m_bench.project(m_ways, waysProject(list)), m_bench.device(), 300};
        request.workers = 3;
        request.onTrial = [&](const TuneResult& soFar) { soFar.trials.size() == 16 && stop.request_stop(); };
        const TuneResult tuning = m_bench.perform(request, {.stop = stop.get_token()});
        QVERIFY(ranking(tuning.trials).size() >= 16);
        QVERIFY2(verdictsOf(tuning).find("timed-out") == std::string::npos, verdictsOf(tuning).c_str());
    }

    void aPausedWorkerUsesNoProcessorAndNoneOfItsTimeLimit()
    {
        const std::string project = waysProject("0").replace(waysProject("0").find("value = 0"), 9, "value = 4");
        QCOMPARE(usedBy(m_ways, waysProject("0")), "as written"); // The cold build stays out of the short time limit.
        Pause pause;
        RunOptions options{.timeoutSeconds = 1, .recovers = false, .pause = &pause};
        options.progress = [&](const Progress& progress) {
            if (progress.phase == Progress::Phase::Running)
                pause.setWanted(true);
        };
        std::future<Report> run = std::async([&] { return m_bench.run(m_ways, project, "pocl", options); });
        const std::shared_ptr<void> resume(nullptr, [&](void*) { pause.setWanted(false); });
        QTRY_COMPARE_WITH_TIMEOUT(pause.held(), 1U, 60'000);
        QTRY_COMPARE(suspendedChildren(), 1);
        QVERIFY(run.wait_for(std::chrono::milliseconds(1500)) == std::future_status::timeout);
        pause.setWanted(false);
        QVERIFY(run.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
        const Report report = run.get();
        VERIFY_STATUS(report, TimedOut);
    }

    void aSearchThatWasStoppedGoesOnWhereItEnded()
    {
        const std::string project = waysProject("0, 1, 2, 5");
        const std::stop_source stop;
        TuneRequest request{m_bench.project(m_ways, project), m_bench.device(), 300};
        request.workers = 1;
        request.onTrial = [&](const TuneResult& soFar) { soFar.trials.size() == 3 && stop.request_stop(); };
        VERIFY_STATUS(m_bench.perform(request, {.stop = stop.get_token()}).report, Cancelled);
        size_t tried = 0;
        request.onTrial = [&](const TuneResult&) { ++tried; };
        TuneRequest other = request;
        setParameter(other.project, "rounds", Value::ofSize(1));
        QCOMPARE(m_bench.perform(other).resumed, 0U);

        tried = 0;
        const TuneResult tuning = m_bench.perform(request);
        QCOMPARE(tuning.resumed, 2U);
        QCOMPARE(tried, 2U);
        QCOMPARE(verdictsByValue(tuning), "0 right, 1 right, 2 wrong, 5 wrong");
        QCOMPARE(winnerOf(tuning), "way = 1");
        QVERIFY(tuning.isExhaustive);
        QCOMPARE(m_bench.perform(request).resumed, 0U);
    }

    void theWinnerIsWrittenIntoTheProjectAndGivenAsFlags()
    {
        m_bench.folder.write("w.cl", R"(kernel void k(global int* b) {
            for (volatile int round = 0; round < (get_local_size(0) != 2) * 1000000 + (WAY == 0) * 1000000; ++round) {}
            b[get_global_id(0)] = 1; })");
        const auto textWith = [](const std::string& value, const std::string& local) {
            return "format = 1 # Mine.\r\nprogram.sources = ['w.cl']\r\nprogram.defines = { WAY = '{way}', NOTE = "
                   "\"it's $x\" }\r\n"
                   "params.way = { value = " +
                   value +
                   ", tune = [0, 1] }\r\ndata.b.count = 4\r\n[[step]]\r\nkernel = 'k'\r\nglobal = 4\r\nargs.b = "
                   "'b'\r\n" +
                   local;
        };
        const std::string path = m_bench.folder.write("w.klathe", textWith("0", ""));
        const TuneResult tuning = m_bench.perform(TuneRequest{
            .project = loadProject(path), .device = m_bench.device(), .budgetSeconds = 300, .writes = true});
        VERIFY_STATUS(tuning.report, Ok);
        QCOMPARE(m_bench.folder.read("w.klathe"), textWith("1", "local = [2]\r\n"));
        QCOMPARE(tuning.flags, R"(-DWAY=1 '-DNOTE=it'\''s $x')");

        TuneRequest bare{
            .project = bareProject(m_bench.folder.path("w.cl")), .device = m_bench.device(), .writes = true};
        VERIFY_HAS(describe(m_bench.perform(bare).report.diagnostics), "no project to write");
    }

    void localSizesAreTriedOnlyWhereTheTimeGoesAndWrittenOnlyWhereTheyFit()
    {
        const Project project =
            m_bench.project("kernel void a(global int* b) { *b = 1; } kernel void c(global int* b) { *b = 1; } kernel "
                            "void d(global int* b) { *b = 1; }",
                            "[data.b]\ncount = 1\n[[step]]\nkernel = 'a'\nglobal = 4\nargs.b = 'b'\n[[step]]\nkernel = "
                            "'c'\nrepeat = 2\nglobal = '4 + iteration'\nargs.b = 'b'\n"
                            "[[step]]\nkernel = 'd'\nglobal = 4\nargs.b = 'b'");
        Report report;
        const Job job = m_bench.projects.plan(project, m_bench.device(), {}, report);
        report = m_bench.runner.execute(job, m_bench.device());
        report.timings.kernelMs = 100;
        report.totals = {{"a", {.ms = 19}}, {"c", {.ms = 80}}, {"d", {.ms = 1}}};
        const LocalSizes sizes = localSizesFor(job.plan, m_bench.device(), report);
        QCOMPARE(sizes.size(), 2U);
        QCOMPARE(sizes[0].first + sizes[1].first, "ca");
        QCOMPARE(toString(writablePart({{}, {{"a", {2}}, {"c", {2}}}}, {}, project, job)), "local size of a = 2");
    }

    void aStoppedSearchChangesNothing()
    {
        const std::string project = waysProject("0, 1, 2");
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
        QCOMPARE(verdictsByValue(tuning), "0 wrong, 1 wrong, 2 right");
        QCOMPARE(winnerOf(tuning), "way = 2");
        QVERIFY(!tuning.gain());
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
        QCOMPARE(verdictsByValue(search(source, project)), "0 right, 1e-06 right, 0.001 wrong");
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

    void theSpaceGivesEachAllowedChoiceOnce()
    {
        const Formula rule = Formula::apply(Formula::Op::NotEqual, {Formula::ofVariable(2), Formula::ofSize(3)});
        TuningSpace space({{"a", Number::ofSigned(1), upTo(4)}, {"b", {}, upTo(5)}, {"c", {}, upTo(6)}}, {rule}, 1);
        std::set<std::string> seen;
        const std::vector<Trial> trials = simulate(space, SIZE_MAX, [&](const Choice& choice) {
            seen.insert(toString(choice));
            return Trial{.choice = choice,
                         .ms = Spread::of({20 - choice.parameters.at("a").asReal()}),
                         .locals = {{"k", {{1}, {2}}}}};
        });
        QCOMPARE(trials.size(), 4U * 5 * 5 * 3);
        QCOMPARE(seen.size(), trials.size());
        QCOMPARE(space.ruledOut().count, 4U * 5);
        VERIFY_HAS(refusalOf([&] { TuningSpace(std::vector<Tunable>(10, {"a", {}, upTo(10)}), {}, 1); }), "limit");

        const TuningSpace large(std::vector<Tunable>(8, {"a", {}, upTo(10)}), {rule}, 1);
        QVERIFY(large.ruledOut().isEstimate && large.ruledOut().count > 9'000'000 &&
                large.ruledOut().count < 11'000'000);
    }

    void theSearchLeavesALocalBest()
    {
        // The project's own values are the best of their valley. A deeper one needs two values to change at once.
        const auto trialOf = [](const Choice& choice) {
            const auto value = [&](const char* name) { return choice.parameters.at(name).asReal(); };
            const bool isDeep = value("a") >= 4 && value("b") >= 4;
            double ms = isDeep ? 5 : 10 + value("a") + value("b");
            for (const char* name : {"c", "d", "e", "f"})
                ms += std::abs(value(name) - (isDeep ? 3 : 0));
            return Trial{.choice = choice, .ms = Spread::of({ms})};
        };
        for (uint32_t seed = 0; seed < 10; ++seed) {
            std::vector<Tunable> tunables;
            for (const char* name : {"a", "b", "c", "d", "e", "f"})
                tunables.push_back({name, {}, upTo(6)});
            TuningSpace space(tunables, {}, seed);
            const std::vector<Trial> trials = simulate(space, 400, trialOf); // Of 46,656.
            QCOMPARE(trials[ranking(trials)[0]].ms.median, 5.0);
        }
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
