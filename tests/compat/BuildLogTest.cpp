#include "core/compat/BuildLog.h"

#include "core/compat/DeviceChoice.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

class BuildLogTest : public QObject {
    Q_OBJECT

    // The text's lines 1 and 2 are a header's, and from line 3 on it is main.cl from its line 40.
    const LineMap m_lines{{{1, {"common.h", 1}}, {3, {"main.cl", 40}}}};

private Q_SLOTS:
    void everyShapeLeadsToTheUsersLine_data()
    {
        QTest::addColumn<QString>("log");
        QTest::addColumn<QString>("wanted");
        const QString placed = "main.cl:40:14: error: no 'x'\n";
        QTest::newRow("PoCL") << "error: /home/a b/.cache/pocl/tempfile_Ab12Cd.cl:3:14: no 'x'\n" << placed;
        QTest::newRow("PoCL in a macro") << "error: /t/f.cl:3:14 <Spelling=/t/f.cl:1:9>: no 'x'\n" << placed;
        QTest::newRow("rusticl") << "input.cl:3:14: error: no 'x'\n    a = x ? 1:2:3;\n        ^\n1 error generated.\n"
                                 << placed;
        QTest::newRow("NVIDIA") << "<kernel>:3:14: error: no 'x'\r\n" << placed;
        QTest::newRow("old NVIDIA") << ":3:14: error: no 'x'" << placed;
        QTest::newRow("Intel") << "1:3:14: error: no 'x'" << placed;
        QTest::newRow("ROCm") << "/tmp/comgr-1a/input/CompileSource:3:14: fatal error: no 'x'" << placed;
        QTest::newRow("Apple") << "<program source>:3:14: error: no 'x'" << placed;
        QTest::newRow("new Apple") << "program_source:3:14: error: no 'x'" << placed;
        QTest::newRow("Mali") << "<source>:3:14: error: no 'x'" << placed;
        QTest::newRow("Adreno") << "BC-src-code:3:14: error: no 'x'" << placed;
        QTest::newRow("Windows path") << R"(C:\Temp\OCL1.cl:3:14: error: no 'x')" << placed;
        QTest::newRow("old AMD")
            << "\"/tmp/OCL1a.cl\", line 4: error: identifier \"x\" is\n          undefined\n      a = x;\n          ^\n"
            << "main.cl:41: error: identifier \"x\" is undefined\n";
        QTest::newRow("ptxas") << "ptxas error   : too much shared data" << "error: too much shared data\n";
        QTest::newRow("ptxas with a line") << "ptxas application ptx input, line 3; error   : bad" << "error: bad\n";
        QTest::newRow("header and note") << "a:2:1: error: one\n/usr/opencl-c.h:3:1: note: two"
                                         << "common.h:2:1: error: one\nnote: two\n";
        QTest::newRow("internal") << "Error: internal error." << "error: internal error.\n";
        QTest::newRow("unknown") << "Cannot find symbol f"
                                 << "error: the driver refused the program: Cannot find symbol f\n";
        QTest::newRow("empty") << "" << "error: the driver refused the program and wrote no log.\n";
    }

    void everyShapeLeadsToTheUsersLine()
    {
        QFETCH(const QString, log);
        QFETCH(const QString, wanted);
        QCOMPARE(QString::fromStdString(describe(parseBuildLog(log.toStdString(), m_lines, true))), wanted);
    }

    void aBuildThatSucceededHasNoErrors()
    {
        QCOMPARE(describe(parseBuildLog("a:1:1: error: odd", m_lines, false)), "common.h:1:1: warning: odd\n");
    }

    void anOptimisersRemarksAreLeftOut()
    {
        QCOMPARE(describe(parseBuildLog("remark: <unknown>:0:0: Kernel was 8-way vectorized\n1:3:1: remark: unrolled\n"
                                        "Kernel \"k\" was successfully vectorized (8)\n1:3:14: warning: odd",
                                        m_lines, false)),
                 "main.cl:40:14: warning: odd\n");
    }

    void anotherVendorsOptionIsNamed()
    {
        Workbench bench;
        for (const char* device : {"pocl", "rusticl", "oclgrind"}) {
            const Report report =
                bench.run("kernel void k() {}",
                          "options = '-cl-mad-enable -cl-nv-verbose'\n[[step]]\nkernel = 'k'\nglobal = 1", device);
            VERIFY_STATUS(report, BuildFailed);
            VERIFY_HAS(describe(report.diagnostics), "does not know the build option '-cl-nv-verbose'.");
        }
    }

    void theBestOfInventedDevicesComesFirst()
    {
        DeviceList list{{{.name = "RX 580", .platform = "Clover", .type = DeviceType::Gpu},
                         {.name = "llvmpipe", .type = DeviceType::Cpu, .computeUnits = 16},
                         {.name = "pthread", .platformVersion = "OpenCL 3.0 PoCL", .type = DeviceType::Cpu},
                         {.name = "UHD 630", .type = DeviceType::Gpu, .sharesHostMemory = true, .computeUnits = 24},
                         {.name = "RTX 4090", .type = DeviceType::Gpu, .computeUnits = 8}}};
        rankDevices(list.devices, builtInRules());
        QCOMPARE(joined(namesOf(list.devices)), "RTX 4090, UHD 630, pthread, llvmpipe, RX 580");
        QCOMPARE(chooseDevice(list, "POCL").name, "pthread");
        QCOMPARE(chooseDevice(list, "1").name, "UHD 630");
        QCOMPARE(chooseDevice(list, "580").name, "RX 580");
        VERIFY_HAS(refusalOf([&] { chooseDevice(list, "5"); }), "no device matches '5'. The devices are 0: RTX 4090");
    }

    void registersComeFromNvidiasLog()
    {
        const auto registers = registersIn("ptxas info    : Compiling entry function 'sepia' for 'sm_90'\n"
                                           "ptxas info    : Used 18 registers, used 0 barriers\n");
        QVERIFY((registers == std::map<std::string, uint64_t>{{"sepia", 18}}));
    }
};

static const Suite buildLogSuite = Suite::of<BuildLogTest>();
#include "BuildLogTest.moc"
