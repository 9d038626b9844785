#include "core/base/Limits.h"

#include "tests/support/Support.h"

#include <fmt/core.h>

using namespace kernlathe;
using namespace kernlathe::test;

/// What docs/limits.md gives as a limit is accepted, and one more is refused.
class LimitsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    /// The project's mistakes, found with no driver.
    std::string mistakesOf(const std::string& source, const std::string& toml)
    {
        try {
            Project project = m_bench.project(source, toml);
            const Report report = m_bench.projects.outline(project, {}).report;
            return report.status == Status::Ok ? "" : describe(report.diagnostics);
        } catch (const Error& error) {
            return error.what();
        }
    }

    static std::string times(int count, const std::function<std::string(int)>& part)
    {
        std::string text;
        for (int i = 0; i < count; ++i)
            text += part(i);
        return text;
    }

    const std::string m_kernel = "kernel void k(global int* a) {}\n";

private Q_SLOTS:
    void aChainHasOneLimitInAnyOrder()
    {
        for (const bool isReversed : {false, true}) {
            const auto chain = [&](int links, const char* format) {
                return times(links - 1, [&](int i) {
                    const int link = isReversed ? links - 1 - i : i + 1;
                    return fmt::format(fmt::runtime(format), link, link - 1);
                });
            };
            const auto parameters = [&](int links) { return "[params]\np0 = 1\n" + chain(links, "p{} = 'p{} + 1'\n"); };
            const auto data = [&](int links) {
                return "[data]\nd0 = { type = 'int', count = 1 }\n" + chain(links, "d{}.like = 'd{}'\n");
            };
            QCOMPARE(mistakesOf(m_kernel, parameters(64)), "");
            VERIFY_HAS(mistakesOf(m_kernel, parameters(65)), "more than 64 parameters and data");
            QCOMPARE(mistakesOf(m_kernel, data(64)), "");
            VERIFY_HAS(mistakesOf(m_kernel, data(65)), "more than 64 parameters and data");
            QCOMPARE(mistakesOf(m_kernel, "defines.N = '{p63}'\n" + parameters(64)), "");
        }
    }

    void anExpressionHas200LevelsAnd10000Terms()
    {
        const auto mistakesIn = [&](const std::string& formula) {
            const std::string toml =
                "[data.a]\ncount = 1\nformula = '" + formula + "'\n[[step]]\nkernel = 'k'\nglobal = 1\nargs.a = 'a'";
            const Report report = m_bench.run(m_kernel, toml);
            return report.status == Status::Ok ? "" : describe(report.diagnostics);
        };
        const auto sum = [](int terms, const std::string& term) {
            return term + times(terms - 1, [&](int) { return "+" + term; });
        };
        const auto bracketed = [](size_t levels) { return std::string(levels, '(') + "i" + std::string(levels, ')'); };
        QCOMPARE(mistakesIn(bracketed(200)), "");
        VERIFY_HAS(mistakesIn(bracketed(201)), "200");
        QCOMPARE(mistakesIn(sum(201, "i")), "");
        VERIFY_HAS(mistakesIn(sum(202, "i")), "200 levels");
        const std::string largest = sum(100, "(" + sum(100, "i") + ")");
        QCOMPARE(mistakesIn(largest), "");
        VERIFY_HAS(mistakesIn(largest + "+i"), "10000 terms");
    }

    void aStructHas64LevelsAnd65536Fields()
    {
        const auto nested = [](int levels) {
            return "typedef int T0;\n" +
                   times(levels, [](int i) { return fmt::format("typedef struct {{ T{} in; }} T{};\n", i, i + 1); });
        };
        QCOMPARE(mistakesOf(nested(64) + m_kernel, ""), "");
        VERIFY_HAS(mistakesOf(nested(65) + m_kernel, ""), "more than 64 deep");
        const auto wide = [](const std::string& more) {
            return "typedef struct {" + times(255, [](int i) { return fmt::format("char f{}[2];", i); }) +
                   "} Row;\ntypedef struct {" + times(256, [](int i) { return fmt::format("Row r{};", i); }) + more +
                   "} All;\n";
        };
        QCOMPARE(mistakesOf(wide("") + m_kernel, ""), "");
        VERIFY_HAS(mistakesOf(wide("char last;") + m_kernel, ""), "more than 65536 fields");
    }

    void includesAreLimitedInDepthAndInNumber()
    {
        for (int i = 1; i <= 65; ++i) {
            m_bench.folder.write(fmt::format("chain{}.h", i),
                                 i == 1 ? "" : fmt::format("#include \"chain{}.h\"", i - 1));
            m_bench.folder.write(fmt::format("diamond{}.h", i),
                                 i == 1 ? ""
                                        : fmt::format("#include \"diamond{0}.h\"\n#include \"diamond{0}.h\"", i - 1));
        }
        QCOMPARE(mistakesOf("#include \"chain64.h\"\n" + m_kernel, ""), "");
        VERIFY_HAS(mistakesOf("#include \"chain65.h\"\n" + m_kernel, ""), "more than 64 deep");
        const auto many = [](int count) { return times(count, [](int) { return "#include \"chain1.h\"\n"; }); };
        QCOMPARE(mistakesOf(many(limits::includes) + m_kernel, ""), "");
        VERIFY_HAS(mistakesOf(many(limits::includes + 1) + m_kernel, ""), "more than 20000 includes");
        VERIFY_HAS(mistakesOf("#include \"diamond60.h\"\n" + m_kernel, ""), "Give the files include guards");
    }
};

static const Suite limitsSuite = Suite::of<LimitsTest>();
#include "LimitsTest.moc"
