#include "core/formats/DataWriter.h"

#include "core/formats/Codecs.h"
#include "core/formats/Csv.h"
#include "core/formats/Npy.h"
#include "core/model/Files.h"
#include "core/model/Refuse.h"

#include <QFileInfo>
#include <QSaveFile>

namespace kernlathe {
namespace {

class OutputFile {
public:
    explicit OutputFile(const std::string& path) : m_path(path), m_file(QFile::decodeName(path.c_str()))
    {
        if (const QFileInfo existing(m_file.fileName()); existing.exists() && !existing.isFile())
            refuse({}, "cannot write '{}': it is {}.", path, existing.isDir() ? "a folder" : "not a regular file");
        check(m_file.open(QIODevice::WriteOnly));
    }

    QIODevice& device() { return m_file; }
    void flush() { check(m_file.flush() && m_file.error() == QFileDevice::NoError); }
    void commit() { check(m_file.commit()); }

private:
    void check(bool succeeded) const
    {
        if (!succeeded)
            refuse({}, "cannot write '{}': {}.", m_path, m_file.errorString().toStdString());
    }

    std::string m_path;
    QSaveFile m_file;
};

void checkFormat(const std::string& path, const Shape& shape)
{
    const std::string ending = endingOf(path);
    if (const ImageFormat* format = imageFormatFor(ending))
        checkFits(*format, shape);
    else if (!isDataEnding(ending))
        refuse({}, "its ending names no format. Use .png, .jpg, .bmp, .pnm, .tiff, .webp, .npy, .csv or .raw.");
}

void encode(const Output& output, QIODevice& device, Warnings& warnings)
{
    const std::string ending = endingOf(output.path);
    const Array& array = output.array;
    if (const ImageFormat* format = imageFormatFor(ending))
        writeImage(*format, array, device, warnings);
    else if (ending == ".npy")
        writeNpy(array, device);
    else if (isCsv(output.path))
        writeCsv(array, ending == ".tsv" ? '\t' : ',', device);
    else
        writeRows(array, device);
}

} // namespace

void checkWritable(const std::string& path, const Shape& shape)
{
    blaming({}, fmt::format("cannot write '{}'", path), [&] { checkFormat(path, shape); });
    checkWritable(path);
}

void checkWritable(const std::string& path)
{
    const OutputFile discarded(path);
}

void writeData(const std::vector<Output>& outputs, Warnings& warnings)
{
    std::vector<std::unique_ptr<OutputFile>> files;
    for (const Output& output : outputs) {
        OutputFile& file = *files.emplace_back(std::make_unique<OutputFile>(output.path));
        Warnings found;
        blaming({}, fmt::format("cannot write '{}'", output.path), [&] {
            checkFormat(output.path, output.array.shape);
            encode(output, file.device(), found);
        });
        file.flush();
        appendAbout(output.path, found, warnings);
    }
    for (const std::unique_ptr<OutputFile>& file : files)
        file->commit();
}

void writeText(const std::string& path, std::string_view text)
{
    OutputFile file(path);
    writeBytes(text, file.device());
    file.commit();
}

} // namespace kernlathe
