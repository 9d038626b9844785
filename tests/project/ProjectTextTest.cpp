#include "core/toml/Toml.h"
#include "tests/support/Support.h"

#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

/// Expressions, and the text of project files.
class ProjectTextTest : public QObject {
    Q_OBJECT

    const std::string m_text =
        "\xEF\xBB\xBF# Café\r\nformat = 1\r\n\r\n[program]\r\nsources = [\r\n  'é.cl', # first\r\n]\r\n"
        "defines.MASK = 0xFF\r\n\r\n[data.photo]\r\nfile = \"ü.png\"  # ours\r\n\r\n[data.out]\r\n\r\n"
        "[[step]]\r\nargs = { s = 'é', look.mix = 0.50, none = {} }\r\n\r\n[[step]]\r\n[[step.steps]]\r\nreset = "
        "['out']\r\n"
        "[step.steps.args]\r\nn = 1";

    static std::string evaluated(const std::string& text)
    {
        const Names names{[](std::string_view) { return Formula::ofVariable(0); },
                          [](std::string_view type) { return builtInType(type).value().size; }};
        std::string result;
        const std::string refusal = refusalOf(
            [&] { result = toLiteral(parseExpression(text, names).evaluate(std::array{Number::ofSigned(7)})); });
        return result.empty() ? refusal : result;
    }

    static void collectPaths(const Value& value, const Path& path, std::vector<Path>& paths)
    {
        paths.push_back(path);
        for (size_t i = 0; i < value.items.size(); ++i)
            collectPaths(value.items[i], extended(path, value.isTable() ? value.items[i].name : std::to_string(i)),
                         paths);
    }

private Q_SLOTS:
    void textThatTheLibraryTakesForImpossibleIsRead()
    {
        VERIFY_HAS(refusalOf([] { parseToml("[[,]]", ""); }), "this is not valid TOML");
        QCOMPARE(formatValue(parseToml("a = \"\"\"\\\n  Жé\"\"\"", "")), "{ a = \"Жé\" }");
    }

    void expressionsFollowC()
    {
        // The compiler of this test gives the expected values. n is 7.
        const int64_t n = 7;
#define SAME_AS_C(expression) QCOMPARE(evaluated(#expression), std::to_string(expression))
        SAME_AS_C(1 + 2 * n - 9 / 2);
        SAME_AS_C(-n / 2 + -n % 4);
        SAME_AS_C((n << 3 >> 1 | 1) ^ (n & ~2));
        SAME_AS_C(n > 9 ? 1 : n == 7 ? 010 : 3);
        SAME_AS_C((n != 7 && 1 / (n - 6)) || !n);
        SAME_AS_C(0xcbf29ce484222325 * n);
        SAME_AS_C(9007199254740993 + n);
        SAME_AS_C(n - 8ULL);
#undef SAME_AS_C
        QCOMPARE(evaluated("(n > 0 ? 1 : 2.0) / 2"), "0.5");
        QCOMPARE(evaluated("n == 7 ? 3 : 1 / 0"), "3");
        QCOMPARE(evaluated("-9223372036854775808"), "-9223372036854775808");
        QCOMPARE(evaluated("ceil_div(n, 2) + ceil_div(-n, 2) + round_up(n, 16) + abs(-n) + min(n, 2) + max(n, 2)"),
                 "33");
        QCOMPARE(evaluated("floor(2.5f) + ceil(1e-1) + sqrt(16) + pow(2, n) + log(exp(0)) + sin(0) + cos(0)"), "136.0");
        QCOMPARE(evaluated("sizeof(float3) + sizeof( unsigned char )"), "17");
    }

    void wrongExpressionsNameTheirFault()
    {
        VERIFY_HAS(evaluated("n / (n - 7)"), "division by zero");
        VERIFY_HAS(evaluated("9223372036854775807 + n"), "does not fit a signed 64-bit");
        VERIFY_HAS(evaluated("99999999999999999999"), "does not fit 64 bits");
        VERIFY_HAS(evaluated("1 << 64"), "outside 0 to 63");
        VERIFY_HAS(evaluated("2.5 % n"), "take integers");
        VERIFY_HAS(evaluated("sqr(n)"), "Did you mean 'sqrt'?");
        VERIFY_HAS(evaluated("min(1)"), "takes 2 arguments");
        VERIFY_HAS(evaluated("(n + 1"), "ends where ')' belongs");
        VERIFY_HAS(evaluated("n $ 1"), "'$' stands where an operator belongs");
        VERIFY_HAS(evaluated(std::string(100'000, '(')), "the limit");
        VERIFY_HAS(evaluated(QString("n+").repeated(100'000).toStdString()), "the limits");
    }

    void wrongProjectsNameTheirLine()
    {
        const auto refusal = [](const std::string& text) { return refusalOf([&] { parseProject(text, "p"); }); };
        const std::string start = "format = 1\n[program]\n";
        VERIFY_HAS(refusal("format = 2\nnovelty = 1"), "p:1:10: error: this project has format 2");
        VERIFY_HAS(refusal(""), "format = 1");
        VERIFY_HAS(refusal(start + "soruces = []"), "p:3:1: error: unknown key 'soruces'. Did you mean 'sources'?");
        VERIFY_HAS(refusal(start + "[data.a]\nfill = 1\nvalues = [1]"), "'values' and 'fill' cannot both be given");
        VERIFY_HAS(refusal(start + "[params]\nx = 1"), "p:4:1: error: a parameter cannot be named 'x'");
        VERIFY_HAS(refusal(start + "[params]\nn = 0xcbf29ce484222325"), "Write a large ulong as an expression");
        VERIFY_HAS(refusal(start + "sources = [\"a"), "p:3:");
        VERIFY_HAS(refusal(start + "a = " + std::string(100'000, '[')), "p:3:");
        VERIFY_HAS(refusal(start + QString("\"a,\".").repeated(100'000).toStdString() + "b = 1"), "the limit");
    }

    void savingChangesOnlyWhatChanged()
    {
        const auto changed = [&](const Path& path, const Value& value) {
            Value root = parseToml(m_text, "");
            root.set(path, value);
            return patchToml(m_text, root);
        };
        const auto replaced = [&](const std::string& from, const std::string& to) {
            return std::string(m_text).replace(m_text.find(from), from.size(), to);
        };
        QCOMPARE(patchToml(m_text, parseToml(m_text, "")), m_text);
        QCOMPARE(changed({"step", "0", "args", "look", "mix"}, Value::typed("0.75")), replaced("0.50", "0.75"));
        QCOMPARE(changed({"step", "0", "args", "look", "tint"}, Value::typed("1, 2")),
                 replaced("0.50", "0.50, look.tint = [1, 2]"));
        QCOMPARE(changed({"data", "photo", "file"}, Value::ofText("a\\b.png")), replaced("\"ü.png\"", R"("a\\b.png")"));
        QCOMPARE(changed({"data", "photo", "pin"}, Value::typed("128 KiB")),
                 replaced("# ours\r\n", "# ours\r\npin = \"128 KiB\"\r\n"));
    }

    void anyChangeCanBeSaved()
    {
        std::mt19937 random(7);
        for (int round = 0; round < 150; ++round) {
            std::string text = m_text;
            for (int change = 0; change < 5; ++change) {
                Value root = parseToml(text, "");
                std::vector<Path> paths;
                collectPaths(root, {}, paths);
                const Path path = paths.at(random() % paths.size());
                const Value value =
                    Value::typed(std::array{"3", "a + 1", "[1, [2.0]]", "{ a = { b = 'x' } }", "{}", "[{ k = 1 }]"}.at(
                        random() % 6));
                if (root.find(path)->isTable() && (path.empty() || random() % 3 != 0))
                    root.set(extended(path, std::array{"data", "args", "step", "odd key"}.at(random() % 4)), value);
                else if (random() % 2 == 0)
                    root.set(path, value);
                else
                    root.erase(path);
                const std::string context = text + "\nshould become " + formatValue(root);
                QVERIFY2(refusalOf([&] { text = patchToml(text, root); }) == "(nothing was refused)", context.c_str());
                QVERIFY2(parseToml(text, "") == root, context.c_str());
            }
        }
    }

    void aMovedProjectStillFindsItsFiles()
    {
        Project project = parseProject("format = 1\nprogram.sources = ['k.cl', '/abs/l.cl']\ndata.a.file = '../in.png'",
                                       "/nowhere/a/p.klathe");
        moveProject(project, "/nowhere/b/c/q.klathe");
        QCOMPARE(
            formatValue(project.root),
            R"({ format = 1, program = { sources = ["../../a/k.cl", "/abs/l.cl"] }, data = { a = { file = "../../in.png" } } })");
    }
};

static const Suite projectTextSuite = Suite::of<ProjectTextTest>();
#include "ProjectTextTest.moc"
