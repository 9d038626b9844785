#include "core/base/FileWriter.h"
#include "core/platform/UserProgram.h"
#include "tests/support/Capturing.h"

#include <csignal>
#include <filesystem>

using namespace kernlathe;
using namespace kernlathe::test;

/// `capture` on tests/programs/Application.cpp.
class CaptureTest : public QObject {
    Q_OBJECT

    using Answer = Capturing::Answer;

    static QStringList entriesOf(const Capturing& on, const std::string& folder)
    {
        return QDir(on.folder.path(folder).c_str()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
    }

    static void replaceIn(const Capturing& on, const std::string& file, const std::string& from, const std::string& to)
    {
        std::string text = on.folder.read(file);
        on.folder.write(file, text.replace(text.find(from), from.size(), to));
    }

private Q_SLOTS:
    void theListHasLaunchesTotalsAndTransfers()
    {
        const Capturing on;
        const Answer answer = on.cli("capture -- APP plain");
        VERIFY_CAPTURE(answer, "ok");
        QCOMPARE(answer.printed, "sum 5184\n"); // Twice the sum of i + 9 over 64 elements.
        QCOMPARE(answer.kernels(), "add add copy");
        const Json& launch = answer.json["launches"][2];
        QCOMPARE(launch["index"].dump() + launch["global"].dump() + launch["local"].dump(), "2[64]null");
        QVERIFY(launch["ms"].get<double>() > 0);
        const Json& totals = answer.json["kernels"];
        QCOMPARE(totals[totals[0]["name"] == "add" ? 0 : 1]["launches"].dump(), "2");
        QCOMPARE(answer.json["timeline"].size(), 4U);
        QCOMPARE(answer.json["timeline"][3]["kind"].dump(), "\"download\"");
        QCOMPARE(answer.json["projects"].size(), 0U);
    }

    void aHandleThatASimulatedDriverReusesEarlyIsKnown()
    {
        Capturing on{.settings = {"OPENCL_LAYERS=" KERNLATHE_LATE_CALLBACKS}};
        const Answer answer = on.cli("capture -o out --launches 0- -- APP temporaries");
        VERIFY_CAPTURE(answer, "ok");
        QCOMPARE(answer.skipped(), "");
        QCOMPARE(answer.json["projects"].size(), 3U);
        on.settings.clear();
        QCOMPARE(on.failuresOfReplay(answer), "");
    }

    void eachLaunchReplaysAndTheProgramIsUndisturbed_data()
    {
        QTest::addColumn<QString>("job");
        QTest::addColumn<QString>("driver");
        QTest::addColumn<int>("launches");
        for (const auto& [job, launches] : std::map<QString, int>{{"arguments", 1},
                                                                  {"memory", 5},
                                                                  {"sub-buffers", 3},
                                                                  {"images", 2},
                                                                  {"linked", 1},
                                                                  {"threads", 12},
                                                                  {"children", 4},
                                                                  {"pipeline", 4}})
            QTest::newRow(qPrintable(job)) << job << "libpocl.so.2" << launches;
        QTest::newRow("rusticl") << "memory" << "libRusticlOpenCL.so.1" << 5;
        QTest::newRow("Oclgrind") << "arguments" << "/usr/lib/oclgrind/liboclgrind-rt-icd.so" << 1;
    }

    void eachLaunchReplaysAndTheProgramIsUndisturbed()
    {
        QFETCH(QString, job);
        QFETCH(QString, driver);
        QFETCH(int, launches);
        const Capturing on{driver.toStdString()};
        for (const bool isTogether : {false, true}) {
            const Answer answer =
                on.cli(std::string("capture -o out ") + (isTogether ? "--together" : "--launches 0-") + " -- APP " +
                       job.toStdString());
            VERIFY_CAPTURE(answer, "ok");
            QCOMPARE(answer.printed, on.printedBy(job.toStdString()));
            QCOMPARE(answer.skipped(), "");
            QCOMPARE(std::ssize(answer.json["launches"]), launches);
            QCOMPARE(std::ssize(answer.json["projects"]), isTogether ? 1 : launches);
            QCOMPARE(on.failuresOfReplay(answer), "");
        }
    }

    void aProjectIsReadableAndEveryTaskWorksOnIt()
    {
        const Capturing on;
        const Answer answer = on.cli("capture -o out -- APP arguments");
        QCOMPARE(answer.project(0), "out/0000-mix_in/mix_in.klathe");
        QCOMPARE(entriesOf(on, "out"), QStringList{"0000-mix_in"});
        const std::string text = on.folder.read(answer.project(0));
        for (const char* part :
             {"flag = -3, at = [0.1, 2.5], steps = [1, 2, 3], bits = { i = -1 }", "none = { null = true }", "zero = 0",
              "shared = { local = 8 }", "offset = [5]", "type = \"Look\"", "file = \"out.expected.npy\""})
            VERIFY_HAS(text, part);
        VERIFY_HAS(answer.text(), "hold the program's sources and data");
        python(on.folder, "assert (np.load('out/0000-mix_in/table.npy') == np.arange(64)).all()");
        for (const std::string task : {"check", "profile", "trace --item 6", "tune --budget 2", "bench"})
            VERIFY_CAPTURE(on.cli(task + " " + answer.project(0)), "ok");
    }

    void launchesAreChosenByKernelAndIndexAndNoProjectIsReplaced()
    {
        const Capturing on;
        const auto chosenBy = [&](const std::string& flags) {
            return on.cli("capture -o o " + flags + " -- APP plain").json["projects"].dump();
        };
        QCOMPARE(chosenBy(""), "[\"o/0000-add/add.klathe\",\"o/0002-copy/copy.klathe\"]");
        QCOMPARE(chosenBy("--kernel a*"), "[\"o/0000-add-2/add.klathe\",\"o/0001-add/add.klathe\"]");
        QCOMPARE(chosenBy("--launches 1-2 --together"), "[\"o/0001-0002/launches.klathe\"]");
        VERIFY_HAS(on.cli("capture -o o --kernel ad -- APP plain").text(), "none of the 3 launches was chosen");
        VERIFY_HAS(on.cli("capture -o o --launches 2-1 -- APP plain").text(), "not as '2-1'");
        VERIFY_HAS(on.cli("capture --kernel add -- APP plain").text(), "need a folder");
    }

    void includesAreCopiedSoThatTheFolderCanMove()
    {
        const QTemporaryDir headers;
        const Capturing on{.settings = {"HEADERS=" + headers.path()}};
        writeFile(headers.filePath("nine.h").toStdString(), "#define TIMES 9\n");
        Answer answer = on.cli("capture -o out -- APP includes");
        QCOMPARE(answer.printed + answer.skipped(), "sum 3040\n");
        QVERIFY(QFile::remove(headers.filePath("nine.h")));
        std::filesystem::rename(on.folder.path("out"), on.folder.path("moved"));
        answer.json["projects"] = {"moved/0000-add/add.klathe", "moved/0001-add/add.klathe"};
        QCOMPARE(on.failuresOfReplay(answer), "");
    }

    void aBinaryIsKnownByItsSourceOrExplained()
    {
        const Capturing on;
        QCOMPARE(on.printedBy("cached"), "sum 3296\n");
        VERIFY_HAS(on.cli("capture -o out -- APP cached").skipped(), "0: the program built it from a binary");
        for (const std::string flag : {"--refuse-binaries", ""}) {
            const Answer answer = on.cli("capture -o out " + flag + " -- APP cached");
            QCOMPARE(answer.printed + answer.skipped(), "sum 3296\n");
            QCOMPARE(on.failuresOfReplay(answer), "");
        }
    }

    void whatCannotBeCapturedIsListedWithItsReason()
    {
        const Capturing on;
        const Answer answer = on.cli("capture -o out --launches 0-2 -- APP events");
        QCOMPARE(answer.printed, on.printedBy("events"));
        VERIFY_HAS(answer.skipped(), "0: it waits for a user event");
        VERIFY_HAS(answer.skipped(), "1: it is enqueued from a callback");
        QVERIFY(answer.json["launches"][2]["error"].get<int>() < 0);
        VERIFY_HAS(on.cli("run " + answer.project(0)).text(), "more than the device's limit");

        const Answer shared = on.cli("capture -o out --launches 0-1 -- APP svm");
        QCOMPARE(shared.printed, "8\n8\n");
        VERIFY_HAS(shared.skipped(), "1: its data holds pointers");
        VERIFY_HAS(on.folder.read(shared.project(0)), "to = { data = \"from\", offset = 127 }");
        QCOMPARE(on.failuresOfReplay(shared), "");
    }

    void aLaunchThatCrashesIsKeptThoughItWasNotChosen()
    {
        const Capturing on;
        const Answer answer = on.cli("capture -o out -- APP crash");
        VERIFY_CAPTURE(answer, "crashed");
        QCOMPARE(answer.json["program_exit"].get<int>(), 128 + SIGSEGV);
        VERIFY_HAS(answer.text(), "Launch 2, of kernel 'advance', had not ended");
        QCOMPARE(answer.project(1), "out/0002-advance/advance.klathe");
        python(on.folder, "assert (np.load('out/0002-advance/a.npy') == np.arange(64) + 2).all()");
        VERIFY_CAPTURE(on.cli("run " + answer.project(1)), "crashed");
        const std::string advice = on.cli("capture -o out --no-standby -- APP crash").skipped();
        VERIFY_HAS(advice, "Capture it with --launches ");
        const size_t start = advice.find("--launches ");
        const std::string flag = advice.substr(start, advice.find('.', start) - start);
        VERIFY_HAS(on.cli("capture -o again --no-standby " + flag + " -- APP crash").text(), "again/0002-advance");
    }

    void aLaunchThatHangsIsKeptAfterTheTimeLimitOrAStop()
    {
        const Capturing on;
        // Other launches must not count as hung while they compile.
        VERIFY_CAPTURE(on.cli("capture -o first --launches 0 --timeout 8 -- sh -c \"$0 hang; true\" APP"), "timed-out");
        QCOMPARE(entriesOf(on, "first"), (QStringList{"0000-advance", "0002-advance"}));
        QTRY_VERIFY(processesWith(on.environment()[0].toStdString()).empty());

        const std::unique_ptr<QProcess> process = on.start("capture -o second --launches 2 -- APP hang");
        const auto hasStarted = [&] {
            const QString spool = QString::fromStdString(on.folder.path("second/")) + entriesOf(on, "second").value(0);
            QFile snapshot(spool + "/launch-2");
            return snapshot.open(QIODevice::ReadOnly) && snapshot.read(1) == "\1";
        };
        QTRY_VERIFY_WITH_TIMEOUT(hasStarted(), 60'000);
        process->terminate();
        const Answer stopped = Capturing::answerOf(*process);
        VERIFY_CAPTURE(stopped, "cancelled");
        VERIFY_HAS(on.folder.read(stopped.project(0)), "round = 2");
    }

    void compareNamesTheLaunchAtWhichDriversPart()
    {
        Capturing on;
        const std::string project = on.cli("capture -o out --together -- APP pipeline").project(0);
        VERIFY_HAS(on.folder.read(project), "\"a[3]\" = -5");
        on.driver.clear();
        // The host overwrites the difference, so the last outputs are equal.
        const Answer answer = on.cli("compare " + project + " --device pocl --device llvmpipe");
        VERIFY_CAPTURE(answer, "mismatch");
        QCOMPARE(answer.json["devices"][1]["first_difference"].dump(),
                 "{\"launch\":2,\"kernel\":\"quirk.quirk\",\"data\":\"a\",\"count\":1,\"first\":9}");
    }

    void theProgramRunsWithTheEditedSource()
    {
        const Capturing on;
        const std::string replace =
            "capture --replace " + on.cli("capture -o out -- APP cached").project(0) + " -- APP ";
        replaceIn(on, "out/0000-add/add.cl", "TIMES * n", "TIMES * n + 1");
        const Answer edited = on.cli(replace + "cached");
        QCOMPARE(edited.printed + edited.json["replaced"].dump(), "sum 3360\n1");
        // Another build of that source keeps its own macros: twice the sum of i + 11.
        QCOMPARE(on.cli(replace + "plain").printed, "sum 5440\n");
        QFile::remove(on.folder.path("cache.bin").c_str());
        replaceIn(on, "out/0000-add/add.klathe", "TIMES = 2", "TIMES = 0");
        QCOMPARE(on.cli(replace + "cached").printed, "sum 2080\n");
        QCOMPARE(on.printedBy("cached"), "sum 3296\n");

        VERIFY_HAS(on.cli(replace + "linked").text(), "no launch ran the edited source");
        replaceIn(on, "out/0000-add/add.cl", "int n)", "int n, int more)");
        VERIFY_HAS(on.cli(replace + "plain").text(), "has 3 parameters, and the program gives it 2");
        replaceIn(on, "out/0000-add/add.cl", "+ 1", "+ nothing");
        VERIFY_CAPTURE(on.cli(replace + "plain"), "build-failed");
    }

    void aLoaderWithoutLayersLoadsItAsADriver()
    {
        const Capturing on;
        const Answer answer = on.cli("capture -o out --as-driver --launches 0- -- APP memory");
        QCOMPARE(answer.printed, on.printedBy("memory"));
        QCOMPARE(answer.json["projects"].size(), 5U);
        QCOMPARE(on.failuresOfReplay(answer), "");
        VERIFY_HAS(on.cli("capture -- env -u OPENCL_LAYERS -u OCL_ICD_FILENAMES APP plain").text(),
                   "did not load the capture layer");
    }

    void aLimitOrAFullDiskCostsOnlyTheLaunchThatDoesNotFit()
    {
        const Capturing on;
        const Answer limited = on.cli("capture -o out --limit 1MiB -- APP large");
        VERIFY_HAS(limited.skipped(), "would pass its limit of 1048576");
        QCOMPARE(limited.project(0), "out/0001-copy/copy.klathe");
        // A limit on the size of files stands in for the disk.
        const Answer full = on.cli("capture -o full -- prlimit --fsize=2000000 APP large");
        VERIFY_CAPTURE(full, "bad-input");
        QCOMPARE(full.printed, on.printedBy("large"));
        VERIFY_HAS(full.skipped(), "0: its data could not be written");
        QCOMPARE(entriesOf(on, "full"), QStringList{"0001-copy"});
    }

    void theProgramGetsItsArgumentsAndKeepsItsExitCode()
    {
        const Capturing on;
        const Answer answer = on.cli("capture -- sh -c \"echo $0 $1 $2; exit 5\" [a,b] --json --");
        VERIFY_CAPTURE(answer, "ok");
        QCOMPARE(answer.printed + answer.json["program_exit"].dump(), "[a,b] --json --\n5");
        VERIFY_HAS(on.cli("capture -- ./missing").text(), "cannot start './missing'");
        VERIFY_HAS(on.cli("capture").text(), "needs a program");
    }
};

static const Suite captureSuite = Suite::of<CaptureTest>();
#include "CaptureTest.moc"
