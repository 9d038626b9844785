#include "core/base/Files.h"
#include "tests/support/Simulation.h"

#include <QDirIterator>

#include <fmt/core.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// Valid work must run, whatever a driver understates and whatever Kernlathe adds. Faults that are set in a Simulation
/// are simulated.
class RefusedWorkTest : public QObject {
    Q_OBJECT

    static void write(const Simulation& simulation, const std::string& source, const std::string& project)
    {
        simulation.folder.write("k.cl", source);
        simulation.folder.write("p.klathe", "format = 1\n[program]\nsources = ['k.cl']\n" + project);
    }

    static void writeGroupSums(const Simulation& simulation, int local)
    {
        write(
            simulation,
            "kernel void k(global int* a, local int* all) { int i = get_local_id(0), n = get_local_size(0); all[i] = i;"
            "barrier(CLK_LOCAL_MEM_FENCE); a[get_global_id(0)] = all[n - 1 - i] + 10000 * get_group_id(0); }",
            fmt::format("[data.a]\ncount = {0}\n[[step]]\nkernel = 'k'\nglobal = {0}\nlocal = {1}\nargs = {{ a = 'a', "
                        "all.local = {1} }}\n"
                        "[expect.a]\nformula = '{1} - 1 - i % {1} + i / {1} * 10000'",
                        2 * local, local));
    }

    static void writeIncrement(const Simulation& simulation, const std::string& data = "count = 4")
    {
        write(simulation, "kernel void k(global int* a) { a[get_global_id(0)] += 1; }",
              "[data.a]\nfill = 1\n" + data +
                  "\n[[step]]\nkernel = 'k'\nglobal = 'a.count'\nargs.a = 'a'\n[expect.a]\nfill = 2");
    }

    static Finished runWithCache(const Simulation& simulation, const std::string& cache)
    {
        return finish(*startProgram(QCoreApplication::applicationDirPath() + "/kernlathe-cli", {"run", "p.klathe"},
                                    simulation.folder,
                                    simulation.environment() << QString::fromStdString("POCL_CACHE_DIR=" + cache)));
    }

private Q_SLOTS:
    void rusticlRunsGroupsAboveWhatItSaysOfAKernel()
    {
        const Simulation simulation{"", "rusticl"};
        for (const int local : {256, 1024}) {
            writeGroupSums(simulation, local);
            VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "host-clock kernel-group-limit");
        }
        VERIFY_HAS(simulation.cli("run p.klathe --workaround kernel-group-limit=off").text,
                   "this kernel's limit of 32");
        writeGroupSums(simulation, 32);
        VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "host-clock");
        writeGroupSums(simulation, 2048);
        VERIFY_HAS(simulation.cli("run p.klathe").text, "the device's limit of 1024");
    }

    void rocmRunsGroupsAboveWhatItSaysOfTheDevice()
    {
        const Simulation simulation{"platform=AMD Accelerated Parallel Processing;gpu=1;group=256"};
        writeGroupSums(simulation, 1024);
        VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "device-group-limit");
        VERIFY_HAS(simulation.cli("run p.klathe --workaround all=off").text, "the device's limit of 256");
    }

    void guardBytesLeaveRoomForTheLargestConstantTable()
    {
        const Simulation simulation{"", "oclgrind"};
        for (const std::string memory : {"auto", "pinned"}) {
            for (const int count : {16384, 16380}) {
                write(simulation,
                      "kernel void make(global float* t) { t[get_global_id(0)] = get_global_id(0); }\n"
                      "kernel void use(constant float* t, global float* o) { o[0] += t[77]; }",
                      fmt::format("[data]\nt = {{ count = {0}, memory = '{1}' }}\ngiven = {{ like = 't', fill = 1, "
                                  "memory = '{1}' }}\no.count = 1\n"
                                  "[[step]]\nkernel = 'make'\nglobal = 100\nargs.t = 't'\n"
                                  "[[step]]\nkernel = 'use'\nglobal = 1\nargs = {{ t = 't', o = 'o' }}\n"
                                  "[[step]]\nkernel = 'use'\nglobal = 1\nargs = {{ t = 'given', o = 'o' "
                                  "}}\n[expect.o]\nfill = 78",
                                  count, memory));
                VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "");
            }
        }
    }

    void aVolumeIsReadWhereNoneCanBeWritten()
    {
        const Simulation simulation{"images=read-3d"};
        const std::string project =
            "[data]\nv = { type = 'uchar4', size = [2, 2, 2], formula = 'i' }\na.count = 1\n"
            "[[step]]\nkernel = 'k'\nglobal = 1\nargs = { a = 'a', v = 'v' }\n[expect.a]\nfill = 7";
        write(simulation,
              "kernel void k(global int* a, read_only image3d_t v) { *a = read_imageui(v, (int4)(1, 1, 1, 0)).x; }",
              project);
        VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "");
        write(simulation, "kernel void k(global int* a, write_only image3d_t v) { write_imageui(v, (int4)(0), 1); }",
              project);
        VERIFY_HAS(simulation.cli("run p.klathe").text, "has no writable image3d_t format");
    }

    void arraysOfRowsGoThroughTheHostWhereCopiesAreRefused()
    {
        for (const QString name : {"", "platform=NVIDIA CUDA;"}) {
            const Simulation simulation{name + "images=no-array-copies"};
            write(simulation,
                  "kernel void k(read_only image1d_array_t a, write_only image1d_array_t b) {"
                  "int2 at = (int2)(get_global_id(0), get_global_id(1)); write_imageui(b, at, read_imageui(a, at) + "
                  "1); }",
                  "[data]\na = { type = 'uint4', size = [5, 3], formula = 'i' }\nb.like = 'a'\n[[step]]\nkernel = 'k'\n"
                  "global = [5, 3]\nargs = { a = 'a', b = 'b' }\n[expect.b]\nformula = 'i + 1'");
            QCOMPARE(simulation.cli("run p.klathe --workaround all=off").status, "device-error");
            VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "image-by-host");
        }
    }

    void variadicMacrosAreWrittenOut()
    {
        const Simulation simulation{"rejects=variadic"};
        const std::string project =
            "defines.'FIRST(x,...)' = 'x'\n[data.a]\ncount = 6\n[[step]]\nkernel = 'k'\nglobal = 1\nargs.a = 'a'\n"
            "[expect.a]\nvalues = [2, 7, 5, 12, 4, 1]";
        write(simulation, R"(#define CALL(f, ...) \
                                 f(__VA_ARGS__)
                             #define LOG(...)
                             #define QUIET LOG(LOG(1), 2)
                             #define TWICE(x) (2 * (x))
                             #define TEXT(rest...) #rest
                             kernel void k(global int* a)
                             {
                                 a[0] = CALL(max, 1, 2); LOG("no", a) QUIET
                                 a[1] = CALL(clamp,
                                             9, 0, 7);
                                 a[2] = FIRST(5, 6, 7);
                                 a[3] = TWICE(CALL(min, 6, FIRST(8, 0)));
                                 a[4] = sizeof TEXT(a,b);
                             #ifdef CALL
                                 a[5] = 1;
                             #endif
                             })",
              project);
        QCOMPARE(simulation.cli("run p.klathe --workaround all=off").status, "build-failed");
        // A trace must find the remedy too, although only plain programs teach anything about a driver.
        VERIFY_ANSWER(simulation.cli("trace p.klathe --item 0"), "ok", "variadic-macros");
        VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "variadic-macros");

        write(simulation, "#if FIRST(1, 0) + 0\n#endif\nkernel void k(global int* a) {}", project);
        const auto inCondition = simulation.cli("run p.klathe");
        QCOMPARE(inCondition.status, "build-failed");
        VERIFY_HAS(inCondition.text, "cannot be written out");
    }

    void aGpuIsGivenHostMemoryInWholeCacheLines()
    {
        const Simulation simulation{"gpu=1"};
        for (const std::string memory : {"pinned", "zero-copy"}) {
            writeIncrement(simulation, "count = 1001\nmemory = '" + memory + "'");
            const auto answer = simulation.cli("run p.klathe");
            VERIFY_ANSWER(answer, "ok", "");
            QVERIFY(!answer.trace.contains("pin-of-odd-size"));
        }
    }

    void aWorkerThatIsKilledInAProbeLeavesNoFinding()
    {
        for (const int kills : {1, 2}) {
            Simulation simulation{QString("gpu=1;kill=%1").arg(kills)};
            writeIncrement(simulation, "count = 100000");
            const auto first = simulation.cli("run p.klathe");
            QCOMPARE(first.trace.count("killed"), kills);
            VERIFY_ANSWER(first, kills == 1 ? "ok" : "crashed", "");
            simulation.faults = "gpu=1";
            VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "");
        }
    }

    void variablesStartAfreshOnPoclWhichDoesNotClaimThem()
    {
        const Simulation simulation{};
        const std::string step = "[[step]]\nkernel = 'k'\nglobal = 1\nargs.a = 'a'\n";
        const std::string project = "standard = 'CL2.0'\n[data.a]\ncount = 1\n[expect.a]\nvalues = [3]\n" + step;
        // With the condition, Clang cannot tell whether there is a variable.
        for (const std::string start : {"#define HAS(x) __has_builtin(x)\n#if HAS(anything)\n#endif\n", ""}) {
            write(simulation, start + "global int calls; kernel void k(global int* a) { *a = ++calls; }",
                  project + "repeat = 3");
            VERIFY_ANSWER(simulation.cli("soak p.klathe --runs 2"), "ok", "");
        }
        write(simulation, simulation.folder.read("k.cl"), project + step + step);
        VERIFY_HAS(simulation.cli("run p.klathe").text, "does not support program-scope variables");

        const std::string twoKernels = project + "[[step]]\nkernel = 'get'\nglobal = 1\nargs.a = 'a'\n";
        const std::string get = "global int v[2] = {1, 3}; kernel void get(global int* a) { *a = v[1]; }\n";
        write(simulation, get + "kernel void k(global int* a) { *a = v[0]; }", twoKernels);
        VERIFY_ANSWER(simulation.cli("run p.klathe"), "ok", "");
        write(simulation, get + "kernel void k(global int* a) { v[1] = 4; }", twoKernels);
        const auto refused = simulation.cli("run p.klathe");
        QCOMPARE(refused.status, "bad-input");
        VERIFY_HAS(refused.text, "Each kernel would get a copy of its own");
    }

    void poclRunsWhereItsCacheCannotBeWritten()
    {
        const Simulation simulation{};
        writeIncrement(simulation);
        const Finished finished = runWithCache(simulation, simulation.folder.write("a file", "") + "/cache");
        QVERIFY2(finished.code == 0, finished.errors.c_str());
        VERIFY_HAS(finished.errors, "PoCL's cache");
    }

    void poclRunsWhereItsCacheIsDamaged_data()
    {
        QTest::addColumn<QString>("files");
        QTest::addColumn<int>("size");
        for (const char* files : {"*.so", "program.bc"}) {
            for (const int size : {0, 700})
                QTest::addRow("%s cut to %d", files, size) << files << size;
        }
    }

    void poclRunsWhereItsCacheIsDamaged()
    {
        QFETCH(QString, files);
        QFETCH(int, size);
        const Simulation simulation{};
        writeIncrement(simulation);
        const std::string cache = simulation.folder.path("pocl");
        QCOMPARE(runWithCache(simulation, cache).errors, "");
        for (QDirIterator each(QString::fromStdString(cache), {files}, QDir::Files, QDirIterator::Subdirectories);
             each.hasNext();)
            QVERIFY(QFile::resize(each.next(), size));
        const Finished finished = runWithCache(simulation, cache);
        QVERIFY2(finished.code == 0, finished.errors.c_str());
        VERIFY_HAS(finished.errors, "full or damaged");
        VERIFY_HAS(finished.errors, cache);
    }
};

static const Suite refusedWorkSuite = Suite::of<RefusedWorkTest>();
#include "RefusedWorkTest.moc"
