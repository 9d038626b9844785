#include "core/base/Files.h"
#include "core/tasks/check/Check.h"
#include "tests/support/Simulation.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace kernlathe;
using namespace kernlathe::test;

/// Where Oclgrind, left to itself, gives a false alarm or a false all-clear.
class CheckVerdictsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    /// Oclgrind, described as a device that has what PoCL 3.1 lacks.
    Device inventedDevice()
    {
        Device device = m_bench.device("oclgrind");
        device.version = 300;
        device.extensions.insert(device.extensions.end(), {"cl_khr_fp16", "cl_khr_subgroups", "__opencl_c_fp64",
                                                           "__opencl_c_int64", "__opencl_c_3d_image_writes"});
        return device;
    }

    static std::string textOf(const CheckResult& result)
    {
        return describe(result.report.diagnostics) + summaryOf(result);
    }

    CheckResult checked(const std::string& source, const std::string& project, const RunOptions& runOptions = {})
    {
        return m_bench.perform(CheckRequest{m_bench.project(source, project), inventedDevice()}, runOptions);
    }

    /// Two work-groups of four. The kernel's body is line 3, and `b` holds `type`.
    CheckResult checkedBody(const std::string& body, const std::string& program = "", const std::string& before = "",
                            const std::string& type = "int")
    {
        return checked(before + "\nkernel void k(global " + type +
                           "* b) { int i = get_global_id(0), id = get_local_id(0);\n" + body + " }",
                       program + "\n[data.b]\ncount = 8\n[[step]]\nkernel = 'k'\nglobal = 8\nlocal = 4\nargs.b = 'b'");
    }

    /// An empty `wanted` stands for a clean and complete check.
    static bool says(const CheckResult& result, const std::string& wanted)
    {
        return wanted.empty()
                   ? summaryOf(result).starts_with("No faults were found.") && result.report.status == Status::Ok
                   : textOf(result).find(wanted) != npos;
    }

    static std::string caseNamed(const std::string& name)
    {
        return readSource(KERNLATHE_SOURCE_DIR "/tests/cases/check/" + name);
    }

private Q_SLOTS:
    void paddingIsNoValueButAFieldIs_data()
    {
        QTest::addColumn<QString>("fields");
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("wanted");
        const auto row = [](const char* fields, const char* body, const char* wanted) {
            QTest::addRow("%s %s", fields, body) << fields << body << wanted;
        };
        row("float a; float3 at;", "s.a = 1; s.at = 2; b[i] = s;", "");
        row("float a; float3 at;", "s.a = 1; s.at.xy = 2; b[i] = s;",
            "k.cl:3:35: error: uninitialised value: a struct is stored, but its field 'at.z' in b[0]");
        row("float a; float3 at;", "s.at = 2; if (i != 5) s.a = 1; b[i] = s;", "'a' in b[5] was never set");
        row("struct { char c; int v; } in[2];", "for (int j = 0; j < 2; ++j) s.in[j].c = s.in[j].v = 1; b[i] = s;", "");
        row("union { char c; long v; } u; int n;", "s.u.c = s.n = 1; b[i] = s;", "");
        row("union { char c; long v; } u; int n;", "s.n = 1; b[i] = s;", "'u.v' in b[0]");
        row("char c; int v __attribute__((aligned(32)));", "s.c = s.v = 1; b[i] = s;", "");
        row("float a; float3 at;", "local S t[4]; s.at = 2; t[id] = s; b[i].at = t[id].at;", "");
        row("float a; float3 at;", "local S t[4]; s.at = 2; t[id] = s; b[i].a = t[id].a;",
            "error: uninitialised value");
    }

    void paddingIsNoValueButAFieldIs()
    {
        QFETCH(QString, fields);
        QFETCH(QString, body);
        QFETCH(QString, wanted);
        const CheckResult result =
            checkedBody("S s; " + body.toStdString(), "", "typedef struct { " + fields.toStdString() + " } S;", "S");
        QVERIFY2(says(result, wanted.toStdString()) && result.gaps.empty(), textOf(result).c_str());
    }

    void manyFalseReportsHideNoTrueOne()
    {
        const CheckResult result = m_bench.perform(CheckRequest{
            m_bench.project(caseNamed("float3-struct.cl") +
                                "kernel void last(global Two* cells) { cells[21000].dir.x = 1; }",
                            "[data.c]\ncount = 21000\n[[step]]\nkernel = 'two'\nglobal = 21000\nargs.cells = 'c'\n"
                            "[[step]]\nkernel = 'last'\nglobal = 1\nargs.cells = 'c'"),
            inventedDevice(), true});
        QVERIFY2(result.faults.size() == 1 && result.gaps.empty(), textOf(result).c_str());
        VERIFY_HAS(textOf(result), "writes c[21000]");
    }

    void theVerdictFits_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("wanted");
        QTest::addColumn<QString>("program");
        const char* program = "";
        const auto row = [&](const char* body, const char* wanted) {
            QTest::newRow(qPrintable(QString(body).simplified())) << body << wanted << program;
        };
        row("local int t[4]; t[id] = i; barrier(CLK_GLOBAL_MEM_FENCE); b[i] = t[3 - id];",
            "give it CLK_LOCAL_MEM_FENCE");
        row("b[i] = i; barrier(CLK_LOCAL_MEM_FENCE); if (id) i = b[i - 1];", "give it CLK_GLOBAL_MEM_FENCE");
        row("local int t[4]; t[id] = 0; barrier(CLK_LOCAL_MEM_FENCE); t[id] = i; mem_fence(CLK_LOCAL_MEM_FENCE); b[i] "
            "= t[3 - id];",
            "Put barrier(CLK_LOCAL_MEM_FENCE) between the two: mem_fence does not wait");
        row("local int own; own = i;\nb[i] = own;", "make the variable private");
        row("b[0] += i + 1;", "use an atomic");
        row("b[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); i = b[7 - i];", "Work-groups cannot wait for each other");
        row("local int n; if (!id) atomic_xchg(&n, 0); barrier(CLK_LOCAL_MEM_FENCE); b[i] = atomic_inc(&n);", "");
        row("local int n; atomic_xchg(b, 0); atomic_inc(&n);", "error: uninitialised value");
        row("float16 v = i; b[i] = length(v.s89ab);", "A report of Oclgrind is only a warning");
        row("struct Tail { int n, rest[]; }; ((global struct Tail*)b)->rest[i % 7] = 1;", "");
        row("__builtin_assume(i < 8); b[i] = 1; }\nkernel void idle(global int* b) { local int t; *b = "
            "sub_group_all(t);",
            "");
        row("float unset; b[i] = sqrt(unset);", "calls sqrt with a value that was never set");
        row("b[i] = 1; __asm__ volatile(\"nop\");",
            "Not checked in the simulator, because Oclgrind cannot run assembly.");
        row("b[i] = sub_group_reduce_add(i);", "Not checked in the simulator, because Oclgrind has no sub-groups.");
        row("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nhalf h = b[i]; b[i] = h * h;",
            "Not checked in the simulator, because Oclgrind cannot compute with half (");
        row("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nb[i + 8] = 1; half h = b[i];",
            "Found 1 fault. Not checked in the simulator to the end, because");

        program = "standard = 'CL2.0'";
        row("int own[4] = {0}, *p = own; b[i] = vload4(0, p).x; if (!i) vstore2(1, 4, b);", "writes b[8]");
        row("int* any = b; any[i] = 1;", "Not checked in the simulator, because Oclgrind has no generic pointers");
        row("static global int calls = 0; b[atomic_inc(&calls) + (__OPENCL_C_VERSION__ != 200)] = ctz(8);", "");
        row("local atomic_uint n; if (!id) atomic_store(&n, 0); work_group_barrier(CLK_LOCAL_MEM_FENCE);"
            "atomic_fetch_add(&n, 2); work_group_barrier(CLK_LOCAL_MEM_FENCE); uint old = 1;"
            "if (atomic_compare_exchange_strong(&n, &old, 0) || old != 8 || atomic_load(&n) != 8) b[8] = 1;"
            "atomic_fetch_min((global atomic_long*)b, -1L); if (atomic_load((global atomic_long*)b) != -1) b[9] = 1;",
            "");
        row("atomic_fetch_add_explicit((global atomic_int*)b + i + 1, 1, memory_order_relaxed);",
            "k.cl:3:1: error: invalid access: work-item 7");
        row("atomic_fetch_add((global atomic_int*)b, 1); b[1] = i;", "error: race");
        row("if (id) return; if (i) while (!atomic_load((global atomic_int*)b)) {}\nb[1] = i; atomic_store((global "
            "atomic_int*)b, 1);",
            "warning: possible race");
        row("if (work_group_reduce_add(id) != 6 || work_group_scan_exclusive_add(2.5f) != 2.5f * id) b[8] = 1;"
            "if (work_group_scan_inclusive_min(-i) != -i || work_group_broadcast(id * 3L, 2) != 6) b[9] = 1;"
            "if (work_group_all(id) || !work_group_any(id == 3) || work_group_reduce_max(-1 - id) != -1) b[10] = 1;",
            "");
        row("if (id) b[i] = work_group_reduce_add(1);", "k.cl:3:16: error: barrier divergence");
    }

    void theVerdictFits()
    {
        QFETCH(QString, body);
        QFETCH(QString, wanted);
        QFETCH(QString, program);
        const CheckResult result = checkedBody(body.toStdString(), program.toStdString());
        QVERIFY2(says(result, wanted.toStdString()), textOf(result).c_str());
        if (wanted.startsWith("Not checked") || wanted.contains("warning")) {
            VERIFY_STATUS(result.report, Ok);
            QVERIFY(!result.gaps.empty() && textOf(result).find("No faults") == npos);
        }
    }

    void aCompareAndSwapLoopAndAMisalignedVectorGetTheirOwnAdvice()
    {
        const std::string data = "[data]\nin.count = 64\nout.count = 64\n[[step]]\nglobal = 8\n";
        VERIFY_HAS(
            textOf(checked(caseNamed("float-add.cl"), data + "kernel = 'total'\nargs = { in = 'in', sum = 'out' }")),
            "races with the compare-and-swap");
        VERIFY_HAS(
            textOf(checked(caseNamed("misaligned.cl"), data + "kernel = 'shift'\nargs = { in = 'in', out = 'out' }")),
            "use vloadn");
    }

    void aSingleRaceIsFoundInAnyShapeOfLaunch()
    {
        const auto with = [&](const std::string& range, const std::string& who) {
            return textOf(checked(
                "kernel void k(global int* b) { int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
                "if (" +
                    who + ") *b = x; if (z > 1 || get_global_offset(2)) b[1] = 0; }",
                "[data.b]\ncount = 1\n[[step]]\nkernel = 'k'\nargs.b = 'b'\n" + range));
        };
        VERIFY_HAS(with("global = [8, 8]\nlocal = [4, 4]", "x == 0 && y == 2 || x == 4 && y == 0"), "work-item (0, 2)");
        VERIFY_HAS(with("global = [8, 2, 2]\nlocal = [4, 2, 2]", "!y && (x == 0 && z || x == 4 && !z)"),
                   "work-item (0, 0, 1)");
        VERIFY_HAS(with("global = 12\nlocal = 4\noffset = 4", "x == 4 || x == 8"), "Found 1 fault.");
        VERIFY_HAS(with("global = [8, 8, 2]", "!x && !y && !z"), "No faults were found.");
    }

    void workGroupsThatWereLeftOutCauseNoFault()
    {
        const auto withUse = [&](const std::string& use) {
            return checked(
                "kernel void make(global int* at) { at[get_global_id(0)] = get_global_id(0) + 1; }\n"
                "kernel void use(global int* at, global int* b) { int i = get_global_id(0); " +
                    use + " }",
                "[data]\nat.count = 256000\nb.count = 64\n[[step]]\nkernel = 'make'\nglobal = 256000\nargs.at = 'at'\n"
                "[[step]]\nkernel = 'use'\nglobal = 64\nargs = { at = 'at', b = 'b' }");
        };
        const CheckResult sound = withUse("b[i] = at[at[1000 + i] - 1];");
        VERIFY_STATUS(sound.report, Ok);
        VERIFY_HAS(textOf(sound), "warning: possible invalid access");
        VERIFY_STATUS(withUse("b[i + 1] = at[1000 + i];").report, Mismatch);
    }

    void theSimulatorsLimitsAreNotTheUsersFault()
    {
        const std::string project = "[data.b]\ncount = 8\n[[step]]\nkernel = 'k'\nglobal = 8\nargs.b = 'b'";
        const CheckResult endless =
            checked("kernel void k(global volatile int* b) { while (!b[0]) {} }", project, {.timeoutSeconds = 1});
        VERIFY_STATUS(endless.report, Ok);
        QCOMPARE(endless.gaps.at(0).reason, Gap::Reason::TimedOut);

        const CheckResult starved =
            checked("kernel void k(global volatile int* b) { int own[30000000]; while (!b[0]) {} }", project,
                    {.buildMemory = {64 << 20}});
        VERIFY_STATUS(starved.report, Ok);
        VERIFY_HAS(summaryOf(starved), "Not checked in the simulator, because Oclgrind ran out of memory");

        const CheckResult unsized =
            checked("kernel void k(global int* b) { local int t[64]; t[get_local_id(0)] = 1; }", project);
        QCOMPARE(unsized.gaps.at(0).reason, Gap::Reason::LocalSize);
    }

    void theChosenDeviceDecidesWhatBuilds()
    {
        const auto onPocl = [&](const std::string& program, const std::string& body = "b[get_global_id(0) + 1] = 1;") {
            return m_bench.perform(CheckRequest{
                m_bench.project("kernel void k(global int* b) {\n" + body + "\n}",
                                program + "\n[data.b]\ncount = 4\n[[step]]\nkernel = 'k'\nglobal = 4\nargs.b = 'b'"),
                m_bench.device()});
        };
        VERIFY_STATUS(onPocl("options = '-cl-nv-verbose'").report, BuildFailed);
        VERIFY_STATUS(onPocl("standard = 'CL3.0'\noptions = '-cl-strict-aliasing'").report, Mismatch);
        // PoCL 3.1 is OpenCL 3.0 for the host's processor, and Oclgrind is OpenCL 1.2 for SPIR.
        VERIFY_STATUS(onPocl("", "#if __OPENCL_VERSION__ >= 300\nb[4] = 1;\n#endif").report, Mismatch);
        QVERIFY(says(onPocl("", "#ifdef __SPIR__\nb[4] = 1;\n#endif"), ""));
        QCOMPARE(onPocl("", "#define HAS(x) __has_builtin(x)\n#if HAS(__builtin_ia32_pause)\nb[4] = 1;\n#endif")
                     .gaps.at(0)
                     .reason,
                 Gap::Reason::Macros);
    }

    void theUsersSettingsDoNotSilenceIt()
    {
        const Folder folder;
        folder.write("k.cl", "kernel void k(global int* b) { b[get_global_id(0) + 1] = 1; }");
        folder.write("log", "mine");
        const auto with = [&](const QStringList& environment) {
            return finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli",
                                        {"check", "k.cl", "--global", "5", "--json"}, folder, environment));
        };
        const QString pocl = QString::fromStdString(m_bench.device().library);
        const Finished loud =
            with({"OCL_ICD_VENDORS=" + pocl, "OCLGRIND_LOG=log", "OCLGRIND_MAX_ERRORS=0",
                  "OCLGRIND_BUILD_OPTIONS=-Dget_global_id=", "OCLGRIND_NUM_THREADS=none", "OCLGRIND_INTERACTIVE=1"});
        QVERIFY2(loud.code == 1, loud.out.c_str());
        QCOMPARE(folder.read("log"), "mine");

        // A driver that is no simulator reports nothing.
        const Finished deaf = with({"KERNLATHE_OCLGRIND=" + pocl});
        const QJsonObject json = QJsonDocument::fromJson(QByteArray::fromStdString(deaf.out)).object();
        QCOMPARE(json["faults"][0]["found_by"], "device");
        QCOMPARE(json["complete"], false);
        QCOMPARE(json["not_checked"][0]["reason"], "simulator-failed");
    }
};

static const Suite checkVerdictsSuite = Suite::of<CheckVerdictsTest>();
#include "CheckVerdictsTest.moc"
