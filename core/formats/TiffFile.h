#pragma once

#include "core/formats/DataFile.h"
#include "core/formats/Input.h"
#include "core/formats/Sink.h"

#include <tiffio.h>

#include <exception>

namespace kernlathe {

/// libtiff's handle on an Input or a device. It keeps libtiff's complaints, and the reason why a read or write failed.
class TiffFile {
public:
    explicit TiffFile(const Input& input);
    TiffFile(QIODevice& device, bool isBig);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    TIFF* get() const { return m_tiff.get(); }

    template <typename T>
    T field(uint32_t tag, T otherwise = {}) const
    {
        TIFFGetFieldDefaulted(get(), tag, &otherwise);
        return otherwise;
    }

    /// Throws an Error that gives the reason, unless the call succeeded.
    void check(bool succeeded) const;

    /// Runs `decode`. Some codecs make up the pixels that they lack, complain, and succeed; that is an Error here.
    void checkDecoding(const std::function<void()>& decode, Warnings& warnings);

private:
    void open(const char* mode);
    uint64_t size() const;
    tmsize_t transfer(void* bytes, tmsize_t size, bool isWrite) noexcept;

    const Input* m_input = nullptr;
    QIODevice* m_device = nullptr;
    uint64_t m_position = 0;
    std::exception_ptr m_failure;
    std::string m_error;
    std::string m_warning;
    std::unique_ptr<TIFF, decltype(&TIFFClose)> m_tiff{nullptr, TIFFClose};
};

} // namespace kernlathe
