#include "core/formats/DataFile.h"
#include "tests/support/Support.h"

#include <filesystem>

using namespace kernlathe;
using namespace kernlathe::test;

/// Each file is read exactly, or with a warning of what was left out, or is refused. rare_images.py makes most of them.
class RareImagesTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    Warnings m_warnings;

    Array read(const std::string& name) { return readData(m_folder.path(name), {}, m_warnings); }

    static std::string samplesOf(const Array& array)
    {
        const Scalar sample = array.shape.element.scalar;
        std::string text = toString(array.shape) + ":";
        for (uint64_t at = 0; at < array.shape.bytes(); at += sizeOf(sample))
            text += " " + toString(load(sample, array.memory->data() + at));
        return text;
    }

    std::string warnings() { return joined(std::exchange(m_warnings, {})); }

private Q_SLOTS:
    void initTestCase()
    {
        std::filesystem::copy(KERNLATHE_SOURCE_DIR "/tests/cases/files", m_folder.path());
        imageMagick(m_folder, "-seed 1 -size 64x48 xc:gray +noise Random -colorspace Gray plain.jpg");
        imageMagick(m_folder, "plain.jpg -interlace JPEG progressive.jpg");
        m_folder.write("six.pgm", "P5 3 2 255 \1\2\3\4\5\6");
        imageMagick(m_folder, "six.pgm -define webp:lossless=true plain.webp");
        python(m_folder, "import runpy; runpy.run_path('" KERNLATHE_SOURCE_DIR "/tests/formats/rare_images.py')");

        m_folder.write("comment.pgm", "P5 3 2 255#by hand\n\1\2\3\4\5\6");
        m_folder.write("comment-below.pgm", "P5 3 2 255\n# by hand\n\1\2\3\4\5\6");
        m_folder.write("crlf.pgm", "P5\r\n3 2\r\n255\r\n\1\2\3\4\5\6\r\n");
        m_folder.write("space.pgm", "P5 3 2 255 \n\1\2\3\4\5\6");
        m_folder.write("hash.pgm", "P5 3 1 255\n#\n\1\n");
        m_folder.write("two.pgm", "P5 3 2 255 \1\2\3\4\5\6P5 1 1 255 x");
        m_folder.write("more.pgm", "P2 3 2 255 1 2 3 4 5 6 7");
        m_folder.write("named.pam", "P7\nTUPLTYPE a b\nWIDTH 3\nHEIGHT 2\nDEPTH 1\nMAXVAL 255\nENDHDR\n\1\2\3\4\5\6");
    }

    void init() { m_warnings.clear(); }

    void samplesAreExact_data()
    {
        QTest::addColumn<QString>("samples");
        QTest::addColumn<QString>("warning");
        const auto rows = [](const char* names, const char* samples, const char* warning = "") {
            for (const std::string_view name : split(names))
                QTest::newRow(std::string(name).c_str()) << samples << warning;
        };
        const char* six = "3x2 gray8: 1 2 3 4 5 6";
        rows("top-down.bmp rle4.bmp thumbnail-first.tif thumbnail-last.tif nested.tif", six);
        rows("comment.pgm comment-below.pgm crlf.pgm space.pgm named.pam", six);
        rows("hash.pgm", "3x1 gray8: 35 10 1");
        rows("exif-first.png exif-last.png turned.tif", "2x3 gray8: 4 1 5 2 6 3");
        rows("exif.webp marked-exif.webp", "2x3 rgb8: 4 4 4 1 1 1 5 5 5 2 2 2 6 6 6 3 3 3");
        rows("g8trns.png", "4x1 rgba8: 0 0 0 255 100 100 100 255 200 200 200 0 255 255 255 255");
        rows("555.bmp", "2x1 rgb8: 255 255 255 132 0 8");
        rows("565.bmp", "2x1 rgb8: 255 255 255 0 130 0");
        rows("ten-bits.bmp", "1x1 rgba16: 65535 32800 64 21845");
        rows("palette.tif", "2x1 rgb8: 1 3 5 2 4 6");
        rows("deep-palette.tif", "2x1 rgb16: 1000 3000 5000 2000 4000 6000");

        rows("exif-text.png xmp.png", six, "orientation 6, which is not applied");
        rows("two.png two.pgm", six, "several pictures");
        rows("more.pgm", six, "goes on for 1 byte");
        rows("animated.png", six, "an animation");
        rows("animated.webp", "3x2 rgb8: 1 1 1 2 2 2 3 3 3 4 4 4 5 5 5 6 6 6", "an animation");
        rows("bad-key.png", six, "its transparency is damaged");
        rows("spare-byte.bmp", "2x1 rgb8: 1 2 3 4 5 6", "a fourth byte");
        rows("rle-gap.bmp", "3x1 gray8: 0 5 5", "no colour for 1 pixel");
        rows("pages.tif", six, "several pages");
        rows("mask.tif", six, "transparency mask");
        rows("stack.tif", six, "a stack of slices");
        rows("thumbnail.tif", "1x1 gray8: 9", "only thumbnails");
        rows("twelve-bits.tif", "2x1 gray16: 65535 32776", "0 to 4095 were scaled");
    }

    void samplesAreExact()
    {
        QFETCH(const QString, warning);
        const Array array = read(QTest::currentDataTag());
        QTEST(QString::fromStdString(samplesOf(array)), "samples");
        QVERIFY(imageShape(m_folder.path(QTest::currentDataTag())) == array.shape);
        VERIFY_HAS(joined(m_warnings), warning.toStdString());
        QCOMPARE(m_warnings.size(), warning.isEmpty() ? 0U : 1U);
    }

    void aJpegWithAllItsPixelsIsRead()
    {
        const std::string plain = samplesOf(read("plain.jpg"));
        for (const auto& [name, warning] : {std::pair("version.jpg", ""),
                                            {"trailer.jpg", ""},
                                            {"no-end.jpg", "end marker is missing"},
                                            {"stray.jpg", "stray bytes"},
                                            {"two.jpg", "several pictures"},
                                            {"xmp.jpg", "orientation 6"}}) {
            QVERIFY2(samplesOf(read(name)) == plain, name);
            QCOMPARE(m_warnings.empty(), *warning == '\0');
            VERIFY_HAS(warnings(), warning);
        }
        read("closed-early.jpg");
        VERIFY_HAS(warnings(), "before the full detail");
    }

    void filesFromOtherProgramsAreRead()
    {
        // ImageMagick does not look for EXIF behind XMP.
        for (const auto& [name, options] :
             {std::pair("sos.jpg", ""), {"topdown24.bmp", ""}, {"xmpfirst.jpg", " -rotate 90"}}) {
            const std::string samples = imageMagick(m_folder, QString("-quiet ") + name + options + " -depth 8 rgb:-");
            QVERIFY2(numbersIn<char>(read(name)) == std::vector(samples.begin(), samples.end()), name);
        }
        VERIFY_HAS(samplesOf(read("key16.png")), "4x2 rgba16: 1000 2000 3000 0 4000 5000 6000 65535 7000");
        const std::string pgm = m_folder.read("c.pgm");
        QVERIFY(numbersIn<char>(read("c.pgm")) == std::vector(pgm.end() - 33 * 20, pgm.end()));
        QCOMPARE(warnings(), "");
        QCOMPARE(toString(read("vol.tif").shape), "32x32 gray8");
        VERIFY_HAS(warnings(), "a volume of 5 slices");
    }

    void whatCannotBeExactIsRefusedByName()
    {
        for (const auto& each : {std::pair("short-palette.png", "the palette ends at colour 2"),
                                 {"rle-past.bmp", "past its edge"},
                                 {"inner-png.bmp", "a PNG inside"},
                                 {"cmyk.tif", "CMYK"},
                                 {"cut-jpeg.tif", "cut short"},
                                 {"closed.jpg", "cut short"},
                                 {"last-byte.jpg", "cut short"},
                                 {"no-last-scan.jpg", "last scans are missing"},
                                 {"twelve-bits.jpg", "precision 12"}})
            VERIFY_HAS(refusalOf([&] { read(each.first); }), each.second);
    }
};

static const Suite rareImagesSuite = Suite::of<RareImagesTest>();
#include "RareImagesTest.moc"
