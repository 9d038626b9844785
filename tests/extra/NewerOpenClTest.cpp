#include "tests/support/Simulation.h"

#include <fmt/core.h>
#include <kernlathe/Offload.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// OpenCL C 2.0 and 3.x, on Intel's CPU runtime.
class NewerOpenClTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    static std::string projectOf(const std::string& standard, const std::string& expected,
                                 const std::string& step = "local = 4")
    {
        return fmt::format("{}\n[data.a]\nvalues = [1, 2, 3, 4]\nmemory = 'pinned'\n[[step]]\nkernel = 'k'\nglobal = "
                           "4\nargs.a = 'a'\n{}\n"
                           "[expect.a]\nvalues = {}\n",
                           standard.empty() ? "" : "standard = '" + standard + "'", step, expected);
    }

    Report run(const std::string& source, const std::string& toml) { return m_bench.run(source, toml, "intel"); }

    const std::string m_enqueues =
        "kernel void k(global int* a) { if (get_global_id(0) == 0) enqueue_kernel(get_default_queue(),"
        "CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4), ^{ a[get_global_id(0)] *= 10; }); }";

private Q_SLOTS:
    void featuresGiveTheirValuesWithNoRemarkInEveryRun_data()
    {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QString& start, const QString& body, const char* expected,
                            const QString& element = "int") {
            QTest::newRow(name) << start + "\nkernel void k(global " + element + "* a) { int i = get_global_id(0);\n" +
                                       body + "\n}"
                                << expected;
        };
        row("work-group functions", "",
            "#if defined __opencl_c_work_group_collective_functions || __OPENCL_C_VERSION__ == 200\n"
            "a[i] = work_group_scan_inclusive_add(a[i]);\n#endif",
            "[1, 3, 6, 10]");
        row("sub-groups", "", "a[i] = sub_group_reduce_add(a[i]) + sub_group_shuffle_xor(a[i], 1);",
            "[12, 11, 14, 13]");
        row("atomics", "",
            "atomic_fetch_add(a, 5); atomic_fetch_max_explicit(a + 1, i + 4, memory_order_relaxed, "
            "memory_scope_device);",
            "[21, 7, 3, 4]", "atomic_uint");
        row("atomics in a struct", "typedef struct { atomic_long n; } Counter;",
            "atomic_fetch_add(&((global Counter*)a)[i].n, 1);", "[2, 3, 4, 5]", "atomic_long");
        row("atomic floats", "", "atomic_store(a + i, atomic_load(a + i) / 2);", "[0.5, 1, 1.5, 2]", "atomic_float");
        row("halves", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable", "a[i] = a[i] * a[i] / 2.0h;", "[0.5, 2, 4.5, 8]",
            "half");
        row("generic pointers", "void bump(int* p) { ++*p; }", "int own = a[i]; bump(&own); a[i] = own; bump(a + i);",
            "[3, 4, 5, 6]");
        row("a variable of the program", "global int calls[4] = {10, 20, 30, 40};", "a[i] += ++calls[i];",
            "[12, 23, 34, 45]");
        row("a variable of a function", "int next(int i) { static int calls[4]; return ++calls[i]; }",
            "a[i] += next(i);", "[2, 3, 4, 5]");
        row("a pointer kept in a variable", "global const int* global kept[4];",
            "kept[i] = a + i; *(global int*)kept[i] += 1;", "[2, 3, 4, 5]", "const int");
        QTest::newRow("kernels that enqueue kernels") << m_enqueues.c_str() << "[10, 20, 30, 40]";
    }

    void featuresGiveTheirValuesWithNoRemarkInEveryRun()
    {
        QFETCH(QString, source);
        QFETCH(QString, expected);
        for (const char* standard : {"CL2.0", "CL3.0", "CL3.0", "CL3.1"}) {
            const Report report = run(source.toStdString(), projectOf(standard, expected.toStdString()));
            VERIFY_STATUS(report, Ok);
            QCOMPARE(describe(report.diagnostics), "");
        }
    }

    void theExamplesAndCasesPass()
    {
        const auto answer = Simulation{}.cli("test \"" KERNLATHE_SOURCE_DIR "/kernels\" " + caseFile("structs.klathe") +
                                             " " + caseFile("pipeline.klathe"));
        QVERIFY2(answer.status == "ok" && answer.json["passed"].toInt() == 19, answer.text.c_str());
    }

    void theVersionIsTheOneAskedFor()
    {
        const std::string source = "kernel void k(global int* a) {\n#if __OPENCL_C_VERSION__ > "
                                   "300\na[get_global_id(0)] += __OPENCL_C_VERSION__;\n#endif\n}";
        VERIFY_STATUS(run(source, projectOf("CL3.1", "[311, 312, 313, 314]")), Ok);
        VERIFY_STATUS(run(source, "options = '-cl-std=CL3.1'" + projectOf("", "[311, 312, 313, 314]")), Ok);
        VERIFY_STATUS(run(source, projectOf("CL3.0", "[1, 2, 3, 4]")), Ok);
    }

    void aTypeThatDependsOnSpirIsPassedRight()
    {
        VERIFY_STATUS(run("#ifdef __SPIR__\ntypedef float real;\n#else\ntypedef int real;\n#endif\n"
                          "kernel void k(global float* a, real s) { a[get_global_id(0)] *= s; }",
                          projectOf("", "[2, 4, 6, 8]", "args.s = 2")),
                      Ok);
    }

    void variablesLastThroughOneRunAndNoLonger()
    {
        const std::string counts =
            "global int calls; kernel void k(global int* a) { if (get_global_id(0) == 0) a[0] = ++calls; }";
        // With the condition, only the driver can tell that there is a variable.
        for (const std::string start : {"", "#define HAS(x) __has_builtin(x)\n#if HAS(anything)\n#endif\n"}) {
            for (const char* workarounds : {"", "", "[workarounds]\nrecycle-context = 'on'"})
                VERIFY_STATUS(run(start + counts, projectOf("CL2.0", "[400, 2, 3, 4]", "repeat = 400") + workarounds),
                              Ok);
        }
        Offload offload("intel");
        for (int call = 0; call < 2; ++call) {
            std::vector<int> numbers{0};
            offload.run({counts, "-cl-std=CL2.0"}, "k", 1, numbers);
            QCOMPARE(numbers[0], 1);
        }
    }

    void aProgramWithoutVariablesIsBuiltOnce()
    {
        const std::string source =
            "constant int table[] = {5}; const int more = 1; kernel void k(global int* a)"
            "{ local int own[4]; int i = get_global_id(0); own[i] = more; a[i] = table[0] + own[i]; }";
        VERIFY_STATUS(run(source, projectOf("CL2.0", "[6, 6, 6, 6]")), Ok);
        QVERIFY(!run(source, projectOf("CL2.0", "[6, 6, 6, 6]")).rebuilt);
    }

    void theLastGroupMayBeSmallerWhereTheStandardAllowsIt()
    {
        const std::string source = "kernel void k(global int* a) { a[get_global_id(0)] = get_local_size(0); }";
        for (const char* standard : {"CL2.0", "CL3.0"})
            VERIFY_STATUS(run(source, projectOf(standard, "[3, 3, 3, 1]", "local = 3")), Ok);
        VERIFY_HAS(describe(run(source, projectOf("", "[0]", "local = 3")).diagnostics),
                   "allows a smaller last group with standard");
        VERIFY_HAS(
            describe(run(source, "options = '-cl-uniform-work-group-size'\n" + projectOf("CL2.0", "[0]", "local = 3"))
                         .diagnostics),
            "does not divide");
    }

    void aBareFileTakesAStandardAndAtomicBins()
    {
        const Simulation simulation{};
        simulation.folder.write("k.cl",
                                "kernel void tally(global const uint* key, global atomic_uint* bins) {"
                                "atomic_fetch_add_explicit(&bins[key[get_global_id(0)]], 1u, memory_order_relaxed); }");
        simulation.folder.write("keys.csv", "2\n0\n2\n");
        VERIFY_HAS(simulation.cli("run k.cl --in key=keys.csv --out bins=bins.csv").text, "--standard CL3.0");
        VERIFY_ANSWER(simulation.cli("run k.cl --standard CL3.0 --in key=keys.csv --out bins=bins.csv"), "ok", "");
        QCOMPARE(simulation.folder.read("bins.csv"), "1\n0\n2\n");
    }

    void everyCommandRunsKernelsThatEnqueueAndKeepVariables()
    {
        const Simulation simulation{};
        simulation.folder.write(
            "k.cl", "global int calls;\n" +
                        QString::fromStdString(m_enqueues).replace("*= 10;", "*= 10 + calls;").toStdString() +
                        "\nkernel void count(void) { ++calls; }");
        simulation.folder.write("p.klathe", "format = 1\n[program]\nsources = ['k.cl']\n" +
                                                projectOf("CL2.0", "[10, 20, 30, 40]") +
                                                "[[step]]\nkernel = 'count'\nglobal = 1\n");
        for (const char* command : {"soak p.klathe --runs 3", "bench p.klathe --runs 3",
                                    "export p.klathe --to python -o python", "export p.klathe --to cpp -o cpp"})
            VERIFY_ANSWER(simulation.cli(command), "ok", "");
        const auto execute = [&](const QString& program, const QStringList& arguments) {
            return finish(*startProgram(program, arguments, simulation.folder, simulation.environment()));
        };
        for (const Finished& each : {execute("/usr/bin/python3", {"python/host.py"}),
                                     execute("g++", {"-std=c++17", "cpp/main.cpp", "-o", "cpp/host", "-lOpenCL"}),
                                     execute(simulation.folder.path("cpp/host").c_str(), {})})
            QVERIFY2(each.code == 0, (each.out + each.errors).c_str());
    }
};

static const Suite newerOpenClSuite = Suite::of<NewerOpenClTest>();
#include "NewerOpenClTest.moc"
