#include "tests/support/Capturing.h"

#include <filesystem>

using namespace kernlathe;
using namespace kernlathe::test;

/// `import`, on folders that these tests write in the Intercept Layer's format.
class ImportTest : public QObject {
    Q_OBJECT

    template <typename T>
    static std::string bytesOf(const std::vector<T>& values)
    {
        return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
    }

    using Files = std::map<std::string, std::string>;

    static Files withEverything(const std::string& end)
    {
        const std::string handle = bytesOf<uint64_t>({0x7f001000});
        const std::string dump = "Enqueue_0012_Kernel_k_Arg_";
        Files files{
            {"kernel.cl",
             "kernel void k(global const int* from, global int* to, int n, local int* t, global int* none," + end +
                 "read_only image2d_t picture, sampler_t how) { int i = get_global_id(0) - 2;" + end +
                 "to[i + 2] = from[i] * n + EXTRA + (none == 0) + read_imageui(picture, how, (int2)(i + 1, 0)).y; }" +
                 '\0'},
            {"kernelName.txt", "k"},
            {"buildOptions.txt", "-D EXTRA=100" + end},
            {"worksizes.txt", "2 " + end + "0 " + end + "2 " + end},
            {"Argument0.bin", handle},
            {"Argument1.bin", handle},
            {"Argument2.bin", bytesOf<int>({3})},
            {"Local3.txt", "16"},
            {"Local4.txt", "8"},
            {"Argument5.bin", bytesOf<uint64_t>({0x7f002000})},
            {"Image_MetaData_5.txt", joined({"2", "1", "1", "4", "8", "0", "4314", "4277", "4337"}, end)},
            {"Argument6.bin", bytesOf<uint64_t>({0x7f003000})},
            {"Sampler6.txt", "CL_SAMPLER_NORMALIZED_COORDS = CL_FALSE, CL_SAMPLER_ADDRESSING_MODE = CL_ADDRESS_CLAMP, "
                             "CL_SAMPLER_FILTER_MODE = CL_FILTER_NEAREST"}};
        for (const std::string side : {"Pre/", "Post/"}) {
            files[side + dump + "5_Image_0001_2x1x1_32bpp.raw"] = bytesOf<uint8_t>({1, 2, 3, 4, 5, 60, 7, 8});
            files[side + dump + "0_Buffer_0000.bin"] = files[side + dump + "1_Buffer_0000.bin"] =
                side == "Pre/" ? bytesOf<int>({1, 2, 0, 0}) : bytesOf<int>({1, 2, 164, 107});
        }
        return files;
    }

    static void write(const Capturing& on, const std::string& folder, const Files& files)
    {
        for (const auto& [name, bytes] : files) {
            std::filesystem::create_directories(std::filesystem::path(on.folder.path(folder + name)).parent_path());
            on.folder.write(folder + name, bytes);
        }
    }

private Q_SLOTS:
    void aCaptureReplaysWhateverItsLineEndsAndLetterCase()
    {
        const Capturing on;
        Files lower;
        for (const auto& [name, bytes] : withEverything("\r\n"))
            lower[lowered(name)] = name.ends_with(".txt") ? "\xef\xbb\xbf" + bytes + "\r\n" : bytes;
        write(on, "Dump/app/Replay/Enqueue_12_k/", withEverything("\n"));
        write(on, "Dump/app/Replay/Enqueue_13_k/", lower);
        const Capturing::Answer answer = on.cli("import Dump -o out");
        QCOMPARE(answer.json["projects"].dump() + answer.skipped(),
                 "[\"out/0012-k/k.klathe\",\"out/0013-k/k.klathe\"]");
        VERIFY_HAS(on.folder.read(answer.project(0)), "to = \"from\"");
        QCOMPARE(on.failuresOfReplay(answer), "");
    }

    void aBrokenCaptureIsRefusedWithItsCause_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("contents");
        QTest::addColumn<QString>("cause");
        QTest::newRow("binary") << "kernel.cl" << "" << "neither a source in kernel.cl";
        QTest::newRow("linked") << "kernel.cl" << "\n" << "neither a source in kernel.cl";
        QTest::newRow("include") << "kernel.cl" << "#include \"gone.h\"" << "cannot find the include 'gone.h'";
        QTest::newRow("sizes") << "worksizes.txt" << "2\n0 0\n0" << "should have three lines";
        QTest::newRow("word") << "Local3.txt" << "many" << "Local3.txt' should hold whole numbers";
        QTest::newRow("missing") << "Argument2.bin" << "" << "'n' was never set";
        QTest::newRow("short") << "Argument2.bin" << "ab" << "gives 2 bytes for 'n'";
        QTest::newRow("image") << "Image_MetaData_5.txt" << "9 1 1 4 8 0 4314 4277" << "its size is 36";
    }

    void aBrokenCaptureIsRefusedWithItsCause()
    {
        QFETCH(QString, file);
        QFETCH(QString, contents);
        QFETCH(QString, cause);
        const Capturing on;
        Files files = withEverything("\n");
        files.erase(file.toStdString());
        if (!contents.isEmpty())
            files[file.toStdString()] = contents.toStdString();
        write(on, "c/", files);
        const Capturing::Answer answer = on.cli("import c -o out");
        VERIFY_CAPTURE(answer, "bad-input");
        VERIFY_HAS(answer.skipped(), cause.toStdString());
        QVERIFY(QDir(on.folder.path("out").c_str()).isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot));
    }
};

static const Suite importSuite = Suite::of<ImportTest>();
#include "ImportTest.moc"
