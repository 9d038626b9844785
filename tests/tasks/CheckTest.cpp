#include "core/tasks/check/Check.h"

#include "tests/support/Simulation.h"

#include <QJsonArray>

using namespace kernlathe;
using namespace kernlathe::test;

/// `check`, on the real Oclgrind.
class CheckTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    CheckResult checked(const std::string& body, const std::string& step, int count = 8, bool isFull = false)
    {
        m_bench.folder.write("put.h", "\nvoid put(global int* p, int i) { p[i] = 1; }\n");
        const std::string source = "#include \"put.h\"\nkernel void k(global const int* a, global int* b, int n) {\n"
                                   "int i = get_global_id(0), id = get_local_id(0); local int t[4]; int own[3];\n" +
                                   body + "\n}";
        const std::string project = "[data]\na = { fill = 1, count = " + std::to_string(count) +
                                    " }\nb.like = 'a'\n[[step]]\nkernel = 'k'\n"
                                    "args = { a = 'a', b = 'b', n = 'a.count' }\n" +
                                    step;
        return m_bench.perform(CheckRequest{m_bench.project(source, project), m_bench.device(), isFull});
    }

    static std::string errorsOf(const CheckResult& result)
    {
        Diagnostics errors = result.report.diagnostics;
        std::erase_if(errors, [](const Diagnostic& each) { return each.severity == Severity::Warning; });
        return describe(errors);
    }

private Q_SLOTS:
    void aTunedLocalSizeAboveTheUsualOneIsKept()
    {
        const Project project = m_bench.project(
            "kernel void k(global int* b) { b[get_local_size(0) == 128 ? 999 : get_global_id(0)] = 1; }",
            "[data]\nb.count = 256\n[[step]]\nkernel = 'k'\nglobal = 256\nargs.b = 'b'");
        const Device simulator = m_bench.device("oclgrind");
        QCOMPARE(errorsOf(m_bench.perform(CheckRequest{project, simulator})), "");
        const RunOptions tuned{.choice = Choice{{}, {{"k", {128}}}}};
        VERIFY_HAS(errorsOf(m_bench.perform(CheckRequest{project, simulator}, tuned)), "b[999]");
    }

    void aSmallCheckNamesTheFirstRace()
    {
        // The first group is slow, so on another thread the later ones would overtake it.
        const std::string body = "for (volatile int n = 0; n < (i == 0) * 20000; ++n) {} b[i] = b[min(i + 1, 7)];";
        VERIFY_HAS(errorsOf(checked(body, "global = 8\nlocal = 1")), "work-item 1 and work-item 0 read and write b[1]");
    }

    void aFaultIsFoundAtItsLine_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("wanted");
        const auto row = [](const char* body, const char* wanted) {
            QTest::newRow(qPrintable(QString(body).simplified())) << body << wanted;
        };
        row("put(b, i + 1);",
            "put.h:2:39: error: invalid access: work-item 7 writes b[8], but the last element is b[7]. In kernel 'k'.");
        row("b[i] = a[i - 1];",
            "k.cl:4:8: error: invalid access: work-item 0 reads a[-1], but the first element is a[0].");
        row("b[i] = a[i + 100];", "reads a[100], but the last element is a[7]. In kernel 'k', 8 times.");
        row("b[0] = i;", "both write b[0]");
        row("t[id] = 0; barrier(CLK_LOCAL_MEM_FENCE);\nt[id] = i;\nb[i] = t[3 - id];",
            "note: the other access is here.");
        row("if (id == 1) return;\nbarrier(CLK_LOCAL_MEM_FENCE);",
            "k.cl:5:1: error: barrier divergence: only 3 of the 4 work-items of work-group");
        row("b[i] = own[1];", "k.cl:4:6: error: uninitialised value: work-item");
        row("if (own[0]) b[i] = 1;", "branches on a value that was never set");
        row("own[id] = 1;", "k.cl:4:9: error: invalid access: work-item");
    }

    void aFaultIsFoundAtItsLine()
    {
        QFETCH(QString, body);
        QFETCH(QString, wanted);
        const CheckResult result =
            checked(body.toStdString(), body.contains("100") ? "global = 8\nlocal = 8" : "global = 8\nlocal = 4");
        VERIFY_STATUS(result.report, Mismatch);
        VERIFY_HAS(errorsOf(result), wanted.toStdString());
        QVERIFY2(result.faults.size() == 1 && result.isSimulated, errorsOf(result).c_str());
        // A divergent barrier keeps the kernel off the device, and a branch on an unset value may do anything there.
        const Fault::Kind kind = result.faults[0].kind;
        if (kind != Fault::Kind::Uninitialised)
            QCOMPARE(leftOutOf(result),
                     kind == Fault::Kind::Divergence
                         ? "Nothing was checked on the device, because a divergent barrier could hang it."
                         : "");
    }

    void aSoundKernelIsCleanWhateverItsExpectation()
    {
        const CheckResult result = checked("t[id] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); b[i] += t[3 - id];",
                                           "global = 8\nlocal = 4\n[expect.b]\nfill = 9");
        VERIFY_STATUS(result.report, Ok);
        QCOMPARE(summaryOf(result),
                 "No faults were found. Checked on the device, in every work-item of 1 launch: bounds, alignment, "
                 "image coordinates, integer division. Checked by Oclgrind: races, barriers, uninitialised values.");
        VERIFY_STATUS(checked("b = c;", "global = 8").report, BuildFailed);
    }

    void dataKeepsItsNameThroughSwapsAndPieces()
    {
        const CheckResult swapped =
            checked("b[i] = a[i] + 1; if (a[0] == 2) b[n] = 0;", "global = 8\nrepeat = 3\nswap = ['a', 'b']");
        VERIFY_HAS(errorsOf(swapped), "writes b[8]");
        const CheckResult split = checked("b[i] = a[i]; if (n == 2) b[i] = a[i + 1];",
                                          "global = 'a.count'\nsplit = { by = 'elements', chunk = 3 }");
        VERIFY_HAS(errorsOf(split), "reads a[8], but the last element is a[7]");
    }

    void largeDataIsCheckedAtItsEndsAndSaysSo()
    {
        constexpr int count = 3'000'001;
        const CheckResult overrun = checked("b[i] = a[i];", "global = 'round_up(a.count, 4)'\nlocal = 4", count);
        QCOMPARE(overrun.faults.size(), 2U);
        QCOMPARE(overrun.faults[0].index, count);
        VERIFY_HAS(leftOutOf(overrun), "Only the first and the last work-group");
        const CheckResult race = checked("t[id] = 0; barrier(CLK_LOCAL_MEM_FENCE); t[id] = a[i]; b[i] = t[3 - id];",
                                         "global = 3000000\nlocal = 4", count);
        QCOMPARE(race.faults.size(), 1U);
        QCOMPARE(race.faults[0].kind, Fault::Kind::Race);
        VERIFY_STATUS(checked("b[i] = a[n - 1 - i];", "global = 'a.count'", count).report, Ok);
    }

    void aFullCheckFindsWhatLiesBetweenTheEnds()
    {
        const std::string body = "if (i == 100000) b[0] = own[n - 8];";
        VERIFY_STATUS(checked(body, "global = 200064").report, Ok);
        VERIFY_HAS(errorsOf(checked(body, "global = 200064", 8, true)),
                   "work-item 100000 gives b[0] a value that was never set");
    }

    void imagesAndPipelinesAreChecked()
    {
        const std::string source = "kernel void fill(global uchar4* p) { p[get_global_id(0)] = 7; }\n"
                                   "kernel void copy(read_only image2d_t a, write_only image2d_t b, int down) {\n"
                                   "int2 at = (int2)(get_global_id(0), get_global_id(1)); write_imagef(b, at + "
                                   "(int2)(0, down), read_imagef(a, at)); }";
        const auto withShift = [&](const std::string& down) {
            return m_bench.perform(CheckRequest{
                m_bench.project(source,
                                "[data]\na = { pixels = 'rgba8', size = [4, 3] }\nb = { like = 'a', pixels = 'rgb8' }\n"
                                "[[step]]\nkernel = 'fill'\nglobal = 12\nargs.p = 'a'\n"
                                "[[step]]\nkernel = 'copy'\nglobal = [4, 3]\nargs = { a = 'a', b = 'b', down = " +
                                    down + " }"),
                m_bench.device()});
        };
        VERIFY_HAS(summaryOf(withShift("0")),
                   "Checked by Oclgrind: races, barriers. Uninitialised values were not looked for");
        VERIFY_HAS(errorsOf(withShift("1")),
                   ", 2) writes a pixel outside the image 'b' (4x3), at x=0, y=3. In kernel 'copy', 4 times.");
    }

    void theExamplesCheckCleanInBothVariants()
    {
        const std::string picture = m_bench.folder.write("p.ppm", "P6 21 5 255\n" + std::string(315, 'x'));
        for (const QFileInfo& folder :
             QDir(KERNLATHE_SOURCE_DIR "/kernels").entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
            const QString path = folder.filePath() + "/" + folder.fileName() + ".klathe";
            if (!QFile::exists(path))
                continue;
            Project project = loadProject(path.toStdString());
            if (project.root.find(Path{"data", "src", "file"}))
                replaceContents(project, "src", picture);
            for (const auto& [name, value] : std::map<std::string, uint64_t>{
                     {"bodies", 8}, {"size", 20}, {"generations", 2}, {"rounds", 10}, {"steps", 2}}) {
                if (project.root.find(Path{"params", name}))
                    setParameter(project, name, Value::ofSize(value));
            }
            for (const char* data : {"src", "dst"}) {
                if (folder.fileName() == (data[0] == 's' ? "life" : "mandelbrot") || folder.fileName() == "waves")
                    project.root.set({"data", data, "size"}, Value::typed("7, 5"));
            }
            for (const DeviceType type : {DeviceType::Cpu, DeviceType::Gpu}) {
                Device like = m_bench.device("oclgrind");
                like.type = type;
                const CheckResult result = m_bench.perform(CheckRequest{project, like, true});
                QVERIFY2(result.report.status == Status::Ok, (path.toStdString() + "\n" + errorsOf(result)).c_str());
                QVERIFY2(leftOutOf(result).find("cannot follow") == npos,
                         (path.toStdString() + leftOutOf(result)).c_str());
            }
        }
    }

    void oclgrindIsFoundUnregisteredOrAskedFor()
    {
        const Simulation simulation;
        simulation.folder.write("k.cl", "kernel void k(global int* b) { b[get_global_id(0) + 1] = 1; }");
        const auto answer = simulation.cli("check k.cl --global 5");
        QCOMPARE(answer.status, "mismatch");
        const QJsonObject fault = answer.json["faults"].toArray().at(0).toObject();
        QCOMPARE(fault["kind"].toString() + " " + fault["data"].toString(), "invalid-access b");
        QCOMPARE(fault["index"].toInt(), 5);
        QCOMPARE(fault["work_item"].toArray(), QJsonArray{4});

        const Finished absent = finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                                     {"check", "k.cl", "--global", "5"}, simulation.folder,
                                                     {"KERNLATHE_OCLGRIND=/nowhere.so"}));
        VERIFY_HAS(absent.errors, "writes b[5]");
        VERIFY_HAS(absent.out, "Install Debian's package oclgrind");
    }
};

static const Suite checkSuite = Suite::of<CheckTest>();
#include "CheckTest.moc"
