#include "core/formats/DataWriter.h"
#include "tests/support/Support.h"

#include <filesystem>
#include <numeric>

using namespace kernlathe;
using namespace kernlathe::test;

/// .npy, CSV and raw files. NumPy makes the files that are read, and reads the files that are written.
class TablesTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    Warnings m_warnings;
    // struct { char tag; float3 at; short steps[2]; }
    const Type m_body{.kind = Type::Kind::Struct,
                      .name = "Body",
                      .size = 48,
                      .align = 16,
                      .fields = {{"tag", 0, scalarType(Scalar::Char)},
                                 {"at", 16, vectorType(Scalar::Float, 3)},
                                 {"steps", 32, arrayType(scalarType(Scalar::Short), 2)}}};
    const Type m_pair{.kind = Type::Kind::Struct,
                      .name = "Pair",
                      .size = 8,
                      .align = 4,
                      .fields = {{"mass", 0, scalarType(Scalar::Float)}, {"speed", 4, scalarType(Scalar::Float)}}};

    Array read(const std::string& name, std::optional<Type> element = {}, std::optional<Extent> extent = {},
               uint64_t rowAlign = 1)
    {
        return readData(m_folder.path(name), {std::move(element), std::move(extent), rowAlign}, m_warnings);
    }

    static std::string numbersOf(const Array& array)
    {
        std::vector<std::string> numbers;
        for (uint64_t i = 0; i < array.shape.count(); ++i) {
            for (const Leaf& leaf : leavesOf(array.shape.element))
                numbers.push_back(toString(load(leaf.scalar, array.at(i) + leaf.offset), leaf.scalar));
        }
        return toString(array.shape.extent) + ": " + joined(numbers, " ");
    }

private Q_SLOTS:
    void initTestCase() { std::filesystem::copy(KERNLATHE_SOURCE_DIR "/tests/cases/files", m_folder.path()); }

    void init() { m_warnings.clear(); }

    void npyOfEveryTypeOrderAndEndiannessIsRead()
    {
        python(m_folder, "for t in 'i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8'.split():\n"
                         " for e in '<>':\n"
                         "  for o in 'CF': np.save(t + e + o, np.arange(12).reshape(2, 2, 3).astype(e + t, order=o))");
        const std::vector<std::string_view> codes = split("i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8");
        for (size_t i = 0; i < codes.size(); ++i) {
            for (const char* variant : {"<C", "<F", ">C", ">F"}) {
                const std::string name = std::string(codes[i]) + variant + ".npy";
                QCOMPARE(read(name).shape.element.scalar, numericScalars.at(i));
                QCOMPARE(numbersOf(read(name)), "3x2x2: 0 1 2 3 4 5 6 7 8 9 10 11");
                QCOMPARE(numbersOf(read(name, builtInType("float3"), {}, 64)), "2x2: 0 1 2 3 4 5 6 7 8 9 10 11");
            }
        }
        QCOMPARE(joined(m_warnings), "");
    }

    void recordsMatchStructsByName()
    {
        python(m_folder, "a = np.array([((7, 8), 1, (.5, 1.5, 2.5)), ((9, 10), -2, (3, 4, 5))], [('steps', '>i8', 2), "
                         "('TAG', 'i1'), ('at', 'f8', 3)])\n"
                         "np.save('bodies', a); np.save('few', np.ones(2, [('tag', 'i1')]))");
        const Array bodies = read("bodies.npy", m_body);
        QCOMPARE(numbersOf(bodies), "2: 1 0.5 1.5 2.5 7 8 -2 3 4 5 9 10");
        QCOMPARE(joined(m_warnings), "");
        QCOMPARE(numbersOf(read("few.npy", m_body)), "2: 1 0 0 0 0 0 1 0 0 0 0 0");
        VERIFY_HAS(joined(m_warnings), "lacks these fields of 'Body', which are zero: at, steps");
        VERIFY_HAS(refusalOf([&] { read("few.npy", m_pair); }), "none of the fields of 'Pair'");
        writeData({{m_folder.path("out.NPY"), bodies}}, m_warnings);
        QCOMPARE(python(m_folder, "a = np.load('out.NPY'); print(a.dtype.names, a.itemsize, a.dtype.fields['at'][1], "
                                  "a['at'][1], a['steps'][0])"),
                 "('tag', 'at', 'steps') 48 16 [3. 4. 5.] [7 8]\n");
    }

    void fieldsNamedAfterLanesFillThoseLanes()
    {
        python(m_folder, "np.save('yx', np.array([(1, 2)], [('y', 'f4'), ('x', 'f4')]))\n"
                         "np.save('at', np.array([((3, 1, 2),)], [('at', [('z', 'f4'), ('x', 'f4'), ('y', 'f4')])]))");
        QCOMPARE(numbersOf(read("yx.npy", builtInType("float2"))), "1: 2 1");
        QCOMPARE(numbersOf(read("at.npy", m_body)), "1: 0 1 2 3 0 0");
    }

    void aFlatFileFillsVectors()
    {
        python(m_folder,
               "a = np.arange(12, dtype='f4'); np.save('flat', a); np.save('column', a.astype('>f8')[:, None]); "
               "np.savetxt('column.csv', a); np.savetxt('row.csv', a[None], delimiter=',')");
        for (const char* name : {"flat.npy", "column.npy", "column.csv", "row.csv"}) {
            QCOMPARE(numbersOf(read(name, builtInType("float4"))), "3: 0 1 2 3 4 5 6 7 8 9 10 11");
            QCOMPARE(numbersOf(read(name, builtInType("float3"), Extent{2, 2})), "2x2: 0 1 2 3 4 5 6 7 8 9 10 11");
            VERIFY_HAS(refusalOf([&] { read(name, builtInType("float8")); }), "'float8'");
        }
        QCOMPARE(joined(m_warnings), "");
    }

    void npyOfSeveralBlocksKeepsItsOrder()
    {
        python(m_folder, "a = np.arange(210 * 170 * 6, dtype='i8').reshape(210, 170, 2, 3)\n"
                         "np.save('c', a); np.save('f', np.asfortranarray(a)); np.save('same', a.astype('i4'))");
        for (const char* name : {"c.npy", "f.npy", "same.npy"}) {
            const Array array = read(name, arrayType(arrayType(scalarType(Scalar::Int), 3), 2), {}, 256);
            QCOMPARE(toString(array.shape.extent), "170x210");
            std::vector<int32_t> row(170 * 6);
            for (uint64_t y = 0; y < 210; ++y) {
                std::iota(row.begin(), row.end(), y * row.size());
                QVERIFY2(std::memcmp(array.row(y), row.data(), array.shape.rowBytes()) == 0, name);
            }
        }
    }

    void whatFollowsAnNpyIsMentioned()
    {
        python(m_folder, "with open('two.npy', 'wb') as f: np.save(f, [1, 2]); np.save(f, [3])\n"
                         "with open('more.npy', 'wb') as f: np.save(f, [1, 2]); f.write(bytes(8))");
        QCOMPARE(numbersOf(read("two.npy")), "2: 1 2");
        read("more.npy");
        VERIFY_HAS(m_warnings.at(0), "several arrays");
        VERIFY_HAS(m_warnings.at(1), "goes on for 8 bytes");
    }

    void numPysFloat16IsToldFromOpenCls()
    {
        python(m_folder, "for n in 5, 32: np.save(str(n), np.ones(n, 'f2'))\nnp.save('rows', np.ones((2, 16), 'f2'))");
        for (const char* name : {"5.npy", "32.npy"})
            VERIFY_HAS(refusalOf([&] { read(name, builtInType("float16")); }),
                       "16 floats. Declare the parameter as a pointer to half");
        QCOMPARE(read("rows.npy", builtInType("float16")).shape.count(), 2U);
        VERIFY_HAS(joined(m_warnings), "which OpenCL calls half");
    }

    void anExpectationWithAToleranceMayBeRounded()
    {
        Workbench bench;
        python(bench.folder, "np.save('third', np.full(4, 1 / 3))");
        const auto remarks = [&](const std::string& tolerance) {
            const Report report =
                bench.run("kernel void k(global float* a) { a[get_global_id(0)] = 1.0f / 3; }",
                          "[data.a]\ncount = 4\n[[step]]\nkernel = 'k'\nglobal = [4]\nargs = { a = 'a' }\n"
                          "[expect.a]\nfile = 'third.npy'\n" +
                              tolerance);
            return std::string(statusName(report.status)) + describe(report.diagnostics);
        };
        VERIFY_HAS(remarks(""), "were rounded");
        for (const char* tolerance : {"abs = 1e-6", "rel = 1e-6", "ulp = 2"}) {
            const std::string said = remarks(tolerance);
            QVERIFY2(said.starts_with(statusName(Status::Ok)) && said.find("rounded") == npos, said.c_str());
        }
    }

    void npyIsWrittenWithoutPadding()
    {
        python(m_folder,
               "np.save('in', np.arange(18, dtype='f4').reshape(2, 3, 3)); np.save('gray', np.full((2, 3), 51, 'u1'))");
        writeData({{m_folder.path("a.npy"), read("in.npy", builtInType("float3"), {}, 256)},
                   {m_folder.path("b.npy"), read("gray.npy", pixelTypeNamed("grayf"))}},
                  m_warnings);
        QCOMPARE(
            python(
                m_folder,
                "b = np.load('b.npy'); print(np.array_equal(np.load('a.npy'), np.load('in.npy')), b.shape, b[0, 0])"),
            "True (2, 3) 0.2\n");
    }

    void npyThatDoesNotSuitIsExplained()
    {
        python(m_folder, "np.save('f', np.array([[1, 2, 0.1], [4, 5, 6]])); np.save('s', np.array(['a'])); "
                         "np.save('e', np.zeros(0))");
        VERIFY_HAS(refusalOf([&] { read("f.npy", builtInType("int")); }), "at x=2, y=0, 0.1 does not fit an int");
        VERIFY_HAS(refusalOf([&] { read("f.npy", builtInType("double"), Extent{2, 3}); }),
                   "holds 3x2 elements of double, not 2x3");
        VERIFY_HAS(refusalOf([&] { read("f.npy", builtInType("double4")); }), "holds 4 numbers");
        VERIFY_HAS(refusalOf([&] { read("s.npy"); }), "'<U1' is not a number");
        VERIFY_HAS(refusalOf([&] { read("e.npy"); }), "no elements");
        m_folder.write("cut.npy", m_folder.read("f.npy").substr(0, 150));
        VERIFY_HAS(refusalOf([&] { read("cut.npy"); }), "cut short");
        read("f.npy", builtInType("float"));
        VERIFY_HAS(joined(m_warnings), "loses precision");
    }

    void csvAsPeopleSaveItGivesTheSameNumbers_data()
    {
        QTest::addColumn<QByteArray>("text");
        for (const char* text : {"1.5,2\n-3,40\n",
                                 "mass,speed\n1.5,2\n-3,40",
                                 "Speed , MASS\r\n2, 1.5\r\n40, -3\r\n",
                                 "1.5,2\r-3,40\r",
                                 "\xEF\xBB\xBFmass;speed\n1,5;2\n-3;40\n",
                                 "1.5\t2\n-3\t4e1\n",
                                 "  1.5   2\n -3  +40\n",
                                 "1.5|2\n-3|40\n",
                                 "Results of 2024,\n,\nmass,speed\n1.5,2\n\n,\n-3,40\n\n",
                                 "\"mass\",\"speed\"\n\"1.5\",\"2\"\n\"-3\",\"40\"\n",
                                 "sep=;\n1.5;2;\n-3;40;\n",
                                 "# made by a script\n1.5,2\n-3,40\n",
                                 "\"1,5\",2\n\u22123,40\n",
                                 ",mass,speed\n0,1.5,2\n1,-3,40\n",
                                 ",1.5,2\n,-3,40\n",
                                 "name,mass,speed\nAda,1.5,2\n\"B, b\",-3,40\n",
                                 "# speed,mass\n2,1.5\n40,-3\n",
                                 "# speed mass\n2,1.5\n40,-3\n",
                                 "#speed,mass\n2 1.5\n40 -3\n",
                                 "# columns: speed, mass\n# m/s, kg\n2,1.5\n40,-3\n",
                                 "speed,mass\nm/s,kg\n2,1.5\n40,-3\n",
                                 "speed [m/s],mass (kg)\n2,1.5\n40,-3\n",
                                 "speed,mass,note\n2,1.5,\n40,-3,fast\n",
                                 "#,speed,mass\n1,2,1.5\n2,40,-3\n",
                                 "colour;mass;speed\n#000000;1,5;2\n#112233;-3;40\n",
                                 "name speed mass\nAda 2 1.5\nBob 40 -3\n",
                                 "1.5,2\r\r\n-3,40\r\r\n",
                                 "1.5 \t2\n  # a remark\n-3\t 40\n",
                                 "1.5\n2\n-3\n40\n",
                                 "code;mass;speed\n1,234;1.5;2\n1,5;-3;40\n"})
            QTest::newRow(QByteArray(text).toPercentEncoding(",;.| ")) << QByteArray(text);
    }

    void csvAsPeopleSaveItGivesTheSameNumbers()
    {
        QFETCH(const QByteArray, text);
        m_folder.write("t.CSV", text.toStdString());
        QCOMPARE(numbersOf(read("t.CSV", m_pair)), "2: 1.5 2 -3 40");
    }

    void csvThatIsWrongOrAmbiguousSaysWhy()
    {
        const auto refusal = [&](std::string_view text, const char* type = "float") {
            m_folder.write("t.csv", text);
            return refusalOf([&] { read("t.csv", builtInType(type)); });
        };
        VERIFY_HAS(refusal("1,2\n3\n"), "line 2 has 1 value, and line 1 has 2");
        VERIFY_HAS(refusal("1,2,3\n4,,6\n"), "line 2, column 2 is empty");
        VERIFY_HAS(refusal("1,2x\n3,4\n"), "line 1, column 2: '2x' is not a number");
        VERIFY_HAS(refusal("a\n1\nn/a\n"), "line 3, column 1: 'n/a' is not a number");
        VERIFY_HAS(refusal("1,234;5\n"), "could mark decimals or thousands");
        VERIFY_HAS(refusal("1,5;1.234\n"), "other cells have a decimal comma");
        VERIFY_HAS(refusal("value\n1,5\n2,5\n"), "names one column");
        VERIFY_HAS(refusal("1\n300\n", "uchar"), "line 2: 300 does not fit a uchar");
        VERIFY_HAS(refusal("1,2,3\n", "float2"), "one 'float2' takes 2");
        VERIFY_HAS(refusal("1,2\n#DIV/0!,3\n"), "line 2, column 1: '#DIV/0!' is not a number");
        VERIFY_HAS(refusal("#N/A\n3\n"), "line 1, column 1: '#N/A' is not a number");
        VERIFY_HAS(refusal("a,b\n,2\n3,4\n"), "line 2, column 1 is empty");
        VERIFY_HAS(refusal("a,b\n"), "no row of numbers");
        VERIFY_HAS(refusal(" \n"), "no row of numbers");
        VERIFY_HAS(refusal("1\n2\n\"\"\n"), "line 3, column 1 is empty");
        VERIFY_HAS(refusal("v\nNone\n2\n"), "line 2, column 1: 'None' is not a number");
        VERIFY_HAS(refusal("NA,NA\n1,2\n"), "line 1, column 1: 'NA' is not a number");
        VERIFY_HAS(refusal("$5\n6\n"), "line 1, column 1: '$5' is not a number");
        VERIFY_HAS(refusal("c,v\n#f00,1\n"), "Lines that start with # are comments");
        VERIFY_HAS(refusal("1,5\n2,05\n"), "line 2: '2,05' could be one number or two");
        VERIFY_HAS(refusal("1,5\n2\n"), "If the comma is a decimal one");
        VERIFY_HAS(refusal(",,1\n,2,3\n"), "line 1, column 2 is empty");
        VERIFY_HAS(refusal("x,y,note\n1,2,\"a\n3,4,b\n", "float2"), "line 2 opens a quote");
        VERIFY_HAS(refusal("y,x\nfirst,1,2\n3,4,5\n", "float2"), "line 1 names 2 columns");
        VERIFY_HAS(refusalOf([&] { read("pyempty.csv", builtInType("float")); }), "line 3, column 1 is empty");
        VERIFY_HAS(refusalOf([&] { read("firstna.csv", builtInType("float")); }), "line 1, column 1: 'NA'");
    }

    void csvSaysWhatItLeftOutOrGuessed_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("numbers");
        QTest::addColumn<QString>("warning");
        const auto row = [](const QByteArray& text, const char* type, const char* numbers, const char* warning) {
            QTest::newRow(type + (" " + text.toPercentEncoding(",;.|# "))) << text << type << numbers << warning;
        };
        row("v\n1\n\n3\n\n", "float", "2: 1 3", "line 3 has no values");
        row("a,b\n1,2\n,\n3,4\n,\n", "float", "2x2: 1 2 3 4", "move up. The same goes for 1 later line");
        row("1.5,2\n#3,4\n5,6\n", "float", "2x2: 1.5 2 5 6", "line 2 looks like a row");
        row("1\n#####\n3\n", "float", "2: 1 3", "line 2 looks like a row");
        row("v\nabc\n2\n", "float", "1: 2", "line 2 could be a row");
        row("5 kg\n2\n", "float", "1: 2", "line 1 could be a row");
        row("x,y\nlost,lost\n1,2\n", "float2", "1: 1 2", "line 2 could be a row");
        row("# y and x, in metres\n1 2\n", "float2", "1: 1 2", "not used as a header");
        row("name,v\nAda,1\nBob,2\n", "float", "2: 1 2", "hold no numbers, and are left out: name");
        row("v,note\n1,\n2\n", "float", "2: 1 2", "left out: note");
        row("v;\n1,5;\n2;\n", "float", "2: 1.5 2", "");
        row("1,000.5\n2,250.5\n", "float", "2x2: 1 0.5 2 250.5", "line 1 seems to have a thousands separator");
        row("a,b\n1,5,2,5\n", "float", "4: 1 5 2 5", "names 2 columns, but the rows have 4");
        row("n/a,none of these\n1.5,2\n", "float", "2: 1.5 2", "line 1 could be a row");
        row("0,1\n1.5,2.0\n", "float2", "2: 0 1 1.5 2", "only numbers the columns");
        row("1,5\n2,25\n", "float", "2x2: 1 5 2 25", "'1,5' could be one number or two");
        row("1,234\n5,678\n", "int", "2x2: 1 234 5 678", "marks thousands");
        row("9007199254740993.0\n", "long", "1: 9007199254740992", "may have been rounded");
        row("sep=,\n1,5\n2,25\n", "float", "2x2: 1 5 2 25", "");
        row("sep=;\n1,5\n2,25\n", "float", "2: 1.5 2.25", "");
        row("1,5\n2,25\n", "int", "2x2: 1 5 2 25", "");
        row("1,5\n2,25\n", "float2", "2: 1 5 2 25", "");
        row("Results of 2024\n\nv\n1\n# a remark\n2\n\n", "float", "2: 1 2", "");
        row("Na,K\n1,2\n\n3,4\n", "float", "2x2: 1 2 3 4", "");
    }

    void csvSaysWhatItLeftOutOrGuessed()
    {
        QFETCH(const QByteArray, text);
        QFETCH(const QString, type);
        QFETCH(const QString, warning);
        m_folder.write("t.csv", text.toStdString());
        QTEST(QString::fromStdString(numbersOf(read("t.csv", builtInType(type.toStdString())))), "numbers");
        VERIFY_HAS(joined(m_warnings), warning.toStdString());
        QCOMPARE(m_warnings.size(), warning.isEmpty() ? 0U : 1U);
    }

    void aHashMayStartAHeaderOrALabel()
    {
        const Type particle{.kind = Type::Kind::Struct,
                            .name = "P",
                            .size = 16,
                            .align = 8,
                            .fields = {{"id", 0, scalarType(Scalar::Int)},
                                       {"mass", 4, scalarType(Scalar::Float)},
                                       {"at", 8, vectorType(Scalar::Float, 2)}}};
        QCOMPARE(numbersOf(read("npsave.csv", particle)), "1: 1 2 3 4");
        QCOMPARE(joined(m_warnings), "");
        QCOMPARE(numbersOf(read("colour.csv", particle)), "2: 1 2 3 4 5 6 7 8");
    }

    void theDatasSizeSettlesADoubtfulComma()
    {
        QCOMPARE(numbersOf(read("deccomma.csv", builtInType("float"), Extent{6})), "6: 1 5 2 25 3 75");
        QCOMPARE(joined(m_warnings), "");
        VERIFY_HAS(refusalOf([&] { read("deccomma.csv", builtInType("float"), Extent{3}); }), "a decimal one");
    }

    void theLimitOfTitlesIsExact()
    {
        std::string titles;
        for (int i = 0; i < 200; ++i)
            titles += "A title\n\n# Comments and empty lines do not count.\n";
        m_folder.write("t.csv", titles + "1;2\n");
        QCOMPARE(numbersOf(read("t.csv", m_pair)), "1: 1 2");
        m_folder.write("t.csv", titles + "One more\n1;2\n");
        VERIFY_HAS(refusalOf([&] { read("t.csv", m_pair); }), "200 rows of titles, which is the limit");
    }

    void csvIsWrittenExactly()
    {
        m_folder.write("in.csv", "18446744073709551615,1\n9007199254740993,0\n");
        m_folder.write("pairs.csv", "0.1,nan\n-inf,1e-30\n");
        writeData({{m_folder.path("a.csv"), read("in.csv", builtInType("ulong"))},
                   {m_folder.path("b.csv"), read("pairs.csv", m_pair)}},
                  m_warnings);
        QCOMPARE(m_folder.read("a.csv"), m_folder.read("in.csv"));
        QCOMPARE(m_folder.read("b.csv"), "mass,speed\n0.1,nan\n-inf,1e-30\n");
    }

    void rawBytesMustBeWholeElements()
    {
        m_folder.write("r.bin", "P5 \1\2\3");
        QCOMPARE(numbersOf(read("r.bin", builtInType("uchar"), Extent{3, 2}, 16)), "3x2: 80 53 32 1 2 3");
        VERIFY_HAS(refusalOf([&] { read("r.bin", builtInType("int")); }), "6 bytes are not a whole number of int");
        VERIFY_HAS(refusalOf([&] { read("r.bin", builtInType("short"), Extent{4}); }), "4 short takes 8");
    }
};

static const Suite tablesSuite = Suite::of<TablesTest>();
#include "TablesTest.moc"
