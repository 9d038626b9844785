#include "tests/support/Simulation.h"

#include <QJsonArray>

using namespace kernlathe;
using namespace kernlathe::test;

/// Exported programs are built and run, and their outputs compared with Kernlathe's.
class ExportTest : public QObject {
    Q_OBJECT

    Folder m_header; ///< host.h, precompiled: it is most of the time of each build.

    static Finished execute(const Simulation& simulation, const QString& program, const QStringList& arguments)
    {
        return finish(*startProgram(program, arguments, simulation.folder, simulation.environment()));
    }

    /// Exports to the folder of the language's name, and runs the program.
    Finished exportAndRun(const Simulation& simulation, const QString& project, const QString& language)
    {
        const auto answer = simulation.cli("export " + project + " --to " + language + " -o " + language);
        if (answer.status != "ok")
            return {-1, "", answer.text};
        if (language == "python")
            return execute(simulation, "/usr/bin/python3", {"python/host.py"});
        QFile::remove(simulation.folder.path("cpp/host.h").c_str());
        const Finished built =
            execute(simulation, "g++",
                    m_flags + QStringList{"-I", m_header.path().c_str(), "cpp/main.cpp", "-o", "cpp/host", "-lOpenCL"});
        return built.code != 0 ? built : execute(simulation, simulation.folder.path("cpp/host").c_str(), {});
    }

    void verifyExports(const Simulation& simulation, const QString& project,
                       const QStringList& languages = {"cpp", "python"})
    {
        for (const QString& language : languages) {
            const Finished finished = exportAndRun(simulation, project, language);
            QVERIFY2(finished.code == 0, (language.toStdString() + ": " + finished.out + finished.errors).c_str());
            const QStringList outputs = QDir(simulation.folder.path().c_str()).entryList({"*.raw"});
            QVERIFY(!outputs.isEmpty());
            for (const QString& file : outputs) {
                QCOMPARE(simulation.cli("run " + project + " --out " + file.chopped(4) + "=own.bin").status, "ok");
                QVERIFY2(simulation.folder.read(file.toStdString()) == simulation.folder.read("own.bin"),
                         qPrintable(language + " " + file));
                QFile::remove(simulation.folder.path(file.toStdString()).c_str());
            }
        }
    }

    static void write(const Simulation& simulation, const std::string& source, const std::string& project)
    {
        simulation.folder.write("k.cl", source);
        simulation.folder.write("p.klathe", "format = 1\n[program]\nsources = ['k.cl']\n" + project);
    }

    const QStringList m_flags{"-std=c++17", "-Wall", "-Wextra", "-Werror"};

private Q_SLOTS:
    void initTestCase()
    {
        QVERIFY(QFile::copy(KERNLATHE_SOURCE_DIR "/resources/export/host.h", m_header.path("host.h").c_str()));
        QCOMPARE(
            finish(*startProgram("g++", m_flags + QStringList{"-x", "c++-header", "-w", "host.h"}, m_header)).errors,
            "");
    }

    void eachCaseGivesKernlathesBytes_data()
    {
        QTest::addColumn<QString>("project");
        for (const QString& name : QDir(KERNLATHE_SOURCE_DIR "/tests/cases").entryList({"*.klathe"}))
            QTest::newRow(qPrintable(name)) << caseFile(name);
        for (const char* name : {"resize", "nbody", "reduce"})
            QTest::newRow(name) << QString("\"" KERNLATHE_SOURCE_DIR "/kernels/%1/%1.klathe\"").arg(name);
    }

    void eachCaseGivesKernlathesBytes()
    {
        QFETCH(QString, project);
        verifyExports(Simulation{}, project);
    }

    void aWinnersRewritesAreExportedAndUsedInBatches()
    {
        // With `n` as a constant, the loop comes to nothing, so the verdict does not depend on the machine's load.
        const Simulation simulation;
        write(simulation,
              "kernel void k(global const uint* a, global uint* b, uint n) { uint v = a[0];\n"
              "for (int j = 0; j < 1000000; ++j) v = v * n % 1000003 * n;\n"
              "b[get_global_id(0)] = v + a[get_group_id(0)]; }",
              "[data]\na = { values = [5, 6, 7] }\nb = { like = 'a' }\n[[step]]\nkernel = 'k'\nglobal = 3\nlocal = 1\n"
              "args = { a = 'a', b = 'b', n = 0 }\n");
        const Simulation::Answer tuned = simulation.cli("tune p.klathe --budget 300");
        QVERIFY2(!tuned.json["winner"]["rewrites"].toArray().isEmpty(), tuned.text.c_str());
        verifyExports(simulation, "p.klathe");
        VERIFY_HAS(simulation.folder.read("cpp/data/program.cl"), "Rewritten by Kernlathe");

        simulation.folder.write("in/one.csv", "1\n2\n3\n");
        const Simulation::Answer batch = simulation.cli("batch p.klathe --in a=in --out b=out --format csv");
        QVERIFY2(batch.json["tuned"]["rewrites"] == tuned.json["winner"]["rewrites"], batch.text.c_str());
        QCOMPARE(simulation.folder.read("out/one.csv"), "1\n2\n3\n");
        QVERIFY(simulation.cli("check p.klathe").json["tuned"].isNull());
    }

    void expressionsAndValuesKeepTheirMeaning()
    {
        const Simulation simulation;
        write(simulation,
              "typedef struct __attribute__((packed)) { char class; double new; float3 at[2]; union { int i; float f; "
              "} u; struct { short s; } in[2]; } S;\n"
              "kernel void k0(global long* out, int n, long16 v, S s, ulong big, global int* none) { vstore16(v, n, "
              "out);\n"
              "out[64 + n] = s.class + s.new + s.at[1].z * 10 + s.u.i + s.in[1].s + big % 1000 + !none; }\n"
              "kernel void k1(global long* out, int n, long16 v, S s, ulong big, global int* none) { vstore16(-v, n, "
              "out); }",
              "[data.out]\ntype = 'long'\ncount = 68\n[[step]]\nrepeat = 4\nkernel = 'k{iteration % 2}'\nglobal = "
              "1\noffset = "
              "'iteration'\n[step.args]\nout = 'out'\n"
              "n = 'iteration'\nnone = { null = true }\nbig = '0xcbf29ce484222325 * (iteration + 3)'\n"
              "s = { class = -3, new = 'iteration * 2.5', at = [0, [0, 0, 0.7]], u = { f = 1e-42 }, in = [{}, { s = "
              "'iteration' }] }\n"
              "v = ['(iteration - 9) / 2', '(iteration - 9) % 4', 'ceil_div(iteration - 7, 3)', 'round_up(iteration, "
              "3)', '1 << iteration + 33',\n"
              "'-iteration >> 1', '~iteration', '!iteration', 'iteration > 1 && 5', 'iteration ? 7 : -8', "
              "'min(iteration, 2) - max(1, iteration)',\n"
              "'floor(sqrt(iteration * 50.0))', 'ceil(pow(2.5, iteration))', 'abs(1 - iteration)', 'iteration - 2 < "
              "5u', '(0u - iteration) % 7']\n");
        verifyExports(simulation, "p.klathe");
    }

    void imagesOfEachKindAndBinariesWork()
    {
        const Simulation simulation;
        write(
            simulation,
            "kernel void k(read_only image1d_t a, read_only image1d_buffer_t b, read_only image1d_array_t c, read_only "
            "image2d_array_t d,\n"
            "read_only image3d_t e, write_only image2d_t out) { int x = get_global_id(0), y = get_global_id(1);\n"
            "write_imagef(out, (int2)(x, y), (read_imagef(a, x) + read_imagef(b, x) + read_imagef(c, (int2)(x, y)) +\n"
            "read_imagef(d, (int4)(x, y, 1, 0)) + convert_float4(read_imagei(e, (int4)(x, y, 1, 0))) / 999) / 5); }",
            "[data]\na = { pixels = 'gray8', count = 5, random.seed = 1 }\nb = { pixels = 'rgbaf', count = 5, "
            "random.seed = 2 }\n"
            "c = { pixels = 'bgr8', size = [5, 3], row_align = 8, random.seed = 3 }\nd = { pixels = 'rgb16', size = "
            "[5, 3, 2], random.seed = 4 }\n"
            "e = { type = 'char2', size = [5, 3, 2], random.seed = 5 }\nout = { pixels = 'bgr16', size = [5, 3], "
            "row_align = 64 }\n"
            "[[step]]\nkernel = 'k'\nglobal = [5, 3]\nargs = { a = 'a', b = 'b', c = 'c', d = 'd', e = 'e', out = "
            "'out' }");
        verifyExports(simulation, "p.klathe", {"cpp"});
        VERIFY_HAS(simulation.cli("export p.klathe --to python -o python").text, "only one layer");
        simulation.folder.write("k.cl", QString::fromStdString(simulation.folder.read("k.cl"))
                                            .replace("image1d_array_t", "image2d_t")
                                            .toStdString());
        verifyExports(simulation, "p.klathe", {"python"});

        const Simulation offline;
        write(offline, "kernel void k(global int* b) { b[get_global_id(0)] = 7; }",
              "[data.b]\ncount = 3\n[[step]]\nkernel = 'k'\nglobal = 3\nargs.b = 'b'");
        QCOMPARE(offline.cli("compile p.klathe --target spir64 -o k.bc").status, "ok");
        offline.folder.write("p.klathe", QString::fromStdString(offline.folder.read("p.klathe"))
                                             .replace("sources = ['k.cl']", "binaries = ['k.bc']")
                                             .toStdString());
        verifyExports(offline, "p.klathe");
    }

    void theWorkaroundsOfASimulatedDriverComeAlong()
    {
        const Simulation structs{"platform=Acme;old=1;struct=32"};
        verifyExports(structs, caseFile("structs.klathe"));
        VERIFY_HAS(structs.folder.read("cpp/main.cpp"), "// Workaround struct-by-buffer, because");

        const Simulation hangs{"platform=Acme;gpu=1;hang=900"};
        VERIFY_ANSWER(hangs.cli("run --timeout 3 " + caseFile("copy.klathe")), "ok", "recycle-context");
        for (const QString language : {"cpp", "python"}) {
            QCOMPARE(exportAndRun(hangs, caseFile("copy.klathe"), language).code, 0);
            QVERIFY(QString::fromStdString(hangs.folder.read("trace")).count("context") > 1);
        }
        verifyExports(Simulation{"", "rusticl"}, caseFile("structs.klathe"));
    }

    void namesStayTextAndAWrongResultIsTheExitCode()
    {
        const Simulation simulation{"device=A \"card\" \\ ?\?/ '"};
        write(simulation, "kernel void k(global int* class, global int* b, int lambda) { *class = lambda; *b = 1; }",
              "[data]\n\"../x\\\"); \\n\\\\\" = { count = 1 }\nX = { count = 1 }\n[[step]]\nkernel = 'k'\nglobal = 1\n"
              "args = { class = \"../x\\\"); \\n\\\\\", b = 'X', lambda = 5 }\nuntil = 'X[0] == 2'\n[expect.X]\nfill = "
              "3\nabs = 1\n");
        for (const QString language : {"cpp", "python"}) {
            const Finished finished = exportAndRun(simulation, "p.klathe", language);
            QVERIFY2(finished.code == 1, (finished.out + finished.errors).c_str());
            VERIFY_HAS(finished.out, "Wrong: 'X[0] == 2' stayed false");
            VERIFY_HAS(finished.out, "Wrong: element 0 has 1, and X2.expected has 3");
            QCOMPARE(simulation.folder.read("x.raw"), std::string("\5\0\0\0", 4));
        }
    }

    void theFolderBuildsWithCMakeAndIsNotOverwritten()
    {
        const Simulation simulation;
        const QString command = "export " + caseFile("rows.klathe") + " --to cpp -o \"a b\"";
        QCOMPARE(simulation.cli(command).status, "ok");
        QCOMPARE(execute(simulation, "cmake", {"-S", "a b", "-B", "a b/build", "-G", "Ninja"}).code, 0);
        QCOMPARE(execute(simulation, "cmake", {"--build", "a b/build"}).code, 0);
        const QString program = simulation.folder.path("a b/build/host").c_str();
        QCOMPARE(execute(simulation, program, {}).code, 0);
        VERIFY_HAS(execute(simulation, program, {"no such card"}).errors, "no such OpenCL device");

        simulation.folder.write("a b/main.cpp", "mine");
        VERIFY_HAS(simulation.cli(command).text, "exists already");
        QCOMPARE(simulation.folder.read("a b/main.cpp"), "mine");
        QCOMPARE(simulation.cli(command + " --force").status, "ok");
    }
};

static const Suite exportSuite = Suite::of<ExportTest>();
#include "ExportTest.moc"
