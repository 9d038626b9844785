#include "core/formats/Sink.h"

#include "core/base/Refuse.h"

#include <QIODevice>

namespace kernlathe {

void writeBytes(std::string_view bytes, QIODevice& device)
{
    if (device.write(bytes.data(), std::ssize(bytes)) != std::ssize(bytes))
        refuse({}, "{}.", device.errorString().toStdString());
}

void writeRows(const Array& array, QIODevice& device)
{
    for (uint64_t row = 0; row < array.shape.rows(); ++row)
        writeBytes({reinterpret_cast<const char*>(array.row(row)), array.shape.rowBytes()}, device);
}

} // namespace kernlathe
