#include "tests/support/Hosting.h"

#include <csignal>

using namespace kernlathe;
using namespace kernlathe::test;

/// A real sshd and a real Slurm, which ClusterTest.sh starts.
class ClusterTest : public QObject {
    Q_OBJECT

    std::string printedBy(const QString& command) const
    {
        return std::string(trimmed(finish(*startProgram("sh", {"-c", command}, m_folder)).out));
    }

    /// Only this suite's processes can be seen.
    bool isAnyLeft() const
    {
        return !printedBy("grep -lxE 'kernlathe-worke.*|ssh|srun' /proc/[0-9]*/comm; squeue -h").empty();
    }

    Folder m_folder;
    const std::string m_batch = "batch twice.klathe --in a=in --out b=out ";

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("OCL_ICD_VENDORS", "libpocl.so.2");
        writeHosts("[host.cluster]\nlauncher = ['srun', '--ntasks=1', '--cpus-per-task=2']");
    }

    void cleanup() { QTRY_VERIFY_WITH_TIMEOUT(!isAnyLeft(), 60'000); }

    void theCasesPassOverSsh() { QCOMPARE(failuresOfCases(m_folder, "--host lab"), ""); }

    void aLoginThatNeedsTheUserSaysSo()
    {
        VERIFY_HAS(askCli(m_folder, "devices --host stranger").text(), "to check the host's key");
        VERIFY_HAS(askCli(m_folder, "devices --host locked").text(), "cannot ask for a password");
        VERIFY_HAS(askCli(m_folder, "devices --host dead").text(), "Connection refused");
    }

    void aLinkThatFallsSilentIsGivenUp()
    {
        Workbench bench;
        const Device device = bench.runner.listDevices({.hosts = {"lab"}}).devices.at(0);
        writeBatch(bench.folder, 1);
        const Project project = loadProject(bench.folder.path("twice.klathe"));
        printedBy("kill -STOP $(grep -lx ssh /proc/[0-9]*/comm | cut -d/ -f3)");
        VERIFY_HAS(describe(bench.projects.run(project, device).diagnostics), "has been silent for 15 s");
        const Report again = bench.projects.run(project, device);
        VERIFY_STATUS(again, Ok);
    }

    void aLauncherMayWaitInTheQueue()
    {
        printedBy("sbatch --output=/dev/null --cpus-per-task=2 --wrap 'sleep 3'");
        QCOMPARE(failuresOfCases(m_folder, "--host cluster"), "");
    }

    void aPlaceInTheQueueIsGivenBack()
    {
        const std::string job = printedBy("sbatch --parsable --output=/dev/null --cpus-per-task=2 --wrap 'sleep 1000'");
        QTRY_VERIFY_WITH_TIMEOUT(printedBy("squeue -h -o %T") == "RUNNING", 60'000);
        const auto cli = startCli(m_folder, "devices --host cluster");
        QTRY_VERIFY_WITH_TIMEOUT(printedBy("squeue -h -t PENDING -o %T") == "PENDING", 60'000);
        cli->terminate();
        VERIFY_CAPTURE(Capturing::answerOf(*cli), "cancelled");
        QTRY_COMPARE(printedBy("squeue -h -o %T"), "RUNNING");
        printedBy(QString::fromStdString("scancel " + job));
    }

    void anArrayGivesOneReportAndResumes()
    {
        const Folder folder;
        writeBatch(folder, 9);
        folder.write("in/4.csv", "four\n");
        const Capturing::Answer first = askCli(folder, m_batch + "--slurm 3 -- --job-name=mine");
        VERIFY_CAPTURE(first, "bad-input");
        QCOMPARE(first.json.value("done", 0), 8);
        QCOMPARE(first.json["failed"].at(0).value("file", ""), "in/4.csv");
        VERIFY_HAS(printedBy("squeue -h --states=all -o %j"), "mine");

        folder.write("in/4.csv", "4\n");
        const Capturing::Answer second = askCli(folder, m_batch + "--slurm 2 --resume");
        VERIFY_CAPTURE(second, "ok");
        QCOMPARE(second.json.value("resumed", 0), 8);
        QCOMPARE(wrongOutputs(folder, "out", 9), "");
        QCOMPARE(
            QDir(folder.path("out").c_str()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot).size(),
            9);
        VERIFY_HAS(askCli(folder, m_batch + "--slurm 2 -- --partition=none").text(), "nvalid partition");
    }

    void anInterruptCancelsTheArray()
    {
        const Folder folder;
        writeBatch(folder, 400, 500'000'000);
        const auto cli = startCli(folder, m_batch + "--slurm 4");
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(folder.path("out/0.csv").c_str()), 120'000);
        ::kill(static_cast<pid_t>(cli->processId()), SIGINT);
        VERIFY_CAPTURE(Capturing::answerOf(*cli), "cancelled");
        QCOMPARE(printedBy("squeue -h -t PENDING,RUNNING"), "");
    }

    void aShardThatIsLostIsAnError()
    {
        const Folder folder;
        writeBatch(folder, 2);
        const auto cli = startCli(folder, m_batch + "--slurm 2 -- --hold");
        QTRY_VERIFY_WITH_TIMEOUT(!printedBy("squeue -h").empty(), 60'000);
        printedBy("scancel --name=kernlathe");
        const Capturing::Answer answer = Capturing::answerOf(*cli);
        VERIFY_CAPTURE(answer, "device-error");
        VERIFY_HAS(answer.text(), "has ended without a report");
    }
};

static const Suite clusterSuite = Suite::of<ClusterTest>();
#include "ClusterTest.moc"
