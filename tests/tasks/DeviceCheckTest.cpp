#include "core/tasks/check/DevicePass.h"
#include "tests/support/Support.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

using namespace kernlathe;
using namespace kernlathe::test;

/// The part of `check` that tests every access on the device.
class DeviceCheckTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    const std::string m_header =
        "typedef struct { global int* to; int cells[3]; int after; } S;\n"
        "int at(const int* p, int i) { return p[i]; } constant int table[4] = {1, 2, 3, 4};\n"
        "kernel void k(global const int* a, global int* b, local int* shared, global int* none) {\n"
        "int i = get_global_id(0), own[3] = {0}; local int tile[2][4];\n";
    const std::string m_steps =
        "[data]\na = { fill = 1, count = 8 }\nb.like = 'a'\n[[step]]\nkernel = 'k'\nglobal = 8\n"
        "local = 4\nargs = { a = 'a', b = 'b', shared.local = 4, none.null = true }\n";

    /// Without Oclgrind, which would take most of the time.
    CheckResult onDevice(const std::string& source, const std::string& toml, std::string_view name = "pocl")
    {
        const Device device = m_bench.device(name);
        CheckResult result;
        const Job job =
            m_bench.projects.plan(m_bench.project(source, toml), device, {.allWritten = true}, result.report);
        checkOnDevice(job, device, {m_bench.projects}, result);
        result.report.outputs = job.outputs;
        return result;
    }

    static std::string linesOf(const CheckResult& result)
    {
        std::string text;
        for (const Fault& fault : result.faults)
            text += fmt::format("{}: {}\n", fault.place.line, diagnosticsOf(fault)[0].message);
        return text + leftOutOf(result);
    }

private Q_SLOTS:
    void everyKindOfFaultIsNamed_data()
    {
        QTest::addColumn<QString>("device");
        QTest::newRow("pocl") << "pocl";
        if (!qEnvironmentVariableIsSet("KERNLATHE_TEST_DEVICE"))
            QTest::newRow("rusticl") << "rusticl";
    }
    void everyKindOfFaultIsNamed()
    {
        QFETCH(QString, device);
        const std::vector<std::pair<std::string, std::string>> faults{
            {"b[i + 1] = 1;", "work-item 7 writes b[8], but the last element is b[7]. In kernel 'k'."},
            {"b[i] += a[i - 2];", "work-item 0 reads a[-2], but the first element is a[0]. In kernel 'k', 2 times."},
            {"b[i] += a[(global const int*)b - a];", "reads a["},
            {"b[i] += table[i];",
             "work-item 4 reads table[4], but the last element is table[3]. In kernel 'k', 4 times."},
            {"own[i] = 1;", "work-item 3 writes own[3], but the last element is own[2]"},
            {"tile[0][i] = 1;", "work-item 4 writes tile[…][4], but the last element is tile[…][3]"},
            {"shared[i] = 1;", "work-item 4 writes shared[4], but the last element is shared[3]"},
            {"S s; s.to = b; s.cells[i] = 1;", "work-item 3 writes s.cells[3], but the last element is s.cells[2]"},
            {"s.to[i + 1000000] = 1;", "which is not in any of the step's data"},
            {"global int* unset; *unset = 1;", "writes through a null pointer"},
            {"b[i] += none[i];", "work-item 0 reads through a null pointer"},
            {"b[i] += ((global const int2*)(a + 1))->x;", "reads a[1] at an address that is not aligned"},
            {"b[i] += vload4(0, a + i).x;", "work-item 5 reads a[8], but the last element is a[7]"},
            {"vstore2((int2)0, i, b);", "work-item 4 writes b[8]"},
            {"atomic_inc((i & 1 ? b + 8 : b));", "work-item 1 writes b[8]"},
            {"event_t e = async_work_group_copy(shared, a, 5, 0); wait_group_events(1, &e);", "writes shared[4]"},
            {"b[i] += 7 / (i - 2);", "division by zero: work-item 2 divides an integer by zero. In kernel 'k'."},
            {"b[i] += ((int2)7 % (int2)(1, i)).x;", "division by zero: work-item 0"},
            {"int j = 0; while (a[j] != 5) ++j;", "reads a[8]"}};
        std::string body;
        for (const auto& [line, wanted] : faults)
            body += line + "\n";
        const CheckResult result = onDevice(m_header + body + "b[i] += at(own, i); }", m_steps, device.toStdString());
        QCOMPARE(leftOutOf(result), "");
        QVERIFY2(result.faults.size() == faults.size() + 1, linesOf(result).c_str());
        VERIFY_HAS(linesOf(result), "2: invalid access: work-item 3 reads own[3], but the last element is own[2]");
        for (size_t i = 0; i < faults.size(); ++i) {
            QCOMPARE(result.faults[i + 1].place.line, static_cast<int>(i) + 5);
            VERIFY_HAS(describe(diagnosticsOf(result.faults[i + 1])), faults[i].second);
        }
    }

    void aLoopThatIsTestedAsAWholeMissesNothing()
    {
        const std::vector<std::pair<std::string, std::string>> loops{
            {"for (int j = 0; j < i + 2; ++j) sum += a[j];", "work-item 7 reads a[8]"},
            {"for (int j = 1; j < 3; j++) { sum += a[i + j - 2]; }", "work-item 0 reads a[-1]"},
            {"for (int j = 0; j < min(i, 4); ++j) own[j] = a[j];", "work-item 4 writes own[3]"},
            {"for (int j = 0, k = 0; j < 4; ++j) { sum += a[j + k]; k += 2; }", "reads a[9]"},
            {"int n = 0; for (int j = 0; j < 4; ++j) { sum += a[j + n]; n += 2; }", "reads a[9]"},
            {"int m = 0, *to = &m; for (int j = 0; j < 4; ++j) { sum += a[j + m]; *to += 2; }", "reads a[9]"},
            {"global const int* p = a; for (int j = 0; j < 4; ++j) { sum += p[j]; p += 2; }", "reads a[9]"},
            {"int end = 2; for (int j = 0; j < end; ++j) { sum += a[j]; end = 9; }", "reads a[8]"},
            {"for (int j = 0; j < 2; ++j) { j += 8; sum += a[j]; }", "reads a[8]"},
            {"for (int j = 0; j < 2; ++j) { int far = 7; sum += a[far + j]; }", "reads a[8]"},
            {"for (int j = 0; j < 3; ++j) sum += a[3 * (j + 1) - 1];", "reads a[8]"},
            {"for (int j = 0; j < 3; ++j) sum += a[j * i];", "work-item 4 reads a[8]"},
            {"for (int j = 0; j < 2; ++j) sum += a[0 - j];", "reads a[-1]"},
            {"for (int j = 0; j < 5; ++j) sum += a[j + j];", "reads a[8]"}};
        std::string body =
            "int sum = 0; if (i < 99) for (int j = 0; j < 9; ++j) sum += j < 8 ? a[j] : 0; else sum = 1; ";
        for (const auto& [line, wanted] : loops)
            body += line + "\n";
        const CheckResult result = onDevice(m_header + body + "b[i] = sum + own[0]; }", m_steps);
        QVERIFY2(result.faults.size() == loops.size() && result.gaps.empty(), linesOf(result).c_str());
        for (size_t i = 0; i < loops.size(); ++i)
            VERIFY_HAS(describe(diagnosticsOf(result.faults[i])), loops[i].second);
    }

    void aBadAccessIsLeftOutAndReadsZero()
    {
        const CheckResult result = onDevice(
            m_header + "own[i + 3] = 9; b[i + 0x10000000] = 9; b[i] = 5 + a[i - 4] + own[0]; printf(\"%d\", 7); }",
            m_steps);
        QCOMPARE(numbersIn<int>(result.report.outputs.at("b")), (std::vector{5, 5, 5, 5, 6, 6, 6, 6}));
        QCOMPARE(result.report.printed, "77777777");
    }

    void imageCoordinatesAreCheckedUnlessTheSamplerHandlesThem()
    {
        const CheckResult result = onDevice(
            "constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;\n"
            "float4 get(read_only image2d_t a, sampler_t s, float2 p) { return read_imagef(a, s, p); }\n"
            "kernel void k(read_only image2d_t a, write_only image2d_t b, sampler_t s) {\n"
            "int2 p = (int2)(get_global_id(0), get_global_id(1)); float4 v = read_imagef(a, edge, p - 9);\n"
            "v += read_imagef(a, p + (int2)(0, 1));\n"
            "write_imagef(b, p * 2, v + get(a, s, convert_float2(p) - 0.5f)); }",
            "[data]\na = { pixels = 'rgbaf', size = [4, 3], fill = 1 }\nb.like = 'a'\n[[step]]\nkernel = 'k'\n"
            "global = [4, 3]\nargs = { a = 'a', b = 'b', s = { address = 'none' } }");
        QCOMPARE(linesOf(result), "2: invalid access: work-item (0, 0) reads a pixel outside the image 'a' (4x3), at "
                                  "x=-1, y=-1. In kernel 'k', 6 times.\n"
                                  "5: invalid access: work-item (0, 2) reads a pixel outside the image 'a' (4x3), at "
                                  "x=0, y=3. In kernel 'k', 4 times.\n"
                                  "6: invalid access: work-item (2, 0) writes a pixel outside the image 'b' (4x3), at "
                                  "x=4, y=0. In kernel 'k', 8 times.\n");
    }

    void aPieceHasItsOwnBounds()
    {
        const CheckResult result =
            onDevice("kernel void k(global const int* a, global int* b) { int i = get_global_id(0); b[i] = a[i + 1]; }",
                     "[data]\na = { fill = 1, count = 8 }\nb.like = 'a'\n[[step]]\nkernel = 'k'\nglobal = 'a.count'\n"
                     "split = { by = 'elements', chunk = 4 }\nargs = { a = 'a', b = 'b' }");
        VERIFY_HAS(linesOf(result), "work-item 3 reads a[4], which is outside its piece. In kernel 'k', 2 times.");
    }

    void whatCannotBeInstrumentedIsNamedAndTheRestIsChecked()
    {
        const CheckResult result = onDevice("int odd(int kli_run) { return kli_run; }\n"
                                            "kernel void k(global int* b) { int x = 1; int* list[1] = {&x};\n"
                                            "b[get_global_id(0) + 1] = odd(*list[0]); }",
                                            "[data]\nb.count = 8\n[[step]]\nkernel = 'k'\nglobal = 8\nargs.b = 'b'");
        VERIFY_HAS(linesOf(result), "work-item 7 writes b[8]");
        VERIFY_HAS(leftOutOf(result), "'odd' is not instrumented, since it would no longer build at line 1");
        VERIFY_HAS(leftOutOf(result), "A pointer that was kept in memory or in an integer has no bounds");
    }

    void aResultThatInstrumentingChangesIsAGap()
    {
        const CheckResult result = onDevice("kernel void k(global int* b) {\n#ifdef KLI_TRACES\nb[0] = 1;\n#endif\n"
                                            "b[1] = 2; }",
                                            "[data]\nb.count = 2\n[[step]]\nkernel = 'k'\nglobal = 1\nargs.b = 'b'");
        VERIFY_HAS(leftOutOf(result), "The instrumented run differs from a plain one in 1 element of 'b'");
    }

    void theCommandFindsWhatSamplingMissesAndSaysWhatItCovered()
    {
        const auto check = [&](const std::string& index, const QStringList& flags) {
            m_bench.folder.write("big.cl", "kernel void k(global int* b) { int i = get_global_id(0); if (i == 1) "
                                           "printf(\"one\"); b[" +
                                               index + "] = i; }");
            m_bench.folder.write("big.klathe", "format = 1\nprogram.sources = ['big.cl']\ndata.b.count = 400000\n"
                                               "[[step]]\nkernel = 'k'\nglobal = 400000\nargs.b = 'b'");
            return finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                        QStringList{"check", "big.klathe"} + flags, m_bench.folder));
        };
        const Finished faulty = check("i == 200000 ? 1 << 30 : i", {"--json"});
        const Json json = Json::parse(faulty.out);
        QCOMPARE(faulty.code, 1);
        QCOMPARE(json["faults"].size(), 1);
        QCOMPARE(json["faults"][0]["index"].get<int>(), 1 << 30);
        QCOMPARE(json["faults"][0]["work_item"].dump(), "[200000]");
        QCOMPARE(json["faults"][0]["found_by"].get<std::string>(), "device");
        QCOMPARE(json["printed"].get<std::string>(), "one");

        const Finished sound = check("i", {});
        QCOMPARE(sound.code, 0);
        VERIFY_HAS(sound.out,
                   "Incomplete. No faults were found. Checked on the device, in every work-item of 1 launch: "
                   "bounds, alignment, image coordinates, integer division. Checked by Oclgrind, in part:");
        QCOMPARE(check("i", {"--strict"}).code, 1);
    }
};

static const Suite deviceCheckTest = Suite::of<DeviceCheckTest>();

#include "DeviceCheckTest.moc"
