#include "core/runner/Frontend.h"
#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

class SourcesTest : public QObject {
    Q_OBJECT

    Frontend m_frontend;

    Program analysed(const Sources& sources, const std::optional<Device>& device = {})
    {
        return *m_frontend.analyse(sources, device, {});
    }

    Program analysed(std::string_view source, const std::optional<Device>& device = {})
    {
        const Folder folder;
        return analysed(Sources{{folder.write("k.cl", source)}}, device);
    }

private Q_SLOTS:
    void accessIsWhatTheCodeDoes_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<Access>("access");
        QTest::addColumn<bool>("fills");
        const auto row = [](const char* body, Access access, bool fills = false) {
            QTest::newRow(body) << body << access << fills;
        };
        row("n = sizeof(p[0]) + (p != 0);", Access::None);
        row("n = p[1].a + (*p).v.x + p->list[n];", Access::Read);
        row("n = vload2(0, (global int*)p).x + get(p);", Access::Read);
        row("global S* q = p + 1; q++; n = q->a;", Access::Read);
        row("global S* q; q = n ? p : 0; q->v.y = 1;", Access::Write);
        row("put(&p[2].a);", Access::Write);
        row("vstore2((int2)(1), 0, p->list);", Access::Write);
        row("p[0].a += 1;", Access::ReadWrite);
        row("atomic_inc(&p->a);", Access::ReadWrite);
        row("same(p)->a = 1;", Access::Write);
        row("*(global int*)(size_t)p = 1;", Access::ReadWrite);
        row("global S* all[1] = {p}; all[0]->a = 1;", Access::ReadWrite);
        row("S s = {0}; int i = get_global_id(0); p[i] = s;", Access::Write, true);
        row("S s = {0}; if (n) return; p[get_global_id(0)] = s;", Access::Write);
        row("S s = {0}; if (n) p[get_global_id(0)] = s;", Access::Write);
        row("S s = {0}; int i = get_global_id(0); i /= 2; p[i] = s;", Access::Write);
        row("S s = {0}; uchar i = get_global_id(0); p[i] = s;", Access::Write);
        row("S s = {0}; p += n; p[get_global_id(0)] = s;", Access::Write);
        row("size_t i = get_global_id(0); p[i].a = 1; p[i].v = 2;", Access::Write);
    }

    void accessIsWhatTheCodeDoes()
    {
        QFETCH(const QString, body);
        const Program program = analysed("typedef struct { int2 v; int a; int list[3]; } S;\n"
                                         "int get(global S* s) { return s->a; }\n"
                                         "void put(global int* to) { *to = 1; }\n"
                                         "global S* same(global S* s) { return s; }\n"
                                         "kernel void k(global S* p, int n) {" +
                                         body.toStdString() + "}");
        QVERIFY2(!hasErrors(program.diagnostics), describe(program.diagnostics).c_str());
        QTEST(program.kernels.at(0).parameters.at(0).access, "access");
        QTEST(program.kernels.at(0).parameters.at(0).fillsOwnElement, "fills");
    }

    void aWriteInsideABlockCounts()
    {
        const Folder folder;
        const Program program = analysed(
            {.files = {folder.write("k.cl", "kernel void k(global int* p) { ^{ *p = 1; }(); }")}, .standard = 200});
        QCOMPARE(program.kernels.at(0).parameters.at(0).access, Access::Write);
    }

    void layoutsFollowTheDevicesAddressWidth()
    {
        const std::string source =
            "typedef struct { char c; global int* p; size_t n; } S; kernel void k(global S* s) {}";
        QCOMPARE(analysed(source, Device{.addressBits = 64}).types.at("S").size, 24U);
        QCOMPARE(analysed(source, Device{.addressBits = 32}).types.at("S").size, 12U);
    }

    void clangSeesTheDevicesMacros()
    {
        const std::string source =
            "#if __OPENCL_VERSION__ == 300 && defined(cl_acme_x) && !defined(cl_khr_fp64)\nkernel void k() {}\n#endif";
        QCOMPARE(analysed(source, Device{.version = 300, .extensions = {"cl_acme_x"}}).kernels.size(), 1U);
        QCOMPARE(analysed(source).kernels.size(), 0U);
    }

    void errorsLeadIntoIncludesHoweverTheyWereSaved()
    {
        const Folder folder;
        const std::string header =
            folder.write("in clüde/b.h", "\xEF\xBB\xBF#pragma once\r\n// caf\xE9\r\nint f() {\r\n  return oops;\r\n}");
        const std::string main = folder.write("k.cl", "/* #include \"no.h\" */\r#include \\\r <b.h> /* two\r lines "
                                                      "*/\r#include \"b.h\"\r#line 900\rint g() { return ups; }");
        const Program program = analysed({{main}, {folder.path("in clüde")}});
        QCOMPARE(program.diagnostics.size(), 2U);
        QCOMPARE(program.diagnostics[0].place, (Place{header, 4, 10}));
        QCOMPARE(program.diagnostics[1].place, (Place{main, 7, 18}));
    }

    void macrosMakeKernelsAndNameIncludes()
    {
        const Folder folder;
        folder.write("template.h", "kernel void NAME(T)(global T* p) {}\n#undef T\n");
        const Program program = analysed(
            {{folder.write("a.cl", "#define JOIN(t) fill_##t\n#define NAME(t) JOIN(t)\n#define FILE \"template.h\""),
              folder.write(
                  "b.cl",
                  "// A licence.\nR\"cl(\n#define T int\n#include FILE\n#define T float\n#include FILE\n)cl\"\n")}});
        QCOMPARE(describe(program.diagnostics), "");
        QCOMPARE(joined(namesOf(program.kernels)), "fill_int, fill_float");
    }

    void conditionalsStayForTheDriver()
    {
        const Folder folder;
        folder.write("once.h", "#pragma once\nconstant int once = 1;\n");
        folder.write("vendor.h", "int onlyForOneVendor;\n");
        const Program program = analysed({{folder.write(
            "k.cl", "#ifdef ACME\n#include \"vendor.h\"\n#include \"once.h\"\n#include \"absent.h\"\n#endif\n"
                    "#include \"once.h\"\nint f() { return once; }")}});
        QCOMPARE(describe(program.diagnostics), "");
        VERIFY_HAS(program.code.text, "onlyForOneVendor");
        VERIFY_HAS(program.whyNoKernels(), "not defined: ACME.");
    }

    void aMissingIncludeIsAnErrorAtItsLine()
    {
        VERIFY_HAS(describe(analysed("\n#include \"absent.h\"\n").diagnostics),
                   "k.cl:2:2: error: cannot find the include 'absent.h'");
    }

    void guardedHeadersThatAllIncludeEachOtherStaySmall()
    {
        const Folder folder;
        std::string all;
        for (int i = 0; i < 40; ++i)
            all += "#include \"h" + std::to_string(i) + ".h\"\n";
        for (int i = 0; i < 40; ++i)
            folder.write("h" + std::to_string(i) + ".h",
                         QString("#ifndef H%1\n#define H%1\n%2typedef int T%1;\n#endif\n")
                             .arg(i)
                             .arg(all.c_str())
                             .toStdString());
        const Program program = analysed({{folder.write("k.cl", all)}});
        QCOMPARE(describe(program.diagnostics), "");
        QCOMPARE(program.types.size(), 40U);
    }

    void anEditedIncludeIsReadAgain()
    {
        const Folder folder;
        const Sources sources{{folder.write("k.cl", "#include \"t.h\"")}};
        QVERIFY(hasErrors(analysed(sources).diagnostics));
        folder.write("t.h", "typedef int T;");
        QCOMPARE(analysed(sources).types.at("T").size, 4U);
        folder.write("t.h", "typedef long T;");
        QCOMPARE(analysed(sources).types.at("T").size, 8U);
    }

    void sizesThatDifferBetweenDevicesAreExplained()
    {
        VERIFY_HAS(describe(analysed("kernel void k(size_t n) {}").diagnostics), "use uint, ulong or uchar");
        VERIFY_HAS(describe(analysed("typedef struct { bool on; } S; kernel void k(S s) {}").diagnostics),
                   "use uint, ulong or uchar");
        VERIFY_HAS(describe(analysed("kernel void k(global bool* on) {}").diagnostics),
                   "warning: 'on' points to data with a bool");
    }

    void whatIsPastALimitIsRefused()
    {
        const Folder folder;
        for (int i = 0; i < 70; ++i)
            folder.write(std::to_string(i), "#include \"" + std::to_string(i + 1) + "\"");
        VERIFY_HAS(refusalOf([&] { analysed({{folder.path("0")}}); }), "nested more than 64 deep");
        VERIFY_HAS(describe(analysed("#include \"k.cl\"").diagnostics), "includes itself");
        VERIFY_HAS(refusalOf([&] { analysed(std::string(33 << 20, ' ')); }), "the limit is 33554432 bytes");
        VERIFY_HAS(refusalOf([&] { analysed(std::string("\xFF\xFEk\0", 4)); }), "UTF-16");
        QString deep = "typedef struct { int a; } S0;";
        QString wide = deep;
        for (int i = 1; i < 70; ++i) {
            deep += QString("typedef struct { S%1 a; } S%2;").arg(i - 1).arg(i);
            wide += i < 25 ? QString("typedef struct { S%1 a, b; } S%2;").arg(i - 1).arg(i) : "";
        }
        VERIFY_HAS(refusalOf([&] { analysed(deep.toStdString()); }), "nested more than 64 deep");
        VERIFY_HAS(refusalOf([&] { analysed(wide.toStdString()); }), "more than 65536 fields");
    }
};

static const Suite sourcesSuite = Suite::of<SourcesTest>();
#include "SourcesTest.moc"
