#include "core/tasks/batch/Batch.h"
#include "core/tasks/tune/Tuner.h"
#include "tests/support/Hosting.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// Batches and searches over several devices, some of which fail.
class SpreadingTest : public QObject {
    Q_OBJECT

    static std::vector<Device> devicesOfBoth(Workbench& bench)
    {
        return bench.runner.listDevices({.hosts = {"one", "two"}}).devices;
    }

    /// It stays so.
    static void loseHost(const std::string& name)
    {
        writeHosts(hostOnThisMachine("one", name == "one" ? "exit 1" : "true") +
                   hostOnThisMachine("two", name == "two" ? "exit 1" : "true"));
        cutOff(name);
    }

    const std::string m_batch = "batch twice.klathe --in a=in --out b=out ";

private Q_SLOTS:
    void init()
    {
        writeHosts(hostOnThisMachine("one") + hostOnThisMachine("two") + hostOnThisMachine("dead", "exit 1"));
    }

    void shardsShareABatchAndResumeEachOther()
    {
        const Folder folder;
        writeBatch(folder, 7);
        const Capturing::Answer second = askCli(folder, m_batch + "--shard 1/3 --progress count");
        VERIFY_CAPTURE(second, "ok");
        QCOMPARE(second.json.value("files", 0), 2);
        QCOMPARE(folder.read("count"), "2\n");
        QCOMPARE(wrongOutputs(folder, "out", 7), "0 2 3 5 6 ");
        VERIFY_CAPTURE(askCli(folder, m_batch + "--shard 0/3"), "ok");
        VERIFY_CAPTURE(askCli(folder, m_batch + "--shard 8/9"), "ok");
        const Capturing::Answer rest = askCli(folder, m_batch + "--resume");
        QCOMPARE(rest.json.value("resumed", 0), 5);
        QCOMPARE(wrongOutputs(folder, "out", 7), "");
        for (const std::string wrong : {"3/3", "1", "-1/2", "0/0", "a/b"})
            VERIFY_HAS(askCli(folder, m_batch + "--shard=" + wrong).text(), "--shard takes I/N");
    }

    void aBatchDoesWithoutAHostThatIsDead()
    {
        const Folder folder;
        writeBatch(folder, 5);
        const Capturing::Answer answer = askCli(folder, m_batch + "--host dead --host one --host two");
        VERIFY_CAPTURE(answer, "ok");
        VERIFY_HAS(answer.text(), "cannot connect to host 'dead'");
        QCOMPARE(answer.json["devices"].size(), 2);
        QCOMPARE(wrongOutputs(folder, "out", 5), "");
        QCOMPARE(askCli(folder, m_batch + "--host two --host one --resume").json.value("resumed", 0), 5);
        VERIFY_CAPTURE(askCli(folder, m_batch + "--host dead"), "device-error");
        VERIFY_CAPTURE(askCli(folder, "compare twice.klathe --host dead --host one --host two"), "device-error");
    }

    void aBatchGoesOnWhenAHostIsLost_data()
    {
        QTest::addColumn<QString>("lost");
        QTest::newRow("the first") << "one";
        QTest::newRow("a further one") << "two";
    }

    void aBatchGoesOnWhenAHostIsLost()
    {
        QFETCH(QString, lost);
        Workbench bench;
        constexpr int files = 60;
        writeBatch(bench.folder, files, 20'000'000);
        const std::vector<Device> devices = devicesOfBoth(bench);
        BatchRequest request{loadProject(bench.folder.path("twice.klathe")), devices.at(0),
                             listBatch({{"a", bench.folder.path("in")}}, {{"b", bench.folder.path("out")}}, "")};
        request.furtherDevices = {devices.at(1)};
        // A host that is still being connected to has no process to kill, so this goes on until the batch has noticed.
        request.onItem = [&](const BatchResult& sofar) {
            if (sofar.report.diagnostics.empty())
                loseHost(lost.toStdString());
        };
        const BatchResult result = bench.perform(request);
        VERIFY_STATUS(result.report, Ok);
        VERIFY_HAS(describe(result.report.diagnostics), "the batch goes on without");
        QCOMPARE(result.done, files);
        QCOMPARE(wrongOutputs(bench.folder, "out", files), "");
    }

    void aFileThatFailsEverywhereFailsOnce()
    {
        const Folder folder;
        writeBatch(folder, 6);
        folder.write("twice.cl", "kernel void twice(global const int* a, global int* b, int rounds) { b[a[0] == 3 ? "
                                 "2000000 : 0] = 2 * a[0]; }");
        const Capturing::Answer answer = askCli(folder, m_batch + "--host one --host two");
        VERIFY_CAPTURE(answer, "crashed");
        QCOMPARE(answer.json["failed"].size(), 1);
        VERIFY_HAS(answer.text(), "goes to another device");
        QCOMPARE(wrongOutputs(folder, "out", 6), "3 ");
    }

    void aSearchGoesOnWhenAHostIsLost_data() { aBatchGoesOnWhenAHostIsLost_data(); }

    void aSearchGoesOnWhenAHostIsLost()
    {
        QFETCH(QString, lost);
        Workbench bench;
        const std::vector<Device> devices = devicesOfBoth(bench);
        TuneRequest request{bench.project("kernel void k(global int* b, int n) { volatile int busy = 0; for (int i = "
                                          "0; i < n * 100000; ++i) ++busy; b[0] = 7; }",
                                          "[params]\nN = { value = 64, tune = [1, 16, 20, 24, 28, 32, 36, 40, 44, 48, "
                                          "52, 56, 60, 64] }\n[data]\nb = { count = 1 }\n"
                                          "[[step]]\nkernel = 'k'\nglobal = 1\nlocal = 1\nargs = { b = 'b', n = 'N' }"),
                            devices.at(0), 200};
        request.furtherDevices = {devices.at(1)};
        request.rewrites = false;
        bool isLost = false;
        request.onTrial = [&](const TuneResult& soFar) {
            if (soFar.trials.size() == 3 && !std::exchange(isLost, true))
                loseHost(lost.toStdString());
        };
        const TuneResult result = bench.perform(request);
        VERIFY_STATUS(result.report, Ok);
        VERIFY_HAS(describe(result.report.diagnostics), "the search goes on without");
        QVERIFY(result.isExhaustive);
        QCOMPARE(std::ranges::count_if(result.trials, &Trial::isRight), 14);
    }

    void eachModelHasASearchOfItsOwn()
    {
        const Folder folder;
        writeBatch(folder, 1);
        const std::string tune = "tune twice.klathe --no-rewrites --host local --host one --host two --device rusticl "
                                 "--device one --device two";
        const Capturing::Answer answer = askCli(folder, tune);
        VERIFY_CAPTURE(answer, "ok");
        QCOMPARE(answer.json["other_models"].size(), 1);
        QCOMPARE(answer.json["other_models"][0].value("host", ""), "one");
        VERIFY_HAS(askCli(folder, tune + " --write").text(), "are of 2 models");
    }
};

static const Suite spreadingSuite = Suite::of<SpreadingTest>();
#include "SpreadingTest.moc"
