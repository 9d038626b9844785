#include "tests/support/Support.h"

#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

class TypesTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    /// Structs S0, S1 and so on, each of which may hold earlier ones.
    static QString randomStructs(std::mt19937& random, int count)
    {
        const auto pick = [&](std::initializer_list<const char*> choices) {
            return QString(choices.begin()[random() % choices.size()]);
        };
        QString source = "typedef enum { Low, High = 70000 } Level;\ntypedef short Wide __attribute__((aligned(8)));\n";
        for (int s = 0; s < count; ++s) {
            source += "typedef " + pick({"struct", "struct", "struct", "union"}) + " {";
            for (uint32_t f = 0, fields = 1 + random() % 5; f < fields; ++f) {
                QString type =
                    pick({"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"}) +
                    pick({"", "", "", "2", "3", "4", "8", "16"});
                if (random() % 4 == 0)
                    type = s > 0 && random() % 3 != 0 ? QString("S%1").arg(random() % std::min(s, 12))
                                                      : pick({"Level", "Wide"});
                source += QString(" %1 f%2%3%4;")
                              .arg(type)
                              .arg(f)
                              .arg(type == "Wide" ? "" : pick({"", "", "", "[3]", "[2][2]"}),
                                   pick({"", "", "", "", "", " __attribute__((aligned(32)))"}));
            }
            source += QString(" } %1 S%2;\n")
                          .arg(pick({"", "", "__attribute__((packed))", "__attribute__((aligned(64)))"}))
                          .arg(s);
        }
        return source;
    }

private Q_SLOTS:
    void layoutsOfRandomStructsAreTheDevices_data()
    {
        QTest::addColumn<QString>("runtime");
        QTest::addColumn<int>("seed");
        QTest::newRow("PoCL") << "pocl" << 1;
        QTest::newRow("Oclgrind") << "oclgrind" << 2;
    }

    void layoutsOfRandomStructsAreTheDevices()
    {
        QFETCH(const QString, runtime);
        QFETCH(const int, seed);
        constexpr int count = 60;
        std::mt19937 random(seed);
        const Device device = m_bench.device(runtime.toStdString());
        const QString structs = randomStructs(random, count);
        Report build;
        const std::shared_ptr<const Program> program =
            m_bench.runner.compile({{m_bench.folder.write("structs.cl", structs.toStdString())}}, device, build);

        // The device works out the size, the alignment and the address of each field and of its last number.
        QString body;
        std::vector<uint64_t> clangs;
        const auto compare = [&](const QString& onDevice, uint64_t byClang) {
            body += QString("out[%1] = %2;\n").arg(clangs.size()).arg(onDevice);
            clangs.push_back(byClang);
        };
        for (int s = 0; s < count; ++s) {
            const QString name = QString("S%1").arg(s);
            const Type& type = program->types.at(name.toStdString());
            const auto offsetOf = [&](const std::string& member) {
                return QString("(global char*)&((global %1*)out)->%2 - (global char*)out").arg(name, member.c_str());
            };
            compare("sizeof(" + name + ")", type.size);
            compare("__alignof__(" + name + ")", type.align);
            for (const Field& field : type.fields)
                compare(offsetOf(field.name), field.offset);
            const std::string last = leafNamesOf(type).back();
            if (last.ends_with(']') || last.substr(last.rfind('.') + 1).starts_with('f'))
                compare(offsetOf(last), leavesOf(type).back().offset);
        }
        const Project project =
            m_bench.project((structs + "kernel void k(global ulong* out) {\n" + body + "}").toStdString(),
                            "[data.out]\ncount = " + std::to_string(clangs.size()) +
                                "\n[[step]]\nkernel = 'k'\nglobal = 1\nargs.out = 'out'");
        const Report report = m_bench.projects.run(project, device, {{"out"}});
        VERIFY_STATUS(report, Ok);
        QCOMPARE(numbersIn<uint64_t>(report.outputs.at("out")), clangs);
    }

    void everyScalarAndVectorArrivesByValue()
    {
        QString source = "kernel void k(global double* out";
        QString arguments;
        QString body;
        QStringList expected;
        for (const Scalar scalar : numericScalars) {
            for (const char* lanes : {"", "2", "3", "8"}) {
                if (scalar == Scalar::Half)
                    continue;
                const QString name = QString("a%1").arg(expected.size());
                const QString value = toString(isSignedInteger(scalar) ? lowestOf(scalar) : highestOf(scalar)).c_str();
                source += QString(", %1%2 %3").arg(nameOf(scalar).data(), lanes, name);
                arguments += QString("%1 = '%2'\n").arg(name, value);
                body += QString("out[%1] = %2%3;")
                            .arg(expected.size())
                            .arg(name, *lanes == 0 ? "" : QString(".s%1").arg(lanes[0] - '1'));
                expected << "'" + value + "'";
            }
        }
        const Report report =
            m_bench.run((source + ") {" + body + "}").toStdString(),
                        ("[data.out]\ncount = 40\n[[step]]\nkernel = 'k'\nglobal = 1\n[step.args]\nout = 'out'\n" +
                         arguments + "[expect.out]\nvalues = [" + expected.join(",") + "]")
                            .toStdString());
        VERIFY_STATUS(report, Ok);
    }

    void halvesArriveByValue()
    {
        const Report report = m_bench.run("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half4* "
                                          "out, half3 v, half h) { *out = (half4)(v, h); }",
                                          "[data.out]\ncount = 1\n[[step]]\nkernel = 'k'\nglobal = 1\nargs = { out = "
                                          "'out', v = [1, -2.5, 65504], h = 0.25 }\n"
                                          "[expect.out]\nfill = [1, -2.5, 65504, 0.25]",
                                          "oclgrind");
        VERIFY_STATUS(report, Ok);
    }

    void enumsUnionsHalvesAndPointersToArraysWork()
    {
        const Report report = m_bench.run(R"(
            typedef enum { Slow = 3, Fast = -9 } Mode;
            struct Inner { short s[2]; };
            typedef struct __attribute__((packed)) { char c; union { uint bits; float real; }; struct Inner inner[2]; Mode mode; } Item;
            kernel void k(global const Item* items, constant float (*grid)[3], global const half* halves, global int* none, Mode mode, global float* out) {
                out[0] = items[1].bits == 0x3fc00000; out[1] = items[1].inner[1].s[1]; out[2] = items[1].mode + items[0].mode;
                out[3] = grid[1][2]; out[4] = vload_half(1, halves); out[5] = none == 0; out[6] = mode; out[7] = COUNT + sizeof(Item);
            })",
                                          R"(
            defines = { COUNT = "{items.count * n}" }
            [params]
            n = "m - 1"
            m = { value = 11, min = 0, max = 20, tune = [11, 12] }
            [data]
            items = { type = "Item", values = [{}, { real = 1.5, inner = [{}, { s = [4, -5] }], mode = "Fast" }] }
            grid = { type = "float[3]", count = 2, formula = [0, 0, "i + 0.25"] }
            halves = { type = "half", values = [0, 0.333] }
            out = { count = 8 }
            [[step]]
            kernel = "k"
            global = 1
            args = { items = "items", grid = "grid", halves = "halves", none = { null = true }, mode = "Slow", out = "out" }
            [expect.out]
            values = [1, -5, -9, 1.25, 0.3330078125, 1, 3, 37])");
        VERIFY_STATUS(report, Ok);
    }

    void imagesOfEveryKindAndLayoutRoundTrip_data()
    {
        QTest::addColumn<QString>("runtime");
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QString>("data");
        QTest::addColumn<QString>("formula");
        const auto row = [](const char* runtime, const char* kind, const char* data, const char* formula) {
            QTest::addRow("%s %s %s", runtime, kind, data) << runtime << kind << data << formula;
        };
        for (const char* runtime : {"pocl", "oclgrind", "rusticl"}) {
            row(runtime, "image2d_t", "pixels = 'rgb8'\nsize = [5, 3]\nrow_align = 32", "['i', 'i + 100', 7]");
            row(runtime, "image2d_t", "pixels = 'gray16'\nsize = [5, 3]", "'1000 * i'");
        }
        row("pocl", "image2d_t", "pixels = 'bgra8'\nsize = [5, 3]", "[1, 2, 'i', 4]");
        row("pocl", "image2d_t", "type = 'float2'\nsize = [5, 3]", "['i - 3.5', 1e9]");
        row("pocl", "image1d_t", "pixels = 'rgbaf'\ncount = 9", "['i', -2, 3, 0.5]");
        row("pocl", "image1d_buffer_t", "pixels = 'rgba8'\ncount = 9", "['i', 2, 3, 4]");
        row("pocl", "image1d_array_t", "pixels = 'rgba8'\nsize = [4, 3]", "['x', 'y', 3, 4]");
        row("pocl", "image3d_t", "pixels = 'rgba8'\nsize = [3, 4, 5]", "['x', 'y', 'z', 'i']");
        row("pocl", "image2d_array_t", "pixels = 'rgba16'\nsize = [3, 4, 5]", "['x', 'y', 'z', 'i']");
    }

    void imagesOfEveryKindAndLayoutRoundTrip()
    {
        QFETCH(const QString, runtime);
        QFETCH(const QString, kind);
        QFETCH(const QString, data);
        QFETCH(const QString, formula);
        const bool isLine = kind == "image1d_t" || kind == "image1d_buffer_t";
        const QString at =
            isLine ? "(int)p.x" : QString(kind == "image2d_t" || kind == "image1d_array_t" ? "p.xy" : "p");
        const QString source =
            QString("%3kernel void k(read_only %1 a, write_only %1 b) {\n"
                    "int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);\n"
                    "write_imagef(b, %2, read_imagef(a, %2)); }")
                .arg(kind, at, kind == "image3d_t" ? "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n" : "");
        const QString toml = QString("[data.a]\n%1\nformula = %2\n[data.b]\nlike = 'a'\n[[step]]\nkernel = 'k'\nglobal "
                                     "= ['a.width', 'a.height', 'a.depth']\n"
                                     "args = { a = 'a', b = 'b' }\n[expect.b]\nformula = %2")
                                 .arg(data, formula);
        const Report report = m_bench.run(source.toStdString(), toml.toStdString(), runtime.toStdString());
        VERIFY_STATUS(report, Ok);
    }

    void oneDataCanBeABufferAndThenAnImage()
    {
        const Report report = m_bench.run(R"(
            kernel void paint(global uchar* p) { p[get_global_id(0)] = 51 * get_global_id(0); }
            kernel void look(read_only image2d_t p, sampler_t smooth, read_only image2d_t raw, global float4* out) {
                out[0] = read_imagef(p, smooth, (float2)(1.5f, 0.5f));
                out[1] = convert_float4(read_imagei(raw, (int2)(0)));
            })",
                                          R"(
            [data]
            p = { pixels = "bgr8", size = [2, 1] }
            raw = { type = "short4", size = [1, 1], fill = [-300, 2, 3, 4] }
            out = { count = 2 }
            [[step]]
            kernel = "paint"
            global = "p.bytes"
            args.p = "p"
            [[step]]
            kernel = "look"
            global = 1
            args = { p = "p", smooth = { normalized = true, address = "repeat", filter = "linear" }, raw = "raw", out = "out" }
            [expect.out]
            values = [[0.7, 0.5, 0.3, 1], [-300, 2, 3, 4]]
            abs = 0.001)");
        VERIFY_STATUS(report, Ok);
    }

    void theDriverWinsOverClang()
    {
        // PoCL compiles for x86, and Clang here for SPIR.
        const Report report = m_bench.run(
            "#define HAS(x) __has_builtin(x)\n#if !HAS(__builtin_ia32_pause)\n#error not for you\n#endif\ntypedef "
            "struct { int a, b; } S;\n"
            "kernel void k(global const int2* in, global S* out, float f, S s) { out->b = in->y * f + s.b; }",
            "[data]\nin = { values = [[1, 4]] }\nout = { count = 1 }\n[[step]]\nkernel = 'k'\nglobal = 1\n"
            "args = { in = 'in', out = 'out', f = 2.5, s = { b = 1 } }\n[expect.out]\nvalues = [{ b = 11 }]");
        VERIFY_STATUS(report, Ok);
        VERIFY_HAS(describe(report.diagnostics),
                   "k.cl:3:2: warning: the driver accepts this source, but Clang does not");
    }

    void everyDriversErrorsLeadToTheUsersLine()
    {
        const std::string header =
            m_bench.folder.write("a folder/é.h", "\xEF\xBB\xBF// One.\r\nint f() { return missing; }\r\n");
        for (const char* runtime : {"pocl", "rusticl", "oclgrind"}) {
            const Report report =
                m_bench.run("\n\n#include \"é.h\"\nkernel void k() {}",
                            "include = ['a folder']\ndefines.A = 1\n[[step]]\nkernel = 'k'\nglobal = 1", runtime);
            VERIFY_STATUS(report, BuildFailed);
            QCOMPARE(std::ranges::count(report.diagnostics, Severity::Error, &Diagnostic::severity), 1);
            QCOMPARE(report.diagnostics[0].place, (Place{header, 2, 18}));
            QVERIFY(report.diagnostics[0].logLine > 0);
        }
    }
};

static const Suite typesSuite = Suite::of<TypesTest>();
#include "TypesTest.moc"
