#include "core/tasks/compile/Compile.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

class BinariesTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    /// The source adds 1 and the binaries add 2, which tells them apart.
    Report run(const std::string& program, int added, const char* runtime = "pocl")
    {
        const std::string toml =
            "format = 1\n[program]\n" + program +
            "\n[data]\nin = { type = 'float4', values = [[1, 2, 3, 4]] }\nout = { type = 'float', count = 1 "
            "}\n[[step]]\nkernel = 'k'\nglobal = 1\n"
            "args = { in = 'in', out = 'out', s = [1, 30], scratch = { local = 1 } }\n[expect.out]\nfill = " +
            std::to_string(33 + added);
        return m_bench.projects.run(parseProject(toml, m_bench.folder.path("p.klathe")), m_bench.device(runtime));
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_bench.folder.write("k.cl", "#ifndef ADD\n#define ADD 1\n#endif\ntypedef struct { char c; long n; } S;\n"
                                     "kernel void k(global const float4* in, global float* out, S s, local int* "
                                     "scratch) { *out = in->z + s.n + ADD; }");
        for (const QString target : {"spir", "spir64"}) {
            const QStringList arguments =
                QProcess::splitCommand(u"-c -emit-llvm -O1 -cl-std=CL1.2 -cl-kernel-arg-info -fno-discard-value-names "
                                       "-DADD=2 -Xclang -no-opaque-pointers k.cl");
            QCOMPARE(finish(*startProgram("clang-15", arguments + QStringList{"-target", target, "-o", target + ".bc"},
                                          m_bench.folder))
                         .code,
                     0);
        }
        QCOMPARE(finish(*startProgram("llvm-spirv-15", {"spir64.bc", "-o", "k.spv"}, m_bench.folder)).code, 0);
    }

    void theBinaryThatFitsIsRun()
    {
        for (const char* runtime : {"pocl", "oclgrind"}) {
            for (const std::string sources : {"", "sources = ['k.cl']\n"}) {
                const Report report = run(sources + "binaries = ['k.spv', 'spir.bc', 'spir64.bc']", 2, runtime);
                VERIFY_STATUS(report, Ok);
            }
        }
    }

    void sourcesAreTheFallback()
    {
        const Report report = run("sources = ['k.cl']\nbinaries = ['spir.bc']", 1);
        VERIFY_STATUS(report, Ok);
        VERIFY_HAS(describe(report.diagnostics), "is for 32 address bits, and the device has 64");
        VERIFY_HAS(describe(run("binaries = ['spir64.bc']", 2, "rusticl").diagnostics),
                   "error: no binary fits the device");
    }

    void aDamagedBinaryNeverReachesTheDriver()
    {
        for (const std::string name : {"spir64.bc", "k.spv", "k.cl"}) {
            const std::string whole = m_bench.folder.read(name);
            m_bench.folder.write("damaged", whole.substr(0, whole.size() / 8 * 4));
            for (const char* runtime : {"pocl", "rusticl", "oclgrind"}) {
                const Report report = run("binaries = ['damaged']", 2, runtime);
                VERIFY_STATUS(report, BadInput);
                VERIFY_HAS(describe(report.diagnostics), "cannot use '" + m_bench.folder.path("damaged"));
            }
        }
        for (const char* runtime : {"pocl", "rusticl", "oclgrind"})
            VERIFY_HAS(describe(run("binaries = ['spir.bc']", 2, runtime).diagnostics),
                       "error: no binary fits the device");
    }

    void ourOwnBinariesKeepTheNamesAndSignsOfArgumentsAndFields()
    {
        const Project source = loadProject(KERNLATHE_SOURCE_DIR "/tests/cases/structs.klathe");
        Project project = source;
        project.path = m_bench.folder.path("p.klathe");
        project.root.erase({"program", "sources"});
        project.root.set({"program", "binaries"}, Value::ofText("own"));
        project.root.set({"expect", "out", "values", "8"}, Value::ofSize(80));
        for (const int bits : {32, 64}) {
            for (const Code::Form form : {Code::Form::Spirv, Code::Form::Spir}) {
                Device target = typicalDevice();
                target.addressBits = bits;
                const CompileResult offline =
                    m_bench.perform(CompileRequest{source, target, form, m_bench.folder.path("own")});
                VERIFY_STATUS(offline.report, Ok);
                const Type& written = findNamed(offline.binary.kernels.at(0).parameters, "mixed")->type;
                const std::shared_ptr<const Program> read = m_bench.projects.outline(project, {}).program;
                QCOMPARE(read->binaries.at(0).addressBits, bits);
                QCOMPARE(read->binaries[0].code.form, form);
                const Type& mixed = findNamed(read->kernels.at(0).parameters, "mixed")->type;
                QCOMPARE(leafNamesOf(mixed), leafNamesOf(written));
                QVERIFY(leavesOf(mixed) == leavesOf(written));
            }
        }
        for (const char* runtime : {"pocl", "oclgrind"}) {
            const Report report = m_bench.projects.run(project, m_bench.device(runtime));
            VERIFY_STATUS(report, Ok);
        }
    }

    void signaturesComeFromSpirvToo()
    {
        Project project = parseProject("format = 1\nprogram.binaries = ['k.spv']", m_bench.folder.path("p.klathe"));
        const Outline outline = m_bench.projects.outline(project, {});
        VERIFY_STATUS(outline.report, Ok);
        std::vector<std::string> parameters;
        for (const Parameter& each : outline.program->kernelNamed("k", {}).parameters)
            parameters.push_back(joined(
                {std::string(nameOf(each.space)), each.spelling, each.name, std::to_string(each.type.size)}, " "));
        QCOMPARE(joined(parameters),
                 "global float4* in 16, global float* out 4, private struct s 16, local int* scratch 4");
    }
};

static const Suite binariesSuite = Suite::of<BinariesTest>();
#include "BinariesTest.moc"
