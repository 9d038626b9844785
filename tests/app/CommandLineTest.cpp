#include "tests/support/Support.h"

#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <csignal>

using namespace kernlathe;
using namespace kernlathe::test;

class CommandLineTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    const QString m_cases = KERNLATHE_SOURCE_DIR "/tests/cases/";

    std::unique_ptr<QProcess> start(const QString& arguments, const QStringList& environment = {})
    {
        return startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                            QProcess::splitCommand(arguments), m_folder, environment);
    }

    Finished cli(const QString& arguments, const QStringList& environment = {})
    {
        return finish(*start(arguments, environment));
    }
    static QJsonObject jsonOf(const Finished& finished)
    {
        return QJsonDocument::fromJson(finished.out.c_str()).object();
    }
    QImage image(const std::string& name) const { return QImage(m_folder.path(name).c_str()); }

    static bool isAlive(int process)
    {
        QFile status(QString("/proc/%1/stat").arg(process));
        return status.open(QIODevice::ReadOnly) && !status.readAll().contains(") Z ");
    }

private Q_SLOTS:
    void initTestCase()
    {
        QImage photo(5, 3, QImage::Format_RGB888);
        photo.fill(qRgb(10, 20, 30));
        photo.setPixel(4, 2, qRgb(200, 100, 0));
        QVERIFY(photo.save(m_folder.path("in.png").c_str()));
        m_folder.write("cut.png", m_folder.read("in.png").substr(0, 60));
        m_folder.write("copy.cl", "kernel void copy(global const uchar4* src, global uchar4* dst) { "
                                  "dst[get_global_id(0)] = src[get_global_id(0)]; }");
        m_folder.write("gain.cl",
                       "kernel void gain(global uchar4* src, global uchar4* dst, int blur_width) { *dst = *src; }");
        m_folder.write("broken.cl", "kernel void k(global uchar4* src,\n global uchar4* dst) { *dst = scr; }");
        m_folder.write("crash.cl", "kernel void k(global uchar4* src, global uchar4* dst) { dst[1L << 45] = *src; }");
        m_folder.write("spin.cl",
                       "kernel void k(volatile global uchar4* src, global uchar4* dst) { while (src->x == 10) {} }");
        m_folder.write("none/not-a-driver.txt", "");
    }

    void eachCasePasses()
    {
        const QStringList cases = QDir(m_cases).entryList({"*.klathe"});
        QCOMPARE(cases.size(), 9);
        for (const QString& name : cases) {
            const Finished finished = cli("run \"" + m_cases + name + "\"");
            QVERIFY2(finished.code == 0, finished.errors.c_str());
        }
    }

    void aBareFileIsProfiledAndTimedAgainstAnother()
    {
        const QJsonObject profile = jsonOf(cli("profile copy.cl --in src=in.png --json"));
        QCOMPARE(profile["kernels"][0]["name"], "copy");
        QCOMPARE(profile["kernels"][0]["launches"], 1);
        QCOMPARE(profile["lines"][0]["executions"], 15);
        QCOMPARE(profile["findings"][0]["id"], "too-few-items");
        VERIFY_HAS(cli("profile broken.cl --in src=in.png").errors, "scr");

        m_folder.write("slow.cl",
                       "kernel void copy(global const uchar4* src, global uchar4* dst) { for (volatile int i = 0; "
                       "i < 1000000; ++i) {} dst[get_global_id(0)] = src[get_global_id(0)]; }");
        const QJsonValue against =
            jsonOf(cli("bench copy.cl --in src=in.png --quick --against slow.cl --json")).value("against");
        QCOMPARE(against["verdict"], "faster");
        QVERIFY(1 < against["low"].toDouble() && against["low"].toDouble() < against["ratio"].toDouble() &&
                against["ratio"].toDouble() < against["high"].toDouble());
        QCOMPARE(cli("bench copy.cl --in src=in.png --quick --against broken.cl").code, 3);
        VERIFY_HAS(cli("bench copy.cl --in src=in.png --against absent.klathe").errors, "absent.klathe");
    }

    void eachRefusedCaseIsRefused()
    {
        const std::map<QString, std::vector<const char*>> wanted{
            {"local-does-not-divide", {"76800", "13"}},
            {"missing-argument", {"'dst'"}},
            {"misspelt-key", {"'pixels'"}},
            {"pin-in-bytes", {"pin counts elements", "write 76800"}},
            {"value-does-not-fit", {"photo", "256"}}};
        for (const auto& [name, parts] : wanted) {
            const Finished finished = cli("run \"" + m_cases + "refused/" + name + ".klathe\"");
            QCOMPARE(finished.code, 2);
            for (const char* part : parts)
                VERIFY_HAS(finished.errors, part);
        }
    }

    void aBareFileNeedsNoProject_data()
    {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("options");
        QTest::addColumn<uint>("pixel");
        const QString i = "size_t i = get_global_id(0);";
        QTest::newRow("uchar4") << "kernel void k(global uchar4* src, global uchar4* dst) {" + i +
                                       "dst[i] = src[i].zyxw; }"
                                << "" << qRgb(0, 100, 200);
        QTest::newRow("float4 and a struct") << "typedef struct { float mix; float4 add; int unset; } L; kernel void "
                                                "k(global float4* src, global float4* dst, L look) {" +
                                                    i + "dst[i] = src[i] * look.mix + look.add + (float)look.unset; }"
                                             << "--set look.mix=0.5 --set look.add=0,0,0.2,0.5" << qRgb(100, 50, 51);
        QTest::newRow("float3") << "kernel void k(global float3* src, global float3* dst) {" + i +
                                       "dst[i] = 1 - src[i]; }"
                                << "" << qRgb(55, 155, 255);
        QTest::newRow("b, g, r")
            << "typedef struct { uchar b, g, r; } P; kernel void k(global P* src, global uchar4* dst) {" + i +
                   "dst[i] = (uchar4)(src[i].r, 1, src[i].b, 255); }"
            << "" << qRgb(200, 1, 0);
        QTest::newRow("own channels and sizes")
            << "kernel void k(global uchar* src, global uchar* dst, int imageWidth, uint h) { int i = get_global_id(1) "
               "* imageWidth + get_global_id(0);"
               "vstore3(vload3(i, src) + (uchar)h, i, dst); }"
            << "" << qRgb(203, 103, 3);
        QTest::newRow("image objects") << "kernel void k(read_only image2d_t src, write_only image2d_t dst, sampler_t "
                                          "s) { int2 p = (int2)(get_global_id(0), get_global_id(1));"
                                          "write_imagef(dst, p, read_imagef(src, s, p).yxzw); }"
                                       << "" << qRgb(100, 200, 0);
        QTest::newRow("choices") << "kernel void other() {}\n#ifdef N\nkernel void k(global uchar4* src, global "
                                    "uchar4* dst, local int* t) { int list[] = N;" +
                                        i + "dst[i] = (uchar4)(get_local_size(0), list[1], 0, 255); }\n#endif"
                                 << "--kernel k -D N={1,9} --global 15 --local 5 --set t=8" << qRgb(5, 9, 0);
    }

    void aBareFileNeedsNoProject()
    {
        QFETCH(const QString, source);
        QFETCH(const QString, options);
        m_folder.write("bare.cl", source.toStdString());
        const Finished finished = cli("run --in src=in.png bare.cl --out dst=out.PNG " + options);
        QVERIFY2(finished.code == 0, finished.errors.c_str());
        VERIFY_HAS(finished.out, "Inferred: dst.like = \"src\"");
        QCOMPARE(image("out.PNG").size(), QSize(5, 3));
        QTEST(image("out.PNG").pixel(4, 2), "pixel");
    }

    void aBareFileTakesTablesOrNoInput()
    {
        m_folder.write("sum.cl", "kernel void k(global const float2* in, global float* out) { size_t i = "
                                 "get_global_id(0); out[i] = in[i].x + in[i].y; }");
        m_folder.write("pairs.csv", "x;y\n1,5;2\n3;4\n");
        QCOMPARE(cli("run sum.cl --in in=pairs.csv --out out=sums.csv").code, 0);
        QCOMPARE(m_folder.read("sums.csv"), "3.5\n7\n");
        m_folder.write("ramp.cl", "kernel void k(global int* out) { out[get_global_id(0)] = get_global_id(0); }");
        QCOMPARE(cli("run ramp.cl --global 3 --out out=ramp.csv").code, 0);
        QCOMPARE(m_folder.read("ramp.csv"), "0\n1\n2\n");
    }

    void theExampleTakesOtherInputAndParameters()
    {
        const Finished finished =
            cli("run \"" KERNLATHE_SOURCE_DIR "/kernels/sepia/sepia.klathe\" --in src=in.png --set strength=0.5 --out "
                "dst=sepia.png --json --device PoCL");
        const QJsonObject json = jsonOf(finished);
        QCOMPARE(json["status"], "ok");
        QVERIFY(json["timings"]["kernel_ms"].toDouble() > 0);
        QVERIFY(json["timings"]["total_ms"].toDouble() >= json["timings"]["kernel_ms"].toDouble());
        for (const char* key :
             {"diagnostics", "device", "workarounds", "printed", "bytes_uploaded", "bytes_downloaded"})
            QVERIFY2(json.contains(key), key);
        // Halfway from (200, 100, 0) to (155.5, 138.4, 107.8).
        QCOMPARE(image("sepia.png").pixel(4, 2), qRgb(178, 119, 54));
        VERIFY_HAS(
            test::finish(*startProgram("cat", {qEnvironmentVariable("XDG_STATE_HOME") + "/kernlathe/kernlathe-cli.log"},
                                       m_folder))
                .out,
            "Run on ");
    }

    void failuresHaveTheirCodeAndSpareTheOutput_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("environment");
        QTest::addColumn<QString>("outcome");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* arguments, const char* outcome, const char* message,
                            const char* environment = "UNUSED=") {
            QTest::newRow(message) << arguments << environment << outcome << message;
        };
        row("absent.cl --in src=in.png", "2 bad-input", "'absent.cl': No such file");
        row("copy.cl --in src=absent.png", "2 bad-input", "'absent.png': No such file");
        row("copy.cl --in src=none", "2 bad-input", "'none': it is a folder");
        row("copy.cl --in src=cut.png", "2 bad-input", "'cut.png': the image");
        row("in.png --in src=in.png", "2 bad-input", "is not a source text");
        row("copy.cl", "2 bad-input", "Give it with --in src=FILE");
        row("gain.cl --in src=in.png", "2 bad-input", "Give it with --set blur_width=VALUE");
        row("copy.cl --in scr=in.png", "2 bad-input", "no parameter 'scr'. Did you mean 'src'?");
        row("copy.cl --in src=in.png --out src=x.gif", "2 bad-input", "its ending names no format");
        row("copy.cl --in src=in.png --out src=absent/x.png", "2 bad-input", "cannot write 'absent/x.png'");
        row("copy.cl --in src=in.png --frobnicate hard", "2 bad-input", "--frobnicate");
        row("copy.cl --in src=in.png --device Voodoo", "2 bad-input", "no device matches 'Voodoo'");
        row("copy.cl --in src=in.png", "2 bad-input", "no OpenCL device was found. Install", "OCL_ICD_VENDORS=none");
        row("broken.cl --in src=in.png", "3 build-failed", "broken.cl:2:31: error: use of undeclared identifier 'scr'");
        row("crash.cl --in src=in.png", "4 crashed", "crashed while running kernel 'k'");
        row("spin.cl --in src=in.png --timeout 1", "4 timed-out", "after 1 s");
    }

    void failuresHaveTheirCodeAndSpareTheOutput()
    {
        QFETCH(const QString, arguments);
        QFETCH(const QString, environment);
        QFETCH(const QString, message);
        m_folder.write("kept.png", "precious");
        const Finished plain = cli("run --out dst=kept.png " + arguments, {environment});
        VERIFY_HAS(plain.errors, message.toStdString());
        const Finished json = cli("run --json --out dst=kept.png " + arguments, {environment});
        QTEST(QString("%1 %2").arg(json.code).arg(jsonOf(json)["status"].toString()), "outcome");
        QCOMPARE(plain.code, json.code);
        QCOMPARE(jsonOf(json)["diagnostics"].toArray().last()["severity"], "error");
        QCOMPARE(m_folder.read("kept.png"), "precious");
    }

    void aBrokenDriverHidesNoOther()
    {
        const QString drivers = "OCL_ICD_FILENAMES=" KERNLATHE_BROKEN_DRIVER ":libabsent.so";
        const Finished crashing = cli("devices --json", {drivers});
        QCOMPARE(crashing.code, 0);
        const QJsonArray devices = jsonOf(crashing)["devices"].toArray();
        QCOMPARE(devices.size(), 3);
        QCOMPARE(devices[0]["platform"], "Portable Computing Language");
        QCOMPARE(devices[0]["address_bits"], 64);
        VERIFY_HAS(crashing.out, "the driver crashed while listing its devices");
        VERIFY_HAS(crashing.out, "libabsent.so: cannot open shared object file");
        const Finished hanging = cli("devices --timeout 1", {drivers, "BROKEN_DRIVER_HANGS=1"});
        VERIFY_HAS(hanging.errors, "was still listing its devices");
        VERIFY_HAS(hanging.out, "0: ");
    }

    void noHelperOutlivesASignal()
    {
        for (const int signal : {SIGINT, SIGKILL}) {
            const std::unique_ptr<QProcess> process = start("run spin.cl --in src=in.png --timeout 1000");
            QVERIFY(process->waitForReadyRead(60'000));
            const std::vector<int> helpers = childrenOf(process->processId());
            QCOMPARE(helpers.size(), 2U); // Clang and the chosen driver.
            QTest::qWait(500);
            ::kill(static_cast<int>(process->processId()), signal);
            QCOMPARE(finish(*process).code, signal == SIGINT ? 130 : -1);
            QTRY_VERIFY_WITH_TIMEOUT(std::ranges::none_of(helpers, isAlive), 30'000);
        }
    }

    void aBareFileTakesAStandard()
    {
        m_folder.write("version.cl",
                       "kernel void k(global int* a) { printf(\"<%d>\", __OPENCL_C_VERSION__); *a = 0; }\n"
                       "#if __OPENCL_C_VERSION__ == 110\nkernel void old() {}\n#endif\n");
        VERIFY_HAS(cli("run version.cl --global 1 --standard cl3.0").out, "<300>");
        VERIFY_HAS(cli("run version.cl --global 1 --standard CL1.2").out, "<120>");
        VERIFY_HAS(cli("inspect version.cl --standard CL1.1").out, "old");
        VERIFY_HAS(cli("inspect version.cl --standard CL9").errors, "CL1.2,CL2.0,CL3.0");
        VERIFY_HAS(cli("run --standard CL3.0 \"" + m_cases + "copy.klathe\"").errors, "are for a bare .cl file");
    }

    void aRunSaysWhichExpectationsItMetAndWhichRulesItBreaks()
    {
        m_folder.write("set.cl", "kernel void k(global int* a, int n) { *a = min(n, 5); }");
        m_folder.write("set.klathe",
                       "format = 1\nprogram.sources = ['set.cl']\nparams.n = 5\ntune.require = ['n < 8']\n"
                       "data.a.count = 1\nexpect.a.fill = 5\n[[step]]\nkernel = 'k'\nglobal = 1\n"
                       "args = { a = 'a', n = 'n' }\n");
        const Finished sound = cli("run set.klathe");
        VERIFY_HAS(sound.out, "Checked 1 expectation: 'a' is as expected.");
        QCOMPARE(sound.errors, "");
        const Finished broken = cli("run set.klathe --set n=9");
        VERIFY_HAS(broken.errors, "set.klathe:4:17: warning: the parameters of this run break the rule n < 8");
        QCOMPARE(broken.code, 0);
        QCOMPARE(jsonOf(cli("run set.klathe --json"))["expectations_met"], QJsonArray{"a"});
        QCOMPARE(jsonOf(cli("run set.klathe --json --set n=1"))["expectations_met"], QJsonArray{});
    }

    void inspectNeedsNoDevice()
    {
        const QJsonObject json = jsonOf(cli("inspect --json \"" + m_cases + "structs.cl\"", {"OCL_ICD_VENDORS=none"}));
        QCOMPARE(json["status"], "ok");
        QCOMPARE(json["kernels"][0]["params"][2],
                 (QJsonObject{{"name", "out"}, {"type", "ulong*"}, {"space", "global"}, {"access", "write"}}));
        QCOMPARE(json["structs"][0]["name"], "Mixed");
        QCOMPARE(json["structs"][0]["size"], 80);
        QCOMPARE(json["structs"][0]["fields"][4],
                 (QJsonObject{{"name", "big"}, {"type", "ulong"}, {"offset", 56}, {"size", 8}}));
        QCOMPARE(cli("inspect broken.cl").code, 3);
    }

    void testRunsProjectsAndPiglitFiles()
    {
        const Finished passing = cli("test \"" KERNLATHE_SOURCE_DIR "/tests/piglit\" \"" + m_cases + "rows.klathe\"");
        QVERIFY2(passing.out.ends_with("\n4 passed, 0 failed, 1 skipped\n"), (passing.out + passing.errors).c_str());
        QCOMPARE(passing.code, 0);

        const auto write = [&](const std::string& name, const std::string& expected) {
            m_folder.write("strict/" + name, "/*!\n[config]\nkernel_name: k\n[test]\narg_out: 0 buffer float[1] " +
                                                 expected + "\n!*/\nkernel void k(global float* a) { *a = 1; }");
        };
        write("nan.cl", "nan");
        write("absolute.cl", "1.2 tolerance 0.1");
        write("short.cl", "");
        write("right.cl", "1.05 tolerance 0.1");
        const Finished failing = cli("test strict");
        QVERIFY2(failing.out.ends_with("\n1 passed, 3 failed, 0 skipped\n"), failing.out.c_str());
        VERIFY_HAS(failing.errors, "strict/nan.cl:5: error: test 1: 'a' differs");
        QCOMPARE(failing.code, 1);
        QCOMPARE(cli("test none").code, 2);
    }
};

static const Suite commandLineSuite = Suite::of<CommandLineTest>();
#include "CommandLineTest.moc"
