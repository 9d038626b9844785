#include "tests/support/Support.h"

#include <fmt/core.h>

#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

namespace {

const std::string accessHelpers = R"(
typedef union { global const int* seen; global int* hidden; } Both;
typedef union { global int* only; } Single;
typedef struct { global const int* kept; } Holder;
#define WRITABLE(p) ((global int*)(p))
#define APPLY(f, x) f(x)
global const int* same(global const int* p) { return p; }
void keep(global const int** to, global const int* p) { *to = p; }
void put(global int* p, size_t i, int value) { p[i] = value; }
)";

/// Statements that leave in `q` a pointer to write through, which equals the parameter `@`.
const std::vector<std::string> routesToData{
    "global int* q = (global int*)@;",
    "global int* q = APPLY(WRITABLE, @);",
    "global int* q = (global int*)(ulong)@;",
    "global int* q = (global int*)((global const char*)(@ + 1) - 4);",
    "Both u; u.seen = @; global int* q = u.hidden;",
    "global int* q = ((Single)(global int*)@).only;",
    "global int* q = (global int*)same(@);",
    "global const int* r; keep(&r, @); global int* q = (global int*)r;",
    "Holder h = { @ }; global int* q = (global int*)h.kept;",
    "global const int* list[2] = { @, @ }; global int* q = (global int*)list[i & 1];",
    "global const int* r = @; global int* q = *(global int**)&r;",
    "global int* q = (global int*)({ goto at_@; at_@: @; });",
    "global int* q = (global int*)(i < 1000 ? @ : 0);",
    "global int* q = (global int*)&@[0];"};

/// What is done through `q`. `#` is a number.
const std::vector<std::string> actionsOnData{"",
                                             "sum += q[i];",
                                             "q[i] = # + sum;",
                                             "q[i] += #;",
                                             "if (i & 1) q[i] = #;",
                                             "put(q, i, #);",
                                             "if (i % 4 == 0) vstore2((int2)(#), 0, q + i);",
                                             "atomic_add(q + i / 2, #);"};

/// Clang and at least one driver disagree on each of these.
const std::vector<std::string> driversConditions{"defined __x86_64__",   "defined(__SPIR__)",
                                                 "defined __SPIR64__",   "POCL_DEVICE_ADDRESS_BITS == 64",
                                                 "__clang_major__ > 15", "__has_builtin(__builtin_ia32_pause)"};

/// Makes seeded kernels of the form kN(a, b, c).
class KernelMaker {
public:
    KernelMaker(unsigned seed, bool hasAssembly) : m_chance(seed), m_hasAssembly(hasAssembly) {}

    std::string kernel(int number, const std::vector<std::string>& conditions)
    {
        std::vector<std::string> parameters;
        std::string body;
        for (const char* name : {"a", "b", "c"}) {
            const bool isConst = oneIn(2);
            parameters.push_back(fmt::format("global {}int* {}", isConst ? "const " : "", name));
            if (oneIn(3))
                body += fmt::format("#if {}\n{}#else\n{}#endif\n", pick(conditions), use(name, isConst),
                                    use(name, isConst));
            else
                body += use(name, isConst);
            body += oneIn(8) ? "if (i == 5) return;\n" : "";
        }
        return fmt::format("kernel void k{}({})\n{{\nsize_t i = get_global_id(0);\nint sum = 1;\n{}}}\n", number,
                           joined(parameters), body);
    }

    bool oneIn(unsigned count) { return m_chance() % count == 0; }

private:
    const std::string& pick(const std::vector<std::string>& choices) { return choices[m_chance() % choices.size()]; }

    std::string use(const std::string& name, bool isConst)
    {
        QString text;
        if (m_hasAssembly && oneIn(8))
            text = "__asm__ volatile(\"incl (%0)\" :: \"r\"(@ + i) : \"memory\");";
        else if (oneIn(3))
            text = isConst ? "sum += @[i];" : "@[i] = #;";
        else
            text = QString::fromStdString("{ " + pick(routesToData) + " " + pick(actionsOnData) + " }");
        return text.replace("@", name.c_str()).replace("#", QString::number(m_chance() % 1000 + 1)).toStdString() +
               "\n";
    }

    std::minstd_rand m_chance;
    bool m_hasAssembly;
};

} // namespace

/// Leaving out a clearing, an upload or a download never changes a result.
class ProvenTransfersTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    /// `extra` goes into the table of each data. In pinned memory a CPU device takes the route of a GPU.
    static std::string projectOf(const std::string& kernel, const std::array<bool, 3>& hasContents,
                                 const std::string& extra)
    {
        std::string toml;
        for (size_t i = 0; i < hasContents.size(); ++i)
            toml += fmt::format("[data.{}]\ntype = 'int'\ncount = 16\nmemory = 'pinned'\n{}\n{}\n", "abc"[i],
                                hasContents[i] ? fmt::format("formula = '{} + i'", 10000 * (i + 1)) : "", extra);
        return toml +
               fmt::format("[[step]]\nkernel = '{}'\nglobal = 16\nlocal = 1\nargs = {{ a = 'a', b = 'b', c = 'c' }}",
                           kernel);
    }

    Report run(const std::string& source, const std::string& toml)
    {
        return m_bench.projects.run(m_bench.project(source, toml), m_bench.device(), {{"a", "b", "c"}});
    }

    static std::vector<int> allNumbersIn(const Report& report)
    {
        std::vector<int> all;
        for (const auto& [name, array] : report.outputs)
            std::ranges::copy(numbersIn<int>(array), std::back_inserter(all));
        return all;
    }

    const std::string m_dirty = "kernel void dirty(global int* a, global int* b, global int* c)"
                                "{ size_t i = get_global_id(0); a[i] -= 77; b[i] -= 77; c[i] -= 77; }\n";

private Q_SLOTS:
    void randomKernelsGiveTheSameBytesWithEveryTransferMade_data()
    {
        QTest::addColumn<unsigned>("seed");
        QTest::addColumn<bool>("isOpaque");
        const int seeds = std::max(qEnvironmentVariableIntValue("KERNLATHE_SEEDS"), 3);
        for (int seed = 1; seed <= seeds; ++seed)
            QTest::addRow("seed %d", seed) << static_cast<unsigned>(seed) << (seed % 3 == 0);
    }

    void randomKernelsGiveTheSameBytesWithEveryTransferMade()
    {
        QFETCH(unsigned, seed);
        QFETCH(bool, isOpaque);
        // No macro probe can answer these, and one of them leaves the whole program unproven.
        const std::vector<std::string> opaque{"HAS(__builtin_ia32_pause)", "JOIN(__x86_, 64__)"};
        const int kernels = isOpaque ? 8 : 24;
        KernelMaker maker(seed, m_bench.device().platform == "Portable Computing Language");
        std::string source = accessHelpers + "#define JOIN(a, b) a##b\n#define HAS(x) __has_builtin(x)\n" + m_dirty;
        for (int i = 0; i < kernels; ++i)
            source += maker.kernel(i, isOpaque ? opaque : driversConditions);

        int sparedDownloads = 0;
        for (int i = 0; i < kernels; ++i) {
            const std::string kernel = fmt::format("k{}", i);
            const std::array hasContents{maker.oneIn(2), maker.oneIn(2), maker.oneIn(2)};
            const Report full = run(source, projectOf(kernel, hasContents, "access = 'read-write'"));
            VERIFY_STATUS(full, Ok);
            QCOMPARE(full.bytesDownloaded, 3 * 64);
            // The buffers stay on the device, so what is not cleared shows.
            VERIFY_STATUS(run(source, projectOf("dirty", hasContents, "")), Ok);
            // The second run would meet an input that the first one changed, if it were not uploaded again.
            for (int round = 0; round < 2; ++round) {
                const Report spared = run(source, projectOf(kernel, hasContents, ""));
                VERIFY_STATUS(spared, Ok);
                QVERIFY2(allNumbersIn(spared) == allNumbersIn(full),
                         source.substr(source.find("void " + kernel), 900).c_str());
                sparedDownloads += spared.bytesDownloaded < full.bytesDownloaded ? 1 : 0;
            }
        }
        QCOMPARE(sparedDownloads > 0, !isOpaque);
    }

    void aPlainKernelIsSparedItsClearingAndItsDownloads()
    {
        const std::string source = "kernel void k(global const int* a, global int* b, global int* c)"
                                   "{ size_t i = get_global_id(0); b[i] = vload2(i / 2, a).x; }";
        Report report;
        const Job job = m_bench.projects.plan(m_bench.project(source, projectOf("k", {true, false, true}, "")),
                                              m_bench.device(), {}, report);
        const std::vector<Usage> usage = usageOf(job.plan);
        QVERIFY(usage[0].access == Access::Read && usage[1].overwritten && usage[2].access == Access::None);
    }

    /// An input that is not proven is downloaded with each piece, which costs a GPU half as much time again.
    void theExamplesAreProvenInTheirFormsForCpusAndGpus()
    {
        const QDir examples(KERNLATHE_SOURCE_DIR "/kernels");
        int arguments = 0;
        for (const QString& name : examples.entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
            const QString path = examples.filePath(name + "/" + name + ".klathe");
            for (const DeviceType type : {DeviceType::Cpu, DeviceType::Gpu}) {
                Device device = m_bench.device();
                device.type = type;
                Report report;
                const Job job = QFile::exists(path)
                                    ? m_bench.projects.plan(loadProject(path.toStdString()), device, {}, report)
                                    : Job{};
                VERIFY_STATUS(report, Ok);
                std::string unproven;
                forEachLaunch(job.plan.steps, [&](const Launch& launch) {
                    for (const Argument& argument : launch.arguments) {
                        arguments += argument.usesData() ? 1 : 0;
                        unproven +=
                            argument.usesData() && !argument.isAccessProven ? launch.kernel + " " + argument.name : "";
                    }
                });
                QCOMPARE(unproven, "");
            }
        }
        QVERIFY(arguments > 50);
    }

    void aFunctionThatIsOnlyDeclaredMayWrite()
    {
        const Report report =
            run("void bump(global int* p) { ++*p; }\nvoid harmless(global const int* p) __asm__(\"bump\");\n"
                "kernel void k(global const int* a, global int* b, global int* c) { harmless(a + get_global_id(0)); }",
                projectOf("k", {true, false, false}, ""));
        VERIFY_STATUS(report, Ok);
        QCOMPARE(numbersIn<int>(report.outputs.at("a"))[3], 10004);
    }

    void aHiddenWriteSurvivesPieces()
    {
        const Report report =
            m_bench.run("kernel void k(global const int* a) { *(global int*)(ulong)(a + get_global_id(0)) += 5; }",
                        "[data.a]\ntype = 'int'\ncount = 100\nformula = 'i'\nmemory = 'pinned'\n[[step]]\nkernel = "
                        "'k'\nglobal = 'a.count'\n"
                        "args.a = 'a'\nsplit = { by = 'elements', chunk = 30 }\n[expect.a]\nformula = 'i + 5'");
        VERIFY_STATUS(report, Ok);
    }
};

static const Suite provenTransfersSuite = Suite::of<ProvenTransfersTest>();
#include "ProvenTransfersTest.moc"
