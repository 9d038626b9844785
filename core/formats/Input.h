#pragma once

#include "core/model/Shape.h"

#include <stop_token>
#include <string_view>

namespace kernlathe {

/// The bytes that a reader reads, at any offset and from any thread. A file is never mapped, since touching a mapping
/// kills the process once someone has shortened the file.
class Input {
public:
    /// Throws an Error that names the file if it cannot be opened, or is empty.
    static Input ofFile(const std::string& path, std::stop_token stop = {});
    /// The bytes must outlive it.
    static Input ofBytes(std::string_view bytes);

    uint64_t size() const { return m_size; }

    /// Throws an Error if the input ends sooner, or a stop was asked for.
    void read(uint64_t offset, std::span<std::byte> to) const;
    /// Fewer bytes, or none, where the input ends sooner.
    std::string textAt(uint64_t offset, uint64_t length) const;
    /// Fills the array from rows that lie `pitch` bytes apart.
    void readRows(uint64_t offset, uint64_t pitch, const Array& to) const;
    Array whole() const;

    /// Whether the file was written to since it was opened. One that was replaced under its name is still whole.
    bool hasChanged() const;

private:
    class File;

    std::shared_ptr<const File> m_file;
    std::string_view m_bytes;
    uint64_t m_size = 0;
    std::stop_token m_stop;
};

/// Reads an Input in order, through a buffer.
class InputCursor {
public:
    explicit InputCursor(const Input& input, uint64_t position = 0) : m_input(input), m_start(position) {}

    uint64_t position() const { return m_start + m_used; }
    void skip(uint64_t count) { m_used += count; }

    /// Some of the next bytes, which stay valid until more are needed. Empty only at the end.
    std::string_view ahead();
    /// These throw an Error if the input ends sooner.
    uint8_t take();
    void read(std::span<std::byte> to);

private:
    const Input& m_input;
    std::string m_buffer;
    uint64_t m_start;
    uint64_t m_used = 0;
};

} // namespace kernlathe
