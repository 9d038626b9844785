#include "tests/support/Simulation.h"

#include <kernlathe/IsolatedOffload.h>
#include <kernlathe/Offload.h>

#include <filesystem>
#include <numeric>

using namespace kernlathe;
using namespace kernlathe::test;

namespace {

struct Line {
    float slope;
    int offset;
};

const char* const librarySource =
    "typedef struct { float slope; int offset; } Line; struct Wide { char tag; float3 at; };\n"
    "kernel void apply(global int* x, Line line) { x[get_global_id(0)] = x[get_global_id(0)] * line.slope + "
    "line.offset; }\n"
    "kernel void byPointer(global int* x, constant Line* line) { x[get_global_id(0)] += line->offset; }\n"
    "kernel void add(global const int* a, global int* b, short n) { b[get_global_id(0)] = a[get_global_id(0)] + n; }\n"
    "kernel void wide(global struct Wide* all, struct Wide one) { *all = one; }\n"
    "kernel void scale(global float4* v, float4 by, global int* none) { *v *= none ? 0 : by; }\n"
    "kernel void ids(global int* x, local int* shared) { shared[get_local_id(0)] = get_global_id(0) + 100 * "
    "get_global_id(1);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE); x[get_global_id(1) * 4 + get_global_id(0) - 1] = shared[1 - get_local_id(0)]; "
    "}\n";

} // namespace

/// The two shared libraries, through their public headers, on PoCL and rusticl.
class LibraryTest : public QObject {
    Q_OBJECT

    std::map<bool, std::unique_ptr<Offloader>> m_offloaders;

    static void bothLibraries()
    {
        QTest::addColumn<bool>("isIsolated");
        QTest::newRow("offload") << false;
        QTest::newRow("core") << true;
    }

    Offloader& offloader()
    {
        QFETCH(const bool, isIsolated);
        std::unique_ptr<Offloader>& one = m_offloaders[isIsolated];
        const QByteArray device = qgetenv("KERNLATHE_TEST_DEVICE");
        const std::string name = device.isEmpty() ? "pocl" : device.toStdString();
        if (!one && isIsolated)
            one = std::make_unique<IsolatedOffload>(name);
        else if (!one)
            one = std::make_unique<Offload>(name);
        return *one;
    }

    static Status statusOf(const std::function<void()>& work)
    {
        try {
            work();
        } catch (const Error& error) {
            return error.status();
        }
        return Status::Ok;
    }

private Q_SLOTS:
    void argumentsOfEachKindArrive_data() { bothLibraries(); }
    void argumentsOfEachKindArrive()
    {
        Offloader& device = offloader();
        std::vector x{1, 2, 3};
        device.run(librarySource, "apply", 3, x, Line{10, 5});
        QCOMPARE(x, (std::vector{15, 25, 35}));
        QCOMPARE(device.run(librarySource, "byPointer", 2, std::span(x).subspan(1), Line{0, 1}).timings.buildMs, 0);
        QCOMPARE(x, (std::vector{15, 26, 36}));
        device.run(librarySource, "add", 3, x, x, -x[0]);
        QCOMPARE(x, (std::vector{0, 11, 21}));

        std::array v{1.F, 2.F, 3.F, 4.F};
        device.run(librarySource, "scale", 1, v, std::array{2.F, 3.F, 4.F, 5.F}, nullptr);
        QCOMPARE(v, (std::array{2.F, 6.F, 12.F, 20.F}));

        std::vector<int> ids(8);
        Grid grid = Grid(4, 2).inGroupsOf({2, 1});
        grid.offset = {1, 0};
        device.run(librarySource, "ids", grid, ids, local(2));
        QCOMPARE(ids, (std::vector{2, 1, 4, 3, 102, 101, 104, 103}));
    }

    void aConstArrayIsNeverWritten_data() { bothLibraries(); }
    void aConstArrayIsNeverWritten()
    {
        auto x = offloader().allocate<int>(2);
        offloader().run(librarySource, "apply", 2, std::span<const int>(x), Line{1, 5});
        QCOMPARE(x[1], 0);
    }

    void aWriteThroughAPointerToConstArrives_data() { bothLibraries(); }
    void aWriteThroughAPointerToConstArrives()
    {
        for (const std::string way :
             {"global int* p = (global int*)x;", "global int* p = x;", "typedef global int* P; P p = (P)x;",
              "\n#define P global int*\n P p = (P)(ulong)x;",
              "union { global const int* seen; global int* hidden; } u = { x }; global int* p = u.hidden;"}) {
            // At an odd address, no CPU device works on the array in place.
            std::vector<int> numbers{1, 2, 3};
            offloader().run("kernel void k(global const int* x) {" + way + "p[get_global_id(0)] += 10; }", "k", 2,
                            std::span(numbers).subspan(1));
            QVERIFY2(numbers == (std::vector{1, 12, 13}), way.c_str());
        }
        std::vector<int> in{1, 2, 3};
        std::vector<int> out(3);
        const Completed plain = offloader().run(
            "/* Not (int*) */ kernel void k(global const int* x, global int* y) { *y = 2 * *(global const int*)x; }",
            "k", 1, std::span(in).subspan(1), std::span(out).subspan(1));
        QCOMPARE(out[1], 4);
        QVERIFY(plain.bytesDownloaded <= 2 * sizeof(int));
    }

    void lineAndFileAreTheCallersOwn_data() { bothLibraries(); }
    void lineAndFileAreTheCallersOwn()
    {
        Source source("\nkernel void k(global int* x) { x[0] = __LINE__; x[1] = sizeof __FILE__; }", "-D A=1 -D B=2");
        source.name = "mine.cl";
        std::vector<int> numbers(2);
        offloader().run(source, "k", 1, numbers);
        QCOMPARE(numbers, (std::vector{2, 8}));
    }

    void pinnedArraysMayChangeRolesAndContents_data() { bothLibraries(); }
    void pinnedArraysMayChangeRolesAndContents()
    {
        Offloader& device = offloader();
        auto one = device.allocate<int>(1000);
        auto other = device.allocate<int>(1000);
        const Source backwards("kernel void k(global int* to, global const int* from) { to[get_global_id(0)] = "
                               "from[get_global_id(0)] + N; }",
                               "-D N=2");
        for (int round = 0; round < 4; ++round) {
            one[7] += 100;
            device.run(backwards, "k", 1000, output(other), one);
            std::swap(one, other);
        }
        for (int round = 0; round < 2; ++round)
            device.run(librarySource, "apply", 1000, one, Line{2, 1});
        QCOMPARE(one[7], 408 * 4 + 3);
        QCOMPARE(one[999], 8 * 4 + 3);
        VERIFY_HAS(refusalOf([&] { device.allocate<int>(SIZE_MAX / 2); }), "an array has from one element to");
    }

    void streamedArraysGoInPieces_data() { bothLibraries(); }
    void streamedArraysGoInPieces()
    {
        constexpr int count = 3'000'001;
        std::vector<int> a(count + 1);
        std::iota(a.begin(), a.end(), -1);
        const std::span<int> unaligned = std::span(a).subspan(1);
        std::vector<int> b(count, -1);
        const Completed run = offloader().run(librarySource, "add", count, streamed(unaligned), streamed(output(b)), 7);
        QVERIFY(run.bytesUploaded <= count * sizeof(int));
        offloader().run(librarySource, "apply", count, streamed(unaligned), Line{1, 7});
        QCOMPARE(a[0], -1);
        for (int i = 0; i < count; ++i) {
            if (b[i] != i + 7 || unaligned[i] != i + 7)
                QFAIL(qPrintable(QString::number(i)));
        }
    }

    void anOperandThatDoesNotSuitIsRefused_data() { bothLibraries(); }
    void anOperandThatDoesNotSuitIsRefused()
    {
        std::vector x{1, 2, 3};
        const std::vector constant{1, 2, 3};
        std::vector<double> reals(4);
        struct Packed3 {
            char tag;
            std::array<float, 3> at;
        };
        std::vector<Packed3> narrow(2);
        std::vector<std::byte> bytes(32);
        const auto refusal = [&](const char* kernel, const std::vector<Operand>& operands) {
            return refusalOf([&] { offloader().runWith(librarySource, kernel, 1, operands); });
        };
        VERIFY_HAS(refusal("aply", {}), "Did you mean 'apply'");
        VERIFY_HAS(refusal("add", {x}), "has 3 parameters (a, b, n), and was given 1 argument.");
        VERIFY_HAS(refusal("add", {constant, x, 70'000}), "'n': 70000 does not fit a short");
        VERIFY_HAS(refusal("add", {constant, x, 0.5}), "'n': 0.5");
        VERIFY_HAS(refusal("add", {constant, 3, 1}), "'b' is a int*. Give it an array");
        VERIFY_HAS(refusal("add", {reals, x, 1}), "'a' holds int, and was given double.");
        VERIFY_HAS(refusal("add", {std::span<int>(), x, 1}), "the array for 'a' is empty");
        VERIFY_HAS(refusal("add", {x, output(constant), 1}), "the kernel writes 'b', and its array is const");
        VERIFY_HAS(refusal("add", {output(x), x, 1}), "the kernel does not write it");
        VERIFY_HAS(refusal("add", {x, std::span(x).subspan(1), 1}), "'a' and 'b' overlap");
        VERIFY_HAS(refusal("add", {streamed(constant), x, 1}), "the grid must be its 3 elements");
        VERIFY_HAS(refusal("wide", {bytes, narrow[0]}), "takes 32 bytes on the device, and was given 16");
        VERIFY_HAS(refusal("wide", {narrow, bytes}), "takes 32 bytes on the device, and an element of its array 16");
        VERIFY_HAS(refusal("scale", {std::span(bytes).first(20), 1, nullptr}), "not a whole number of float4");
        VERIFY_HAS(refusal("scale", {bytes, 1, nullptr}), "is a float4, and was given one number");
        VERIFY_HAS(refusal("ids", {x, x}), "points to local memory");
        VERIFY_HAS(refusalOf([&] { offloader().run({librarySource, "fast"}, "add", 1); }),
                   "'fast' is not a build option");
        VERIFY_HAS(refusalOf([&] { offloader().run(librarySource, "add", Grid(3).inGroupsOf(2), x, x, 1); }),
                   "does not divide");
        QCOMPARE(x, constant);
    }

    void aMistakeInTheSourceHasItsPlace_data() { bothLibraries(); }
    void aMistakeInTheSourceHasItsPlace()
    {
        const Folder folder;
        const std::string path = folder.write("k.cl", "\xEF\xBB\xBFkernel void k()\r\n{\r\n  nothing = N;\r\n}");
        try {
            offloader().run(Source::fromFile(path, "-DN=1 -D M"), "k", 1);
            QFAIL("it was built");
        } catch (const Error& error) {
            QCOMPARE(error.status(), Status::BuildFailed);
            QCOMPARE(error.place(), (Place{path, 3, 3}));
            VERIFY_HAS(error.what(), "'nothing'");
        }
    }

    void onlyTheIsolatedOnePassesStructsByValueOnRusticl()
    {
        std::vector x{1, 2};
        Offload inProcess("rusticl");
        VERIFY_HAS(refusalOf([&] { inProcess.run(librarySource, "apply", 2, x, Line{2, 1}); }),
                   "or use IsolatedOffload");
        QCOMPARE(inProcess.run(librarySource, "byPointer", 2, x, Line{0, 1}).workarounds,
                 std::vector<std::string>{"host-clock"});
        const Completed run = IsolatedOffload("rusticl").run(librarySource, "apply", 2, x, Line{2, 1});
        QCOMPARE(std::ranges::count(run.workarounds, "struct-by-buffer"), 1);
        QCOMPARE(x, (std::vector{5, 7}));
    }

    void theExampleRunsOnASimulatedOpenCl11Driver()
    {
        const Simulation simulation{"old=1"};
        const Finished example = finish(*startProgram(QCoreApplication::applicationDirPath() + "/library-example", {},
                                                      simulation.folder, simulation.environment()));
        QCOMPARE(example.out + example.errors, "10.5\n20.5\n30.5\n40.5\n");
    }

    void aCrashOrAHangLeavesTheCallerAndItsArraysAlone()
    {
        IsolatedOffload device("pocl");
        std::vector x{1, 2};
        const char* source = "kernel void k(volatile global int* x, int at) { x[0] = 9; printf(\"at %d\", at); while "
                             "(at < 0) x[1]++; x[at] = 8; }";
        QCOMPARE(statusOf([&] { device.run(source, "k", 1, x, 1'000'000); }), Status::Crashed);
        device.setTimeoutSeconds(1);
        QCOMPARE(statusOf([&] { device.run(source, "k", 1, x, -1); }), Status::TimedOut);
        QCOMPARE(x, (std::vector{1, 2}));
        device.setTimeoutSeconds(60);
        QCOMPARE(device.run(source, "k", 1, x, 1).printed, "at 1");
        QCOMPARE(x, (std::vector{9, 8}));

        const std::stop_source stop;
        device.setStopToken(stop.get_token());
        stop.request_stop();
        VERIFY_HAS(refusalOf([&] { device.run(source, "k", 1, x, 1); }), "note: stopped before it finished");
    }

    void aProjectRunsOnTheCallersPackedRows()
    {
        const std::string project = KERNLATHE_SOURCE_DIR "/kernels/grey/grey.klathe";
        const std::vector<uint8_t> rgb{255, 0, 0, 0, 255, 0, 0, 0, 255, 9, 9, 9, 0, 0, 0, 255, 255, 255};
        std::vector<uint8_t> grey(6);
        IsolatedOffload device("pocl");
        for (const char* words : {"0", "2"}) {
            std::ranges::fill(grey, 1);
            device.runProject(project, {{"src", rgb, {3, 2}}, {"dst", grey}}, {{"words", words}});
            QCOMPARE(grey, (std::vector<uint8_t>{76, 150, 29, 9, 0, 255}));
        }
        VERIFY_HAS(refusalOf([&] { device.runProject(project, {{"src", rgb}}); }), "give a size with its array");
        VERIFY_HAS(refusalOf([&] { device.runProject(project, {{"src", rgb, {4, 2}}}); }),
                   "is 4x2 rgb8, which takes 24 bytes, and its array has 18");
        VERIFY_HAS(refusalOf([&] { device.runProject(project, {{"scr", rgb}}); }), "no data 'scr'");
    }

    void theTasksWorkOnTheCallersArrays()
    {
        const Folder folder;
        folder.write("k.cl", "kernel void k(global int* x, global int* y) {\n"
                             "    int from = x[get_global_id(0)];\n"
                             "    y[get_global_id(0)] = x[from];\n}");
        folder.write("k.klathe", "format = 1\nprogram.sources = ['k.cl']\ndata.x = { count = 2 }\ndata.y.like = 'x'\n"
                                 "step = [{ kernel = 'k', global = 'x.count', local = 1, rest = 'by-name' }]");
        std::vector x{2, 0, 1};
        const ProjectCall call{folder.path("k.klathe"), {{"x", x, {3}}}};
        IsolatedOffload device("pocl", {"local"});
        VERIFY_HAS(device.trace(call, {0}).json, R"("values":{"from":2})");
        VERIFY_HAS(device.profile(call).json, R"("executions":3)");
        VERIFY_HAS(device.bench(call).json, R"("bytes_uploaded")");
        VERIFY_HAS(device.tune(call, 1).json, R"("winner":{)");
        QCOMPARE(device.compare(call, {"pocl", "oclgrind"}).status, Status::Ok);
        QCOMPARE(device.check(call).status, Status::Ok);
        x[1] = 3;
        const TaskResult faulty = device.check(call);
        QCOMPARE(faulty.status, Status::Mismatch);
        VERIFY_HAS(faulty.json, "x[3]");
        VERIFY_HAS(refusalOf([&] { device.check({call.path, {{"x", x, {4}}}}); }), "its array has 12");
    }

    void relativePathsFollowTheCurrentFolder()
    {
        IsolatedOffload device("pocl");
        const std::filesystem::path before = std::filesystem::current_path();
        for (const int value : {1, 2}) {
            const Folder folder;
            folder.write("value.h", "#define VALUE " + std::to_string(value));
            std::filesystem::current_path(folder.path(""));
            std::vector x{0};
            const Status status = statusOf(
                [&] { device.run("#include \"value.h\"\nkernel void k(global int* x) { *x = VALUE; }", "k", 1, x); });
            std::filesystem::current_path(before);
            QCOMPARE(status, Status::Ok);
            QCOMPARE(x[0], value);
        }
    }

    void bothListTheSameDevices()
    {
        const auto names = [](const std::vector<Device>& devices) {
            std::string all;
            for (const Device& device : devices)
                all += device.platform + ";";
            return all;
        };
        QCOMPARE(names(Offload::devices()), "Portable Computing Language;rusticl;Oclgrind;");
        QCOMPARE(names(IsolatedOffload::devices()), names(Offload::devices()));
        VERIFY_HAS(refusalOf([] { Offload("anvil").device(); }), "no device matches 'anvil'");
    }
};

static const Suite librarySuite = Suite::of<LibraryTest>();
#include "LibraryTest.moc"
