#include "core/formats/DataWriter.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/Codecs.h"
#include "core/formats/Csv.h"
#include "core/formats/Npy.h"

#include <QIODevice>

namespace kernlathe {
namespace {

/// What the encoders write to. They see a failure as a return value, and the file keeps it whatever they make of that.
class StagedDevice : public QIODevice {
public:
    explicit StagedDevice(StagedFile& file) : m_file(file) { QIODevice::open(WriteOnly | Unbuffered); }

    qint64 size() const override { return static_cast<qint64>(m_file.size()); }

    bool seek(qint64 position) override
    {
        return QIODevice::seek(position) && succeeds([&] { m_file.seek(static_cast<uint64_t>(position)); });
    }

protected:
    qint64 readData(char* /*to*/, qint64 /*size*/) override { return -1; }

    qint64 writeData(const char* from, qint64 size) override
    {
        return succeeds([&] { m_file.write({from, static_cast<size_t>(size)}); }) ? size : -1;
    }

private:
    /// No exception may pass through a library that is written in C.
    template <typename Work>
    bool succeeds(const Work& work)
    {
        try {
            work();
            return true;
        } catch (const Error& error) {
            setErrorString(QString::fromStdString(error.what()));
            return false;
        }
    }

    StagedFile& m_file;
};

void checkFormat(const std::string& path, const Shape& shape)
{
    const std::string ending = endingOf(path);
    if (const ImageFormat* format = imageFormatFor(ending))
        checkFits(*format, shape);
    else if (!isDataEnding(ending))
        refuse({}, "its ending names no format. Use one of {}.", joined(usualEndings()));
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
    withErrorPlace({}, fmt::format("cannot write '{}'", path), [&] { checkFormat(path, shape); });
    checkWritable(path);
}

void stageData(const Output& output, FileWriter& writer, Warnings& warnings)
{
    StagedFile& file = writer.add(output.path);
    StagedDevice device(file);
    Warnings found;
    try {
        withErrorPlace({}, fmt::format("cannot write '{}'", output.path), [&] {
            checkFormat(output.path, output.array.shape);
            encode(output, device, found);
        });
    } catch (const Error&) {
        file.check(); // The system's reason is better than what an encoder makes of it.
        throw;
    }
    appendAbout(output.path, found, warnings);
}

void writeData(const std::vector<Output>& outputs, Warnings& warnings)
{
    FileWriter writer(Durability::Result);
    for (const Output& output : outputs)
        stageData(output, writer, warnings);
    writer.commit();
}

} // namespace kernlathe
