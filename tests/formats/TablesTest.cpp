#include "core/formats/DataWriter.h"
#include "tests/support/Support.h"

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
                         "np.save('bodies', a); np.save('few', np.zeros(2, [('tag', 'i1')]))");
        const Array bodies = read("bodies.npy", m_body);
        QCOMPARE(numbersOf(bodies), "2: 1 0.5 1.5 2.5 7 8 -2 3 4 5 9 10");
        VERIFY_HAS(refusalOf([&] { read("few.npy", m_body); }), "no field 'at'");
        writeData({{m_folder.path("out.NPY"), bodies}}, m_warnings);
        QCOMPARE(python(m_folder, "a = np.load('out.NPY'); print(a.dtype.names, a.itemsize, a.dtype.fields['at'][1], "
                                  "a['at'][1], a['steps'][0])"),
                 "('tag', 'at', 'steps') 48 16 [3. 4. 5.] [7 8]\n");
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
        for (const char* text :
             {"1.5,2\n-3,40\n", "mass,speed\n1.5,2\n-3,40", "Speed , MASS\r\n2, 1.5\r\n40, -3\r\n", "1.5,2\r-3,40\r",
              "\xEF\xBB\xBFmass;speed\n1,5;2\n-3;40\n", "1.5\t2\n-3\t4e1\n", "  1.5   2\n -3  +40\n", "1.5|2\n-3|40\n",
              "Results of 2024,\n,\nmass,speed\n1.5,2\n\n,\n-3,40\n\n",
              "\"mass\",\"speed\"\n\"1.5\",\"2\"\n\"-3\",\"40\"\n", "sep=;\n1.5;2;\n-3;40;\n",
              "# made by a script\n1.5,2\n-3,40\n", "\"1,5\",2\n\u22123,40\n", ",mass,speed\n0,1.5,2\n1,-3,40\n",
              ",1.5,2\n,-3,40\n", "name,mass,speed\nAda,1.5,2\n\"B, b\",-3,40\n"})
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
        VERIFY_HAS(refusalOf([&] { read("r.bin", builtInType("int")); }), "6 bytes are no whole number of int");
        VERIFY_HAS(refusalOf([&] { read("r.bin", builtInType("short"), Extent{4}); }), "4 short takes 8");
    }
};

static const Suite tablesSuite = Suite::of<TablesTest>();
#include "TablesTest.moc"
