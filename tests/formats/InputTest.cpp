#include "core/formats/DataWriter.h"
#include "tests/support/Support.h"

#include <filesystem>
#include <fstream>
#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

namespace fs = std::filesystem;

/// How data files are opened and read, whatever their format.
class InputTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    Warnings m_warnings;
    const Array m_noise = makeArray({*pixelTypeNamed("gray8"), {600, 400}});

    /// A reader allocates between the header and the data, which is when `meddle` is called.
    Array readWhile(const std::string& path, const std::function<void()>& meddle)
    {
        const auto allocate = [&](uint64_t size) {
            meddle();
            return allocateOnHeap(size);
        };
        const bool isWebp = path.ends_with(".webp");
        return readData(path, {.element = pixelTypeNamed(isWebp ? "rgb8" : "gray8"), .allocate = allocate}, m_warnings);
    }

    std::string freshCopy(std::string_view ending)
    {
        const std::string path =
            m_folder.write("copy" + std::string(ending), m_folder.read("noise" + std::string(ending)));
        fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
        return path;
    }

    static uint64_t bytesReadSoFar()
    {
        std::string name;
        uint64_t count = 0;
        std::ifstream("/proc/thread-self/io") >> name >> count;
        return count;
    }

    static std::vector<std::string_view> endings() { return split(".npy .raw .csv .png .jpg .bmp .tif .pgm .webp"); }

private Q_SLOTS:
    void initTestCase()
    {
        std::mt19937 random(1);
        for (std::byte& byte : m_noise.memory->bytes())
            byte = static_cast<std::byte>(random());
        for (const std::string_view ending : endings())
            writeData({{m_folder.path("noise" + std::string(ending)), m_noise}}, m_warnings);
    }

    void aFileThatChangesWhileItIsReadIsRefused()
    {
        for (const std::string_view ending : endings()) {
            const std::string path = freshCopy(ending);
            const std::string message = "cannot read '" + path + "': it changed while it was being read";
            VERIFY_HAS(refusalOf([&] { readWhile(path, [&] { fs::resize_file(path, 100); }); }), message);
            freshCopy(ending);
            const auto overwrite = [&] { std::fstream(path).seekp(5000) << "12"; };
            VERIFY_HAS(refusalOf([&] { readWhile(path, overwrite); }), message);
        }
    }

    void aFileThatIsReplacedWhileItIsReadStaysWhole()
    {
        const std::string path = freshCopy(".npy");
        const Array array = readWhile(path, [&] { fs::rename(m_folder.write("new", "other"), path); });
        QCOMPARE(numbersIn<uint8_t>(array), numbersIn<uint8_t>(m_noise));
    }

    void aLookAtTheHeaderReadsLittle()
    {
        for (const std::string_view ending : endings()) {
            const std::string path = m_folder.path("noise" + std::string(ending));
            const uint64_t before = bytesReadSoFar();
            if (kindOfFile(path) == FileKind::Image)
                QCOMPARE(toString(imageShape(path).extent), "600x400");
            const uint64_t count = bytesReadSoFar() - before;
            QVERIFY2(count > 0 && count < 16'000 && fs::file_size(path) > 100'000, path.c_str());
        }
    }

    void aNameIsItsBytes()
    {
        const fs::path previous = fs::current_path();
        const auto goBack = qScopeGuard([&] { fs::current_path(previous); });
        fs::current_path(m_folder.path());
        for (const char* name : {"caf\xE9.csv", ":a.csv"}) {
            std::ofstream(name) << "7\n";
            QCOMPARE(numbersIn<int>(readData(name, {builtInType("int")}, m_warnings)), std::vector{7});
            fs::remove(name); // Qt cannot.
        }
    }

    void aStopEndsTheReading()
    {
        for (const std::string_view ending : split(".npy .raw .png .jpg .bmp .tif .pgm")) {
            std::stop_source source;
            const auto allocate = [&](uint64_t size) {
                source.request_stop();
                return allocateOnHeap(size);
            };
            const ReadRequest request{pixelTypeNamed("gray8"), {}, 1, allocate, source.get_token()};
            VERIFY_HAS(refusalOf([&] { readData(m_folder.path("noise" + std::string(ending)), request, m_warnings); }),
                       "stopped before it finished");
        }
    }
};

static const Suite inputSuite = Suite::of<InputTest>();
#include "InputTest.moc"
