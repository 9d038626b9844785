#include "core/compat/Recovery.h"
#include "core/platform/System.h"
#include "core/platform/UserProgram.h"
#include "core/protocol/Channel.h"
#include "core/runner/Machines.h"
#include "tests/support/Hosting.h"

#include <fmt/core.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// A device of a host works like one of this machine, and a link that fails says so.
class HostsTest : public QObject {
    Q_OBJECT

    static Device deviceAt(Workbench& bench, const std::string& host)
    {
        return bench.runner.listDevices({.hosts = {host}}).devices.at(0);
    }

    static std::string refusalOfHost(const std::string& toml, const std::string& name = "bad")
    {
        writeHosts(toml);
        return refusalOf([&] { Runner().listDevices({.hosts = {name}}); });
    }

    /// `mode` 1 crashes, and 2 never ends.
    static Report sum(Workbench& bench, const Device& device, int mode, const RunOptions& options = {})
    {
        const Project project = bench.project(
            "kernel void k(global const int* a, global int* t, global int* b, int mode) {\n"
            "    if (mode == 1) b[mode * 2000000] = 1;\n"
            "    while (mode == 2) ((volatile global int*)t)[0]++;\n"
            "    t[1] = 1; b[0] = a[0] + a[999999] + mode;\n"
            "}",
            fmt::format(
                "[data]\na = {{ count = 1000000, formula = 'i + 1' }}\nt = {{ count = 1000 }}\nb = {{ count = 1 }}\n"
                "[[step]]\nkernel = 'k'\nglobal = 1\nargs = {{ a = 'a', t = 't', b = 'b', mode = {} }}",
                mode));
        return bench.projects.run(project, device, {{"b"}}, options);
    }

    /// A host that shakes hands and then sends those messages, whatever it is asked.
    std::string hostThatSends(const std::vector<message::Any>& messages, const std::string& more = "") const
    {
        std::string bytes = ownHandshake();
        for (const message::Any& each : messages) {
            const std::string body = message::encode(each);
            const uint64_t size = body.size();
            bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(body + "\n");
        }
        return fmt::format("[host.bad]\nlauncher = ['sh', '-c', 'cat \"$0\"; cat > /dev/null']\nworker = '{}'",
                           m_folder.write("answers", bytes + more));
    }

    Folder m_folder;

private Q_SLOTS:
    void init() { writeHosts(hostOnThisMachine("lab", "printf 'Welcome!\\nNo line end'") + hostOnThisMachine("two")); }

    void cleanup() { QTRY_VERIFY(processesWith(hostMark("lab")).empty()); }

    void theCasesPassOnAHost() { QCOMPARE(failuresOfCases(m_folder, "--host lab"), ""); }

    void theWorkerIsCopiedOnceAndReplacedIfItIsDamaged()
    {
        Runner().listDevices({.hosts = {"lab"}});
        const QFileInfoList folders =
            QDir(QString::fromStdString(cacheFolder() + "/workers")).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot);
        QCOMPARE(folders.size(), 1);
        const QString copy = folders[0].filePath() + "/kernlathe-worker";
        const QDateTime copied = QFileInfo(copy).lastModified();
        Runner().listDevices({.hosts = {"lab"}});
        QCOMPARE(QFileInfo(copy).lastModified(), copied);
        QTRY_VERIFY(QFile::resize(copy, 100));
        QCOMPARE(Runner().listDevices({.hosts = {"lab"}}).devices.at(0).host, "lab");
    }

    void theWorkerNeedsOnlyTheLoaderAndTheCLibrary()
    {
        const Finished needed = finish(*startProgram("sh",
                                                     {"-c", R"(readelf -d "$0" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')",
                                                      QString::fromStdString(helperPath("kernlathe-worker"))},
                                                     m_folder));
        VERIFY_HAS(needed.out, "libOpenCL.so.1");
        for (const std::string_view library : split(needed.out))
            QVERIFY2(QString::fromUtf8(library).contains(
                         QRegularExpression("^(libOpenCL|libc|libm|ld-linux.*|lib[a-z]+san|libgcc_s)[.]so")),
                     needed.out.c_str());
    }

    void dataCrossesOnceEvenIfTheDriverDies()
    {
        Workbench bench;
        const Device device = deviceAt(bench, "lab");
        const Report first = sum(bench, device, 0);
        VERIFY_STATUS(first, Ok);
        QCOMPARE(first.network.bytesSent, 4'000'000);
        QCOMPARE(first.network.bytesReceived, 4);
        QVERIFY(first.network.ms > 0);

        const Report crashed = sum(bench, device, 1);
        VERIFY_STATUS(crashed, Crashed);
        VERIFY_HAS(describe(crashed.diagnostics), "past the end of 'b'");
        const Report endless = sum(bench, device, 2, {.timeoutSeconds = 1, .recovers = false});
        VERIFY_STATUS(endless, TimedOut);
        const std::stop_source stop;
        const auto stopRunning = [&](const Progress& progress) {
            if (progress.phase == Progress::Phase::Running)
                stop.request_stop();
        };
        const Report stopped = sum(bench, device, 2, {.stop = stop.get_token(), .progress = stopRunning});
        QCOMPARE(crashed.network.bytesSent + stopped.network.bytesSent, 0);
        VERIFY_STATUS(stopped, Cancelled);

        first.inputs.at("a").memory->renew();
        const Report again = sum(bench, device, 5);
        QCOMPARE(numbersIn<int>(again.outputs.at("b")).at(0), 1'000'006);
        QCOMPARE(again.network.bytesSent, 0);

        first.inputs.at("a").memory->touch();
        QCOMPARE(sum(bench, device, 5).network.bytesSent, 4'000'000);
    }

    void aLostLinkIsAnErrorAndTheNextRunReconnects()
    {
        Workbench bench;
        const Device device = deviceAt(bench, "lab");
        const Report first = sum(bench, device, 0);
        VERIFY_STATUS(first, Ok);
        const Diagnosis before = bench.runner.diagnose(device);
        const auto cut = [](const Progress& progress) {
            if (progress.phase == Progress::Phase::Running)
                cutOff("lab");
        };
        const Report lost = sum(bench, device, 2, {.progress = cut});
        VERIFY_STATUS(lost, DeviceError);
        VERIFY_HAS(describe(lost.diagnostics), "the connection to host 'lab' was lost");
        QTRY_VERIFY(processesWith(hostMark("lab")).empty());
        QVERIFY(bench.runner.diagnose(device).findings == before.findings);

        const Report again = sum(bench, device, 3);
        QCOMPARE(numbersIn<int>(again.outputs.at("b")).at(0), 1'000'004);
        QCOMPARE(again.network.bytesSent, 4'000'000);
    }

    void everyCommandTakesAHost()
    {
        const std::string project = " \"" KERNLATHE_SOURCE_DIR "/tests/cases/grey.klathe\" --host lab";
        for (const std::string command : {"check", "trace --item 0", "profile", "bench --runs 2 --quick"}) {
            const Capturing::Answer answer = askCli(m_folder, command + project);
            VERIFY_CAPTURE(answer, "ok");
            QCOMPARE(answer.json.value("host", ""), "lab");
        }
        const Capturing::Answer compared = askCli(m_folder, "compare --device pocl --host local --host two" + project);
        VERIFY_CAPTURE(compared, "ok");
        std::vector<std::string> hosts;
        for (const Json& device : compared.json["devices"])
            hosts.push_back(device["host"]);
        std::ranges::sort(hosts);
        QCOMPARE(joined(hosts), "lab, local, two");
    }

    void aHostThatCannotBeUsedSaysWhy()
    {
        VERIFY_HAS(refusalOfHost("", "-oProxyCommand=true"), "is neither a host in");
        VERIFY_HAS(refusalOfHost("[host.bad]\nlauncher = 'srun -n 1'"), "launcher must list a program");
        VERIFY_HAS(refusalOfHost("[host.bad]\nluancher = ['env']"), "'launcher'");
        VERIFY_HAS(refusalOfHost("[host.local]"), "stands for this machine");
        VERIFY_HAS(refusalOfHost("[host.bad]\nlauncher = ['no-such-program']"), "cannot start 'no-such-program'");
        VERIFY_HAS(refusalOfHost(hostOnThisMachine("bad", "echo No route to host >&2; exit 255")),
                   "cannot connect to host 'bad'. Its launcher said: No route to host.");
        VERIFY_HAS(refusalOfHost(hostOnThisMachine("bad", "read password < /dev/tty || exit")), "cannot connect");
        VERIFY_HAS(refusalOfHost(hostOnThisMachine("bad", "sleep 1000") + "wait = 0.2"),
                   "has not started its worker within 0.2 s");
        VERIFY_HAS(refusalOfHost(hostOnThisMachine("bad", "yes") + "wait = 0.2"), "has not started its worker");
        VERIFY_HAS(refusalOfHost(hostOnThisMachine("bad", "export OCL_ICD_VENDORS=/nowhere")), "has no OpenCL device");
        VERIFY_HAS(refusalOfHost(hostOnThisMachine("bad", "echo 'Kernlathe 9.9.9 (0123)'")), "is from Kernlathe 9.9.9");
        QTRY_VERIFY(processesWith(hostMark("bad")).empty());
    }

    void whatAHostSendsIsNotTrusted()
    {
        Device device = typicalDevice();
        device.name = "a\033[2Jb";
        device.host = "local";
        device.groupSides = {1, 1, 1};
        device.globalBytes = device.allocationBytes = 1;
        writeHosts(hostThatSends({DeviceList{{device}}}));
        const Device listed = Runner().listDevices({.hosts = {"bad"}}).devices.at(0);
        QCOMPARE(listed.name + " at " + listed.host, "a[2Jb at bad");

        device.groupSize = 0;
        VERIFY_HAS(refusalOfHost(hostThatSends({DeviceList{{device}}})), "limits of a device that cannot be true");
        VERIFY_HAS(refusalOfHost(hostThatSends({message::Failure{Status::Ok}})), "cannot be true");
        VERIFY_HAS(refusalOfHost(hostThatSends({Progress{}})), "does not fit the request");
        VERIFY_HAS(refusalOfHost(hostThatSends({}, "12345678")), "its length is impossible");
    }

    void aRunWithoutAllItsResultsIsNoSuccess()
    {
        const auto refusalOfRun = [&](const std::function<std::vector<message::Any>(uint64_t)>& answers) {
            Runner runner;
            const Data data{.name = "b", .shape = {scalarType(Scalar::Int), {1}}, .result = runner.allocator()(4)};
            writeHosts(hostThatSends(answers(data.result->id())));
            Device device = typicalDevice();
            device.host = "bad";
            return symptomOf(Machines().execute({.data = {data}}, device, false, {}).report);
        };
        using Answers = std::vector<message::Any>;
        VERIFY_HAS(refusalOfRun([](uint64_t) { return Answers{message::Outcome{}}; }), "without its results");
        VERIFY_HAS(refusalOfRun([](uint64_t id) { return Answers{message::Block{id, 0, "12345"}}; }), "not asked for");
        VERIFY_HAS(refusalOfRun([](uint64_t id) { return Answers{message::Block{id, 4, "1234"}}; }), "not asked for");
    }
};

static const Suite hostsSuite = Suite::of<HostsTest>();
#include "HostsTest.moc"
