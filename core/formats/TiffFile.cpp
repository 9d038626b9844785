#include "core/formats/TiffFile.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <QIODevice>

#include <algorithm>

namespace kernlathe {
namespace {

bool mentionsAny(std::string_view complaint, std::initializer_list<std::string_view> parts)
{
    return std::ranges::any_of(
        parts, [lower = lowered(complaint)](std::string_view part) { return lower.find(part) != npos; });
}

bool meansMissingPixels(std::string_view warning)
{
    return mentionsAny(warning, {"premature", "corrupt", "not enough", "line length mismatch", "lack of data"});
}

} // namespace

TiffFile::TiffFile(const Input& input) : m_input(&input)
{
    open("rm");
}

TiffFile::TiffFile(QIODevice& device, bool isBig) : m_device(&device)
{
    open(isBig ? "w8" : "w");
}

void TiffFile::open(const char* mode)
{
    static constexpr auto of = [](void* self) -> TiffFile& { return *static_cast<TiffFile*>(self); };
    const auto onError = [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
        of(self).m_error = QString::vasprintf(format, arguments).toStdString();
        return 1;
    };
    const auto onWarning = [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
        std::string warning = QString::vasprintf(format, arguments).toStdString();
        // Remarks on old and odd ways of writing a file say nothing of its pixels.
        if (!meansMissingPixels(of(self).m_warning) &&
            !mentionsAny(warning,
                         {"old-style", "subsampling", "sos parameters", "progressive mode", "strip size exceeds"}))
            of(self).m_warning = std::move(warning);
        return 1;
    };
    const auto read = [](thandle_t self, void* to, tmsize_t size) { return of(self).transfer(to, size, false); };
    const auto write = [](thandle_t self, void* from, tmsize_t size) { return of(self).transfer(from, size, true); };
    const auto seek = [](thandle_t self, toff_t offset, int from) -> toff_t {
        if (from != SEEK_SET)
            offset += from == SEEK_CUR ? of(self).m_position : of(self).size();
        return of(self).m_position = offset;
    };
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), onError, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), onWarning, this);
    m_tiff.reset(TIFFClientOpenExt(
        "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; },
        [](thandle_t self) -> toff_t { return of(self).size(); }, nullptr, nullptr, options.get()));
    check(m_tiff != nullptr);
}

uint64_t TiffFile::size() const
{
    return m_input ? m_input->size() : static_cast<uint64_t>(m_device->size());
}

tmsize_t TiffFile::transfer(void* bytes, tmsize_t size, bool isWrite) noexcept
{
    try {
        auto count = static_cast<uint64_t>(size);
        if (m_input) {
            count = std::min(count, m_input->size() - std::min(m_position, m_input->size()));
            m_input->read(m_position, {static_cast<std::byte*>(bytes), count});
        } else if (isWrite) {
            const auto position = static_cast<qint64>(m_position);
            if (m_device->pos() != position && !m_device->seek(position))
                refuse({}, "{}.", m_device->errorString().toStdString());
            writeBytes({static_cast<const char*>(bytes), count}, *m_device);
        } else {
            return 0;
        }
        m_position += count;
        return static_cast<tmsize_t>(count);
    } catch (...) {
        if (!m_failure)
            m_failure = std::current_exception();
        return -1;
    }
}

void TiffFile::check(bool succeeded) const
{
    if (m_failure)
        std::rethrow_exception(m_failure);
    if (succeeded)
        return;
    const std::string& reason = m_error.empty() ? m_warning : m_error;
    refuse({}, "the TIFF is damaged, cut short or of an unknown kind ({}).",
           reason.empty() ? "no reason given" : reason);
}

void TiffFile::checkDecoding(const std::function<void()>& decode, Warnings& warnings)
{
    m_error.clear();
    m_warning.clear();
    decode();
    check(m_error.empty() && !meansMissingPixels(m_warning));
    if (!m_warning.empty())
        warnings.push_back(fmt::format("it may be damaged ({}).", m_warning));
}

} // namespace kernlathe
