#include "core/base/Version.h"
#include "core/platform/System.h"
#include "core/platform/UserProgram.h"
#include "tests/support/Hosting.h"

#include <fmt/core.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// The Windows installer and what it installs, under Wine: on this machine's PoCL, and on Intel's Windows driver.
class WindowsTest : public QObject {
    Q_OBJECT

    /// Throws if it fails.
    std::string shell(const std::string& command) const
    {
        const Finished finished = finish(*startProgram("sh", {"-c", QString::fromStdString(command)}, m_folder));
        if (finished.code != 0)
            throw std::runtime_error(command + "\n" + finished.out + finished.errors);
        return finished.out;
    }

    static void addToLoader(const std::string& list, const std::string& library, std::string& command)
    {
        std::string path = "Z:" + library;
        std::ranges::replace(path, '/', '\\');
        command += fmt::format(R"( && wine reg add 'HKLM\SOFTWARE\Khronos\OpenCL\{}' /v {} /t REG_DWORD /d 0 /f)", list,
                               shellWord(path));
    }

    Folder m_folder;
    QTemporaryDir m_prefix;
    const std::string m_installed = m_prefix.path().toStdString() + "/drive_c/Kernlathe";
    const std::string m_intel = installedPath("extra-windows/Library/bin");

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("WINEPREFIX", m_prefix.path().toLocal8Bit());
        qputenv("WINEDEBUG", "-all");
        qputenv("WINEPATH", m_intel.c_str());
        qputenv("OCL_ICD_VENDORS", "libpocl.so.2");
        qunsetenv("DISPLAY");
        // The server outlives its clients, and would keep their streams open.
        std::string command = fmt::format(
            R"(exec > log 2>&1; wineserver -p && wineboot --init && wine {}/kernlathe-{}-windows-x64.exe /S '/D=C:\Kernlathe')",
            shellWord(installedPath("windows")), productVersion());
        command +=
            fmt::format(" && cp {}/OpenCL.dll $WINEPREFIX/drive_c/windows/system32/opencl.dll", shellWord(m_intel));
        addToLoader("Vendors", m_intel + "/intelocl64.dll", command);
        addToLoader("Layers", m_installed + "/bin/kernlathe-layer.dll", command);
        shell(command);
        // Wine's own loader passes each call on to this machine's.
        writeHosts(fmt::format(
            "[host.pocl]\nlauncher = ['env', 'WINEDLLOVERRIDES=opencl=b', '{1}', 'wine']\nworker = '{0}'\n"
            "[host.intel]\nlauncher = ['env', 'WINEDLLOVERRIDES=opencl=n', '{1}', 'wine']\nworker = '{0}'\n",
            m_installed + "/bin/kernlathe-worker.exe", hostMark("wine")));
    }

    void cleanup() { QTRY_VERIFY_WITH_TIMEOUT(processesWith(hostMark("wine")).empty(), 60'000); }

    void cleanupTestCase() { shell("wineserver -k; wineserver -w"); }

    void theCasesPassOnPocl() { QCOMPARE(failuresOfCases(m_folder, "--host pocl"), ""); }

    void theCasesPassOnIntelsDriver() { QCOMPARE(failuresOfCases(m_folder, "--host intel"), ""); }

    void aDriverThatCrashesOrHangsIsReplaced()
    {
        Workbench bench;
        const Device device = bench.runner.listDevices({.hosts = {"intel"}}).devices.at(0);
        QCOMPARE(device.system + " " + device.platform, "windows Intel(R) OpenCL");
        const auto run = [&](int mode, double seconds) {
            return bench.projects.run(bench.project("kernel void k(volatile global int* b, int mode) {\n"
                                                    "    if (mode == 1) b[2000000] = 1;\n"
                                                    "    while (mode == 2) b[0]++;\n"
                                                    "    printf(\"mode %d\\n\", mode);\n"
                                                    "}",
                                                    fmt::format("[data]\nb = {{ count = 1 }}\n[[step]]\nkernel = "
                                                                "'k'\nglobal = 1\nargs = {{ b = 'b', mode = {} }}",
                                                                mode)),
                                      device, {{"b"}}, {.timeoutSeconds = seconds, .recovers = false});
        };
        VERIFY_HAS(describe(run(1, 60).diagnostics), "(access violation). The kernel reached");
        QCOMPARE(run(3, 60).printed, "mode 3\n");
        const Report endless = run(2, 2);
        VERIFY_STATUS(endless, TimedOut);
        QCOMPARE(run(4, 60).printed, "mode 4\n");
    }

    void aProgramUsesTheLibraryAndIsCaptured()
    {
        shell(fmt::format(
            "cmake -S {0}/share/doc/libkernlathe-dev/example -B example -G Ninja -DCMAKE_SYSTEM_NAME=Windows "
            "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix -DCMAKE_EXE_LINKER_FLAGS=-static "
            "-DCMAKE_PREFIX_PATH={0} && "
            "cmake --build example && cp example/line.exe {0}/bin/",
            m_installed));
        const std::string program = "env WINEDLLOVERRIDES=opencl=n wine " + m_installed + "/bin/line.exe";
        QCOMPARE(shell(program), "10.5\r\n20.5\r\n30.5\r\n40.5\r\n");

        const Capturing::Answer captured = askCli(m_folder, "capture -o out --launches 0- -- " + program);
        VERIFY_CAPTURE(captured, "ok");
        QCOMPARE(captured.skipped(), "");
        QVERIFY2(!captured.json["projects"].empty(), captured.text().c_str());
        const Capturing::Answer replay =
            askCli(m_folder, "run --host intel " + captured.project(captured.json["projects"].size() - 1));
        VERIFY_CAPTURE(replay, "ok");
        QVERIFY(!replay.json["expectations_met"].empty());
    }

    void uninstallingLeavesOnlyTheUsersFiles()
    {
        shell(
            fmt::format(R"(cp {}/uninstall.exe . && touch {}/bin/line.exe && wine uninstall.exe /S '_?=C:\Kernlathe')",
                        m_installed, m_installed));
        QCOMPARE(shell("cd " + m_installed + " && find . -mindepth 1"), "./bin\n./bin/line.exe\n");
    }
};

static const Suite windowsSuite = Suite::of<WindowsTest>();
#include "WindowsTest.moc"
