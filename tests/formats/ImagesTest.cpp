#include "core/formats/DataWriter.h"
#include "tests/support/Support.h"

#include <QRegularExpression>

#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

/// ImageMagick makes the files that are read, and reads the files that are written.
class ImagesTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    Warnings m_warnings;

    Array read(const std::string& name, const char* pixels = nullptr)
    {
        return readData(m_folder.path(name), {pixels ? pixelTypeNamed(pixels) : std::nullopt}, m_warnings);
    }

    void write(const std::string& name, const Array& array) { writeData({{m_folder.path(name), array}}, m_warnings); }

    static std::string bytesOf(const Array& array)
    {
        return {reinterpret_cast<const char*>(array.memory->data()), array.memory->size()};
    }

    static Array noise(const std::string& pixels)
    {
        Array array = makeArray({pixelTypeNamed(pixels).value(), {37, 11}});
        std::mt19937 random(1);
        for (std::byte& byte : array.memory->bytes())
            byte = static_cast<std::byte>(random() % 8 == 0 ? 0 : random());
        return array;
    }

    std::string samplesByImageMagick(const QString& file, const Type& pixel)
    {
        const QString layout = QString::fromStdString(pixel.name).remove(QRegularExpression("[0-9]"));
        return imageMagick(
            m_folder,
            QString("%1 -auto-orient -depth %2 -endian LSB %3:-").arg(file).arg(8 * sizeOf(pixel.scalar)).arg(layout));
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_folder.write("noise.raw", bytesOf(noise("rgba16")));
        imageMagick(m_folder, "-size 37x11 -depth 16 -endian LSB rgba:noise.raw noise.miff");
    }

    void init() { m_warnings.clear(); }

    void samplesAreReadExactly_data()
    {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QString>("ending");
        QTest::addColumn<QString>("pixels");
        const auto row = [](const QString& options, const char* ending, const char* pixels) {
            QTest::addRow("%s %s", ending, qPrintable(options)) << options << ending << pixels;
        };
        const QString rgb = "-alpha off ";
        const QString gray = "-alpha off -colorspace Gray ";
        for (const char* ending : {"png", "tiff", "pam"}) {
            row("-depth 16", ending, "rgba16");
            row("-depth 8", ending, "rgba8");
            row("-colorspace Gray -depth 8", ending, "rgba8");
            row("-colorspace Gray -depth 16", ending, "rgba16");
        }
        for (const char* ending : {"png", "tiff", "pnm"}) {
            row(rgb + "-depth 16", ending, "rgb16");
            row(rgb + "-depth 8", ending, "rgb8");
            row(gray + "-depth 16", ending, "gray16");
            row(gray + "-depth 8", ending, "gray8");
            row(gray + "-monochrome -depth 1", ending, "gray8");
        }
        row(rgb + "-depth 8 -colors 20 -define png:color-type=3", "png", "rgb8");
        row("-depth 8 -colors 20 -type PaletteAlpha", "png", "rgba8");
        row(rgb + "-depth 8 -interlace PNG", "png", "rgb8");
        row(rgb + "-depth 16 -compress none", "ppm", "rgb16");
        row(gray + "-monochrome -compress none", "pbm", "gray8");
        row(rgb + "-depth 8", "bmp", "rgb8");
        row("-depth 8", "bmp", "rgba8");
        row(rgb + "-depth 8 -colors 200 -compress RLE -define bmp:format=bmp3", "bmp", "rgb8");
        row(rgb + "-depth 8 -colors 16 -compress none -define bmp:format=bmp2", "bmp", "rgb8");
        row(gray + "-monochrome", "bmp", "gray8");
        row(rgb + "-depth 8 -quality 80", "webp", "rgb8");
        row(gray + "-depth 4", "png", "gray8");
        row(gray + "-depth 4", "tiff", "gray8");
        row(gray + "-monochrome -compress Group4", "tiff", "gray8");
        row(gray + "-depth 16 -define quantum:polarity=min-is-white", "tiff", "gray16");
        row(rgb + "-depth 8 -compress JPEG", "tiff", "rgb8");
        row("-depth 8 -define webp:lossless=true", "webp", "rgba8");
        row("-depth 16 -interlace plane -compress zip", "tiff", "rgba16");
        row(rgb + "-depth 16 -define tiff:tile-geometry=16x16 -define tiff:endian=msb", "tiff", "rgb16");
        row(rgb + "-depth 8 -orient right-top", "tiff", "rgb8");
        row(rgb + "-quality 90", "jpg", "rgb8");
        row(gray + "-interlace JPEG", "jpg", "gray8");
    }

    void samplesAreReadExactly()
    {
        QFETCH(const QString, options);
        QFETCH(const QString, ending);
        imageMagick(m_folder, "noise.miff " + options + " made." + ending);
        // The name says nothing of the format.
        m_folder.write("unnamed", m_folder.read("made." + ending.toStdString()));
        const Array array = read("unnamed");
        QTEST(QString::fromStdString(array.shape.element.name), "pixels");
        QVERIFY(bytesOf(array) == samplesByImageMagick("made." + ending, array.shape.element));
        QCOMPARE(joined(m_warnings), "");
    }

    void aJpegIsTurnedAsItsExifSays()
    {
        imageMagick(m_folder, "noise.miff -alpha off plain.jpg");
        for (char orientation = 1; orientation <= 8; ++orientation) {
            std::string exif("\xFF\xE1\0\x22"
                             "Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0?\0\0\0\0\0\0\0",
                             36);
            exif[exif.find('?')] = orientation;
            m_folder.write("turned.jpg", m_folder.read("plain.jpg").insert(2, exif));
            const Array array = read("turned.jpg");
            QCOMPARE(array.shape.width(), orientation >= 5 ? 11U : 37U);
            QVERIFY(bytesOf(array) == samplesByImageMagick("turned.jpg", array.shape.element));
        }
    }

    void whatIsWrittenKeepsItsSamples()
    {
        for (const std::string_view format : split("png:8:16 TIFF:8:16 pam:8:16 bmp:8 webp:8")) {
            const std::vector<std::string_view> parts = split(format, ":");
            for (size_t depth = 1; depth < parts.size(); ++depth) {
                for (const char* channels : {"gray", "rgb", "rgba"}) {
                    const Array array = noise(channels + std::string(parts[depth]));
                    const std::string name = "out." + std::string(parts[0]);
                    write(name, array);
                    QVERIFY2(bytesOf(array) == samplesByImageMagick(name.c_str(), array.shape.element),
                             (name + array.shape.element.name).c_str());
                }
            }
        }
        QCOMPARE(joined(m_warnings), "");
    }

    void floatsInTiffAreNeitherScaledNorClamped()
    {
        imageMagick(m_folder,
                    "-size 3x1 xc:gray(25%) -depth 32 -define quantum:format=floating-point -compress zip float.tiff");
        QCOMPARE(read("float.tiff").shape.element.name, "grayf");
        QVERIFY(std::abs(numbersIn<float>(read("float.tiff")).at(2) - 0.25F) < 1e-4F);
        const std::vector<float> values{-3.5F, 1e20F, 0.1F};
        const Array array = makeArray({*pixelTypeNamed("grayf"), {3, 1}});
        std::memcpy(array.memory->data(), values.data(), array.memory->size());
        write("float.tiff", array);
        QCOMPARE(numbersIn<float>(read("float.tiff")), values);
        VERIFY_HAS(refusalOf([&] { write("float.png", array); }), "at x=0, y=0, -3.5 is outside 0 to 1");
        VERIFY_HAS(refusalOf([&] { read("float.tiff", "gray8"); }), "-3.5 does not fit a uchar");
    }

    void conversionsFollowTheStatedRules()
    {
        m_folder.write("two.ppm", "P3\r\n# by hand\r\n2 1\r\n255\r\n255 0 51  10 20 30\r\n");
        QCOMPARE(numbersIn<uint8_t>(read("two.ppm", "bgra8")),
                 (std::vector<uint8_t>{51, 0, 255, 255, 30, 20, 10, 255}));
        QCOMPARE(numbersIn<uint16_t>(read("two.ppm", "rgb16")).at(2), 51 * 257);
        QCOMPARE(numbersIn<float>(read("two.ppm", "rgbf")).at(2), 0.2F);
        write("two.png", read("two.ppm", "rgbf"));
        QCOMPARE(numbersIn<uint8_t>(read("two.png")), (std::vector<uint8_t>{255, 0, 51, 10, 20, 30}));
        QCOMPARE(joined(m_warnings), "");
        QCOMPARE(numbersIn<uint8_t>(read("two.ppm", "gray8")), (std::vector<uint8_t>{82, 18}));
        VERIFY_HAS(joined(m_warnings), "colours were mixed");
    }

    void noLossIsSilent()
    {
        write("deep.png", noise("rgba16"));
        read("deep.png", "rgb8");
        VERIFY_HAS(joined(m_warnings), "loses depth");
        VERIFY_HAS(joined(m_warnings), "alpha was dropped");
        m_warnings.clear();
        write("flat.jpg", noise("rgba16"));
        QCOMPARE(m_warnings.size(), 3U);
    }

    void aFileThatIsCutShortIsRefused()
    {
        for (const std::string ending : {"png", "jpg", "bmp", "ppm", "tiff", "webp"}) {
            write("whole." + ending, noise("rgb8"));
            const std::string whole = m_folder.read("whole." + ending);
            for (const size_t kept : {size_t{1}, size_t{24}, whole.size() / 2, whole.size() * 9 / 10}) {
                m_folder.write("cut." + ending, whole.substr(0, kept));
                VERIFY_HAS(refusalOf([&] { read("cut." + ending); }), "cannot read '" + m_folder.path("cut." + ending));
            }
        }
    }

    void aLargeImageIsRead()
    {
        const Array large = makeArray({*pixelTypeNamed("rgba16"), {6000, 3000}});
        large.memory->bytes().back() = std::byte{7};
        write("large.png", large);
        QCOMPARE(read("large.png").memory->bytes().back(), std::byte{7});
    }

    void anImagePastTheLimitIsRefusedByItsHeader()
    {
        m_folder.write("huge.pgm", "P5 900000 900000 255 x");
        VERIFY_HAS(refusalOf([&] { read("huge.pgm"); }), "900000x900000 is too large");
        for (const char* size : {"1000000 1", "1 1000000", "32768 32768"}) {
            m_folder.write("most.pgm", std::string("P5 ") + size + " 255 x");
            VERIFY_HAS(refusalOf([&] { read("most.pgm"); }), "cut short");
        }
        for (const char* size : {"1000001 1", "1 1000001", "32768 32769"}) {
            m_folder.write("past.pgm", std::string("P5 ") + size + " 255 x");
            VERIFY_HAS(refusalOf([&] { read("past.pgm"); }), "is too large");
        }
    }

    void theLongestSideOfEachFormatIsWrittenAndRead()
    {
        for (const auto& [name, side] : {std::pair<const char*, uint64_t>("a.png", 1'000'000),
                                         {"a.tif", 1'000'000},
                                         {"a.jpg", 65'500},
                                         {"a.bmp", 32'767},
                                         {"a.webp", 16'383}}) {
            write(name, makeArray({*pixelTypeNamed("gray8"), {side, 1}}));
            QCOMPARE(read(name).shape.width(), side);
            const Output longer{m_folder.path(name), makeArray({*pixelTypeNamed("gray8"), {1, side + 1}})};
            VERIFY_HAS(refusalOf([&] { writeData({longer}, m_warnings); }), "too large for this format");
        }
    }

    void noFileIsReplacedUnlessAllCanBe()
    {
        m_folder.write("first.png", "precious");
        const std::vector<Output> outputs{{m_folder.path("first.png"), noise("rgb8")},
                                          {m_folder.path("absent/second.png"), noise("rgb8")}};
        VERIFY_HAS(refusalOf([&] { writeData(outputs, m_warnings); }), "second.png");
        QCOMPARE(m_folder.read("first.png"), "precious");
    }
};

static const Suite imagesSuite = Suite::of<ImagesTest>();
#include "ImagesTest.moc"
