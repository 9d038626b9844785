#include "core/base/Text.h"
#include "tests/support/Support.h"

#include <fmt/core.h>

#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

namespace {

/// Expressions with no undefined behaviour: signed arithmetic is small or guarded, and so are divisors and loads.
class RandomExpressions {
public:
    explicit RandomExpressions(unsigned seed) : m_random(seed) {}

    std::string next(int depth)
    {
        if (depth == 0)
            return oneOf({"a", "b", "u", "i", "(long)i", "(ulong)(uint)i", "c", "v.y", "3", "0", "-7L", "LONG_MAX",
                          "(a & 0xFFFF)", "(u >> 40)", "as_long(u)", "(f > 0.5f)", "(int)(f != f)"});
        const std::string form = oneOf({"({0} && {1})",
                                        "({0} || {1})",
                                        "({0} && {1} && {2})",
                                        "({0} || {1} && {2} || f)",
                                        "BOTH({0}, {1})",
                                        "(({0}) / (({1}) & 0xFFFF | 1))",
                                        "(({0}) % -(long)(({1}) & 0xFFFFFFFFFF | 2))",
                                        "((ulong)({0}) / ((ulong)({1}) | 1))",
                                        "REST({0}, {1})",
                                        "((long)(int)({0}) / (long)(short)(({1}) | 1))",
                                        "(({0}) / 10L)",
                                        "(({0}) % 8L)",
                                        "(({0}) < ({1}))",
                                        "(({0}) ^ ({1}))",
                                        "(({0}) ? ({1}) : ({2}))",
                                        "(n < 64 && in[n] > ({0}))",
                                        "(b != 0 && b != -1 && a / b > ({0}))",
                                        "(i < 1000 && i > -1000 && i * i * i > ({0}))",
                                        "(f < 1e9f && f > -1e9f && (int)f > ({0}))",
                                        "(i != INT_MIN && -i > ({0}))",
                                        "(count(&calls) && ({0}))",
                                        "(({0}) || count(&calls))",
                                        "((long2)((long)({0}), a) / (long2)(3, -5)).x",
                                        "((int2)(i, 0) && (int2)((int)({0}), 1)).x"});
        std::array<std::string, 3> operands;
        for (size_t i = 0; i < operands.size(); ++i)
            operands[i] = form.find(fmt::format("{{{}}}", i)) != npos
                              ? next(depth - 1 - static_cast<int>(m_random() % 2 * (depth > 1)))
                              : "";
        return fmt::format(fmt::runtime(form), operands[0], operands[1], operands[2]);
    }

private:
    std::string oneOf(const std::vector<std::string>& choices) { return choices[m_random() % choices.size()]; }

    std::mt19937 m_random;
};

} // namespace

class RewritesTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    static std::vector<int64_t> edgeValues()
    {
        std::vector<int64_t> values{0,
                                    1,
                                    -1,
                                    2,
                                    -2,
                                    3,
                                    -7,
                                    10,
                                    INT32_MAX,
                                    INT32_MIN,
                                    UINT32_MAX,
                                    1LL << 32,
                                    -(1LL << 32),
                                    (1LL << 32) + 1,
                                    INT64_MAX,
                                    INT64_MIN,
                                    INT64_MIN + 1,
                                    1LL << 62,
                                    10'000'000'000};
        std::mt19937_64 random(5); // NOLINT(cert-msc51-cpp): the same values every time.
        while (values.size() < 64)
            values.push_back(static_cast<int64_t>(random()) >> random() % 60);
        return values;
    }

    /// Runs `k(in, out)` over the 64 edge values.
    Report run(const std::string& source, const char* runtime, Switch position, uint64_t workItems, uint64_t outputs,
               const std::string& more = "")
    {
        const std::vector<int64_t> values = edgeValues();
        m_bench.folder.write("in.raw", {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(int64_t)});
        RunOptions runOptions;
        for (const char* id :
             {"flatten-logic", "compact-div64", "struct-by-buffer", "struct-by-field", "static-inline"})
            runOptions.switches.set(id, position);
        const std::string toml =
            fmt::format("[data]\nin = {{ type = 'long', file = 'in.raw' }}\nout = {{ type = 'long', "
                        "count = {} }}\n[[step]]\nkernel = 'k'\nglobal = {}\nargs = {{ in = 'in', "
                        "out = 'out'{} }}",
                        outputs, workItems, more);
        return m_bench.projects.run(m_bench.project(source, toml), m_bench.device(runtime), {{"out"}}, runOptions);
    }

    static std::string idsOf(const Report& report)
    {
        std::vector<std::string> ids;
        for (const WorkaroundUse& use : report.workarounds) {
            if (use.which != Workaround::HostClock)
                ids.emplace_back(idOf(use.which));
        }
        return joined(ids, " ");
    }

    static std::vector<int64_t> outputOf(const Report& report) { return numbersIn<int64_t>(report.outputs.at("out")); }

private Q_SLOTS:
    void randomExpressionsAgreeBitForBit_data()
    {
        QTest::addColumn<QString>("runtime");
        QTest::addColumn<unsigned>("seed");
        const unsigned extra = qEnvironmentVariableIntValue("KERNLATHE_SEEDS");
        for (const auto& [runtime, seeds] : {std::pair("pocl", 2U), {"rusticl", 2U}, {"oclgrind", 6U}}) {
            for (unsigned seed = 1; seed <= seeds + extra; ++seed)
                QTest::addRow("%s %u", runtime, seed) << runtime << seed * 100 + seeds;
        }
    }

    void randomExpressionsAgreeBitForBit()
    {
        QFETCH(QString, runtime);
        QFETCH(unsigned, seed);
        constexpr int count = 40;
        RandomExpressions expressions(seed);
        std::string source = R"(
            #define BOTH(x, y) ((x) && (y))
            #define REST(x, y) ((ulong)(x) % ((ulong)(y) | 3))
            int count(int* calls) { return ++*calls > 0; }
            kernel void k(global const long* in, global long* out)
            {
                int id = get_global_id(0), calls = 0, n = id % 3 ? id % 64 : 1 << 28;
                long a = in[id % 64], b = in[(id / 64 + id * 7) % 64];
                ulong u = in[(id * 5 + 1) % 64];
                int i = (int)in[(id * 3 + id / 64) % 64];
                char c = (char)a;
                float f = as_float((int)b);
                long2 v = (long2)(a, b);)";
        for (int i = 0; i < count; ++i)
            source += fmt::format("\nout[id * {} + {}] = {};", count + 1, i, expressions.next(3));
        source += fmt::format("\nout[id * {} + {}] = calls; }}", count + 1, count);
        const Report plain = run(source, qPrintable(runtime), Switch::Off, 192, 192 * (count + 1));
        const Report rewritten = run(source, qPrintable(runtime), Switch::On, 192, 192 * (count + 1));
        VERIFY_STATUS(plain, Ok);
        VERIFY_STATUS(rewritten, Ok);
        QCOMPARE(idsOf(rewritten), "flatten-logic compact-div64");
        const std::vector<int64_t> wanted = outputOf(plain);
        const std::vector<int64_t> found = outputOf(rewritten);
        const auto at = std::ranges::mismatch(wanted, found).in1 - wanted.begin();
        QVERIFY2(at == std::ssize(wanted),
                 fmt::format("work-item {} gives {} for {} in {}", at / (count + 1), found[at % std::ssize(found)],
                             wanted[at % std::ssize(found)], split(source, "\n").at(12 + at % (count + 1)))
                     .c_str());
    }

    void everyPairOfEdgeValuesDividesAsOnTheHost()
    {
        const std::string source = R"(
            kernel void k(global const long* in, global long* out)
            {
                long n = in[get_global_id(0) >> 6], d = in[get_global_id(0) & 63];
                out += 8 * get_global_id(0);
                if (d == 0)
                    return;
                ulong3 u = (ulong3)(n);
                u.xy /= d;
                u.z %= (ulong)d;
                out[0] = u.y;
                out[1] = u.z;
                if ((int)d != 0) {
                    out[2] = (long)(int)n / (int)d;
                    out[3] = (long)(uint)n % (int)d;
                }
                if (n == LONG_MIN && d == -1)
                    return;
                int at = 4, narrow = (int)n;
                out[4] = out[5] = n;
                out[at++] /= d;
                out[at++] %= d;
                narrow /= d;
                out[at++] = narrow;
                out[at] = (n / (long16)(d)).sf;
            })";
        std::vector<int64_t> wanted;
        for (const int64_t n : edgeValues()) {
            for (const int64_t d : edgeValues()) {
                const auto low = [](int64_t value) { return int64_t{static_cast<int32_t>(value)}; };
                std::array<int64_t, 8> row{};
                if (d != 0)
                    row = {static_cast<int64_t>(static_cast<uint64_t>(n) / static_cast<uint64_t>(d)),
                           static_cast<int64_t>(static_cast<uint64_t>(n) % static_cast<uint64_t>(d)),
                           low(d) != 0 ? low(n) / low(d) : 0, low(d) != 0 ? (n & UINT32_MAX) % low(d) : 0};
                if (d != 0 && !(n == INT64_MIN && d == -1))
                    std::ranges::copy(std::array{n / d, n % d, low(low(n) / d), n / d}, row.begin() + 4);
                wanted.insert(wanted.end(), row.begin(), row.end());
            }
        }
        const Report report = run(source, "pocl", Switch::On, 4096, wanted.size());
        VERIFY_STATUS(report, Ok);
        QVERIFY(outputOf(report) == wanted);
        VERIFY_HAS(*report.source, "kernlathe_div32_long((long)(int)n, (int)d)");
        QVERIFY2(describe(report.diagnostics).find("compact-div64") == npos, describe(report.diagnostics).c_str());
    }

    void theLoopRoutineIsDeclinedWhereLoopsAreCapped()
    {
        const std::string source = "kernel void k(global const long* in, global long* out)\n{\n"
                                   "    for (int i = 0; i < 2000; ++i)\n        out[i] = in[14] / (in[7] + i);\n}";
        const Report report = run(source, "rusticl", Switch::On, 1, 2000);
        VERIFY_STATUS(report, Ok);
        QCOMPARE(idsOf(report), "");
        VERIFY_HAS(describe(report.diagnostics),
                   "k.cl:4:25: note: compact-div64: this 64-bit / stays, because the routine");
        for (int i = 0; i < 2000; ++i)
            QCOMPARE(outputOf(report)[static_cast<size_t>(i)], INT64_MAX / (10 + i));
    }

    void macrosAndIncludesAreRewrittenAndTheCompilersOwnStayNamed()
    {
        m_bench.folder.write("sub.h",
                             "#define AND(x, y) x && y\n#define OVER /\n"
                             "#define SUM(n) _Pragma(\"unroll\") for (int j = 1; j <= n; ++j) s += in[14] OVER j > "
                             "INT_MAX || as_int(FLT_MAX) < j && isnan(NAN)\n"
                             "long third(long x) { return(x)/3; }\n");
        const std::string source = R"(#include "sub.h"
            #define KERNEL(name) kernel void name(global const long* in, global long* out)
            long twice(long x) { return 2 * x; }
            #define twice(x) twice((x) / 5)
            KERNEL(k)
            {
                long s = 0, a = in[7], b = in[6];
                SUM(4);
                out[0] = s;
                out[1] = AND(a,
                             b) + __LINE__;
                out[2] = third(a) OVER b;
                out[3] = twice(a);
            #ifdef NOT_DEFINED
                out[4] = a && nonsense;
            #endif
                out[4] = __LINE__;
            })";
        const Report plain = run(source, "oclgrind", Switch::Off, 1, 5);
        const Report report = run(source, "oclgrind", Switch::On, 1, 5);
        VERIFY_STATUS(report, Ok);
        QVERIFY(outputOf(report) == outputOf(plain));
        const std::string body = report.source->substr(report.source->find("KERNEL(k)"));
        for (const char* part :
             {"_Pragma(\"unroll\") for", "INT_MAX", "as_int(FLT_MAX)", "isnan(NAN)", "twice(a)", "a && nonsense"})
            VERIFY_HAS(body, part);
        QCOMPARE(QString::fromStdString(body).count("&&") + QString::fromStdString(body).count("||"), 1);
        VERIFY_HAS(*report.source, "return kernlathe_div_long((x),3);");
        VERIFY_HAS(describe(report.diagnostics),
                   "k.cl:13:26: note: compact-div64: this 64-bit / stays, because it is in a macro");
    }

    void whatMustNotBeFlattenedGetsAHint()
    {
        const std::string source = R"(kernel void k(global const long* in, global long* out) {
            int n = in[0], table[2] = {1, 2};
            out[0] = n && in[1 << 28];
            out[1] = n && 5 / n;
            out[2] = n++ || n;
            out[3] = n || n--;
            out[4] = n > 5 && table[n];
            out[5] = n && table[n & 1] > min(n, 3) / 2; })";
        const Report report = run(source, "oclgrind", Switch::On, 1, 6);
        QVERIFY(outputOf(report) == std::vector<int64_t>({0, 0, 1, 1, 0, 1}));
        const std::string hints = describe(report.diagnostics);
        VERIFY_HAS(hints, "k.cl:3:24: note: flatten-logic: this && stays, because its right side reads memory");
        VERIFY_HAS(hints, "k.cl:4:24: note: flatten-logic: this && stays, because its right side divides");
        VERIFY_HAS(hints, "k.cl:5:26: note: flatten-logic: this || stays, because its left side has a side effect");
        VERIFY_HAS(hints, "k.cl:6:24: note: flatten-logic: this || stays, because its right side has a side effect");
        VERIFY_HAS(hints, "k.cl:7:28: note");
        QCOMPARE(report.diagnostics.size(), 5U);
    }

    void aChainOfThousandsStaysFlat()
    {
        std::string chain = "a > 0";
        for (int i = 0; i < 2000; ++i)
            chain += fmt::format(" && a != {}", 20 + i);
        const Report report =
            run("kernel void k(global const long* in, global long* out) { long a = in[7]; *out = " + chain + "; }",
                "oclgrind", Switch::On, 1, 1);
        QCOMPARE(idsOf(report), "flatten-logic");
        QCOMPARE(outputOf(report)[0], 1);
    }

    void structParametersMayBeChangedPointedToAndPassedToKernels()
    {
        const std::string source = R"(
            typedef struct { long n; int list[3]; } S;
            #define PARAMETERS global const long* in, global long* out, S s, const struct Tag t
            struct Tag { int x; };
            kernel void k(PARAMETERS);
            void bump(S* s) { s->list[2] += 100; }
            kernel void inner(global long* out, S s) { s.n *= 2; out[0] = s.n; }
            kernel void k(PARAMETERS)
            {
                local int shared[2];
                shared[0] = t.x;
                bump(&s);
                inner(out, s);
                out[1] = s.n + s.list[in[3]] + shared[0] + sizeof s;
            })";
        const std::string arguments = ", s = { n = 21, list = [1, 2, 3] }, t.x = 1000";
        const std::string called = QString::fromStdString(source).replace("local int", "int").toStdString() +
                                   "\nkernel void other(PARAMETERS) { k(in, out, s, t); }";
        for (const char* runtime : {"pocl", "rusticl", "oclgrind"}) {
            for (const std::string& text : {source, called}) {
                const Report report = run(text, runtime, Switch::On, 1, 2, arguments);
                VERIFY_STATUS(report, Ok);
                QCOMPARE(idsOf(report), "struct-by-buffer struct-by-field");
                QVERIFY(outputOf(report) == std::vector<int64_t>({42, 21 + 103 + 1000 + 24}));
            }
        }
    }

    void theDriversRemarksStillPointToTheUsersLineAndColumn()
    {
        m_bench.folder.write("part.h",
                             "\nlong part(long a, long b) { long x = a / b + (a && b); x == 1; return x; }\n");
        const std::string source = "#include \"part.h\"\n#define BOTH(a, b) ((a) && \\\n (b))\n"
                                   "kernel void k(global read_only const long* in, global long* out) { out[0] == 2;\n"
                                   "    long a = in[1]; out[0] = BOTH(a,\n        a) + part(a, a); a == 3;\n}";
        for (const char* runtime : {"pocl", "oclgrind"}) {
            const Report report = run(source, runtime, Switch::On, 1, 1);
            QCOMPARE(idsOf(report), "legacy-qualifiers flatten-logic compact-div64");
            std::set<std::string> places;
            for (const Diagnostic& each : report.diagnostics) {
                if (each.logLine != 0 && each.severity == Severity::Warning)
                    places.insert(fmt::format("{}:{}:{}", each.place.file.substr(each.place.file.rfind('/') + 1),
                                              each.place.line, each.place.column));
            }
            QCOMPARE(joined({places.begin(), places.end()}), "k.cl:4:75, k.cl:6:28, part.h:2:58");
            VERIFY_HAS(describe(report.diagnostics), "k.cl:4:22: warning: 'read_only' is only for images");
        }
    }

    void qualifiersGoFromPointersAndStayOnImages()
    {
        std::string source = "#define IN(type) global read_only const type*\n"
                             "kernel void picture(read_only image2d_t a, write_only image2d_t b) {}\n";
        for (int i = 0; i < 120; ++i)
            source += fmt::format("void f{}(__write_only global int* p, read_write global int* q) {{}}\n", i);
        source += "kernel void k(IN(long) in, write_only global long* out) { *out = in[7]; }";
        const Report report = run(source, "oclgrind", Switch::Auto, 1, 1);
        VERIFY_STATUS(report, Ok);
        QCOMPARE(outputOf(report)[0], 10);
        VERIFY_HAS(*report.source, "picture(read_only image2d_t a, write_only image2d_t b)");
    }
};

static const Suite rewritesSuite = Suite::of<RewritesTest>();
#include "RewritesTest.moc"
