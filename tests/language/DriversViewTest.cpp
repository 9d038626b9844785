#include "tests/support/Simulation.h"

#include <fmt/core.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// Clang must read the program that the driver reads. PoCL compiles for x86-64, and Clang here for SPIR.
class DriversViewTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    static std::string oneLaunch(const std::string& expected, const std::string& arguments = "",
                                 const std::string& type = "int")
    {
        return fmt::format(
            "[data.a]\ntype = '{}'\nvalues = [1, 2, 3, 4]\nmemory = 'pinned'\n[[step]]\nkernel = 'k'\nglobal = 4\n"
            "args = {{ a = 'a'{} }}\n[expect.a]\nvalues = {}",
            type, arguments, expected);
    }

private Q_SLOTS:
    void aTypeThatADriversMacroChoosesIsPassedRight_data()
    {
        QTest::addColumn<QString>("condition");
        QTest::addColumn<bool>("isDoubted");
        QTest::newRow("defined") << "#ifdef __x86_64__" << false;
        QTest::newRow("Clang's own") << "#ifndef __SPIR64__" << false;
        QTest::newRow("value") << "#if POCL_DEVICE_ADDRESS_BITS > 32" << false;
        QTest::newRow("through a macro")
            << "#define WIDE(bits) (__SIZEOF_LONG_DOUBLE__ + __x86_64__ * bits > 30)\n#if WIDE(99)" << false;
        QTest::newRow("with a default") << "#ifndef __x86_64__\n#define __x86_64__ 0\n#endif\n#if __x86_64__" << false;
        QTest::newRow("pasted") << "#define JOIN(a, b) a##b\n#if JOIN(__x86_, 64__)" << true;
        QTest::newRow("built-in") << "#ifndef __has_builtin\n#define __has_builtin(x) 0\n#endif\n#if __has_builtin( "
                                     "__builtin_ia32_pause ) && !__has_builtin(none) && __has_attribute(aligned)"
                                  << false;
        QTest::newRow("built-in, through a macro")
            << "#define HAS(x) __has_builtin(x)\n#if HAS(__builtin_ia32_pause)" << true;
    }

    void aTypeThatADriversMacroChoosesIsPassedRight()
    {
        QFETCH(QString, condition);
        QFETCH(bool, isDoubted);
        const std::string start = condition.toStdString() + "\n#define REAL float\n#define MORE , int more\n#else\n"
                                                            "#define REAL int\n#define MORE\n#endif\n";
        const std::vector<std::pair<std::string, std::string>> kernels{
            {"kernel void k(global float* a, REAL s) { a[get_global_id(0)] *= s; }", ", s = 2"},
            {"typedef REAL real; kernel void k(global float* a, real s) { a[get_global_id(0)] *= s; }", ", s = 2"},
            {"typedef struct { char c; REAL s; } S; kernel void k(global float* a, S s) { a[get_global_id(0)] *= s.s; "
             "}",
             ", s.s = 2"},
            {"kernel void k(global float* a MORE) { a[get_global_id(0)] *= 2; }", ", more = 1"}};
        for (const auto& [kernel, arguments] : kernels) {
            const Report report = m_bench.run(start + kernel, oneLaunch("[2, 4, 6, 8]", arguments, "float"));
            VERIFY_STATUS(report, Ok);
            const std::string said = describe(report.diagnostics);
            QVERIFY2((said.find("may read a different program") != npos) == isDoubted && said.find("warning") == npos,
                     said.c_str());
        }
    }

    void aKernelThatOnlyTheDriverSeesRuns()
    {
        for (const std::string condition :
             {"#ifdef __x86_64__", "#define HAS(x) __has_builtin(x)\n#if HAS(__builtin_ia32_pause)"})
            VERIFY_STATUS(
                m_bench.run(condition + "\nkernel void k(global int* a) { a[get_global_id(0)] += 1; }\n#endif",
                            oneLaunch("[2, 3, 4, 5]")),
                Ok);
    }

    void anIncludeThatADriversMacroNamesIsFollowed()
    {
        m_bench.folder.write("x86.h", "#if __SSE2__\n#define SCALE 7\n#endif");
        VERIFY_STATUS(
            m_bench.run(
                "#ifdef __x86_64__\n#define PART \"x86.h\"\n#else\n#define PART \"none.h\"\n#endif\n#include PART\n"
                "kernel void k(global int* a) { a[get_global_id(0)] *= SCALE; }",
                oneLaunch("[7, 14, 21, 28]")),
            Ok);
    }

    void eachRuntimeAnswersForItself()
    {
        const std::string source =
            "kernel void k(global int* a) {\n#if __OPENCL_C_VERSION__ == 120 && !defined(NOBODYS) && "
            "__has_builtin(__builtin_expect) && defined(FLT_MAX) && defined(max) + 1\na[get_global_id(0)] += "
            "1;\n#endif\n}";
        for (const char* runtime : {"pocl", "rusticl", "oclgrind"}) {
            const Report report = m_bench.run(source, oneLaunch("[2, 3, 4, 5]"), runtime);
            VERIFY_STATUS(report, Ok);
            QCOMPARE(describe(report.diagnostics), "");
        }
    }

    void aDriverIsAskedOnceAndOnlyAboutMacrosThatCouldBeItsOwn()
    {
        const Simulation simulation{};
        simulation.folder.write("p.klathe", "format = 1\nprogram = { sources = ['k.cl'], defines.MINE = 1 }\n" +
                                                oneLaunch("[1, 2, 3, 4]"));
        const auto buildsOf = [&](const std::string& directives) {
            simulation.folder.write("k.cl", directives + "\nkernel void k(global int* a) {}");
            const auto answer = simulation.cli("run p.klathe");
            return answer.status == "ok" ? answer.trace.count("build") : -1;
        };
        buildsOf("");
        simulation.folder.write("own.h", "#ifndef OWN_H\n#define OWN_H\n#endif");
        QCOMPARE(buildsOf("#include \"own.h\"\n#define LOCAL 2\n#if MINE + LOCAL\n#endif"), 1);
        QCOMPARE(buildsOf("#ifdef THEIRS\n#endif"), 2);
        QCOMPARE(buildsOf("#if THEIRS\n#endif"), 1);
    }

    void hasIncludeLooksWhereIncludeDoes()
    {
        m_bench.folder.write("more/config.h", "#define SCALE 10");
        const std::string kernel = "\n#include \"config.h\"\n#else\n#define SCALE 1\n#endif\n"
                                   "kernel void k(global int* a) { a[get_global_id(0)] *= SCALE; }";
        for (const std::string condition :
             {"#if __has_include(\"config.h\")", "#if defined(__has_include) && __has_include( <config.h> )",
              "#define FOUND __has_include(\"config.h\")\n#if FOUND"}) {
            VERIFY_STATUS(m_bench.run(condition + kernel, "include = ['more']\n" + oneLaunch("[10, 20, 30, 40]")), Ok);
            VERIFY_STATUS(m_bench.run(condition + kernel, oneLaunch("[1, 2, 3, 4]")), Ok);
        }
        const Report computed =
            m_bench.run("#define NAME \"config.h\"\n#if __has_include(NAME)" + kernel, oneLaunch("[1, 2, 3, 4]"));
        VERIFY_STATUS(computed, BuildFailed);
        VERIFY_HAS(describe(computed.diagnostics), "k.cl:2");
        VERIFY_HAS(describe(computed.diagnostics), "needs_a_file_name_in_quotes");
    }

    void lineAndFileAreTheUsersOwn()
    {
        m_bench.folder.write("sub/trace.h",
                             "#define TEXT(x) #x\n#define AT(x) TEXT(x)\n#define WHERE __FILE__ \":\" AT(__LINE__)\n"
                             "#define TRACE() printf(WHERE \"\\n\")\nvoid inHeader(void) { TRACE(); }\n");
        const std::string source =
            "#include \"sub/trace.h\"\nkernel void k(global int* a)\n{\n    if (get_global_id(0) != 0) return;\n"
            "    TRACE(); inHeader();\n    a[0] = __LINE__; /* a comment\n    that ends */ a[1] = __LINE__;\n"
            "#if __LINE__ == 8\n    a[2] = sizeof \"__LINE__\";\n#endif\n    a[3] = sizeof __FILE__;\n";
        for (const char* runtime : {"pocl", "oclgrind"}) {
            const Report report =
                m_bench.run(source + "}", "defines = { A = 1, B = 2 }\n" + oneLaunch("[6, 7, 9, 5]"), runtime);
            VERIFY_STATUS(report, Ok);
            QCOMPARE(report.printed, "k.cl:5\nsub/trace.h:5\n");
            VERIFY_HAS(describe(m_bench.run(source + "__LINE__ + nothing; }", oneLaunch("[0]"), runtime).diagnostics),
                       "k.cl:12:12: error");
        }
    }

    void bracesInOptionsAreExplained()
    {
        const Report report =
            m_bench.run("kernel void k(global int* a) { a[0] = N + 1; }",
                        "options = '-DN={n} -DLIST={1,2}'\n[params]\nn = 3\n" + oneLaunch("[4, 2, 3, 4]"));
        VERIFY_STATUS(report, BuildFailed);
        VERIFY_HAS(describe(report.diagnostics), "{n} in options reaches the compiler as it is");
        QVERIFY(describe(report.diagnostics).find("{1,2} in") == npos);
    }

    void theFunctionsThatReadAnImageDecideWhetherItIsNormalized()
    {
        const std::string images = "[data.plain]\ntype = 'uchar4'\nsize = [1, 1]\nfill = 51\n"
                                   "[data.picture]\npixels = 'rgba8'\nsize = [1, 1]\nfill = 9\n";
        const Report report = m_bench.run(
            "kernel void k(global int* a, image2d_t plain, image2d_t picture, image2d_t again) { int2 at = 0;"
            "a[0] = rint(read_imagef(plain, at).x * 10); a[1] = read_imageui(picture, at).x;"
            "a[2] = rint(read_imagef(again, at).x * 510); }",
            images + "[data.other]\nlike = 'picture'\nfill = 9\n" +
                oneLaunch("[2, 9, 18, 4]", ", plain = 'plain', picture = 'picture', again = 'other'"));
        VERIFY_STATUS(report, Ok);
        QCOMPARE(describe(report.diagnostics), "");
    }

    void aSamplerOfTheProjectIsHeldAgainstItsUse()
    {
        const auto remarks = [&](const std::string& read, const std::string& sampler) {
            return describe(m_bench
                                .run("int get(image2d_t m, sampler_t s) { return " + read +
                                         ".x; }\n"
                                         "kernel void k(global int* a, image2d_t m, sampler_t s) { get(m, s); }",
                                     "[data.m]\npixels = 'rgba8'\nsize = [1, 1]\n" +
                                         oneLaunch("[1, 2, 3, 4]", ", m = 'm', s." + sampler))
                                .diagnostics);
        };
        VERIFY_HAS(remarks("read_imagef(m, s, (int2)0)", "normalized = true"),
                   "sampler 's' is normalized, and the kernel");
        VERIFY_HAS(remarks("read_imageui(m, s, (float2)0)", "filter = 'linear'"),
                   "sampler 's' is linear, which is undefined");
        QCOMPARE(remarks("read_imagef(m, s, (float2)0)", "filter = 'linear'"), "");
        QCOMPARE(remarks("read_imageui(m, s, (int2)0)", "filter = 'nearest'"), "");
    }

    void aBareKernelOfIntegerImagesKeepsItsSamples()
    {
        const Simulation simulation{};
        simulation.folder.write("k.cl", "kernel void k(read_only image2d_t src, write_only image2d_t dst) {"
                                        "int2 at = (int2)(get_global_id(0), get_global_id(1));"
                                        "write_imageui(dst, at, read_imageui(src, at) + 1); }");
        simulation.folder.write("in.pgm", "P2 2 1 255 7 200\n");
        VERIFY_ANSWER(simulation.cli("run k.cl --in src=in.pgm --out dst=out.raw"), "ok", "");
        QCOMPARE(simulation.folder.read("out.raw"), "\x08\xC9");
    }
};

static const Suite driversViewSuite = Suite::of<DriversViewTest>();
#include "DriversViewTest.moc"
