#include "core/formats/Input.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Parallel.h"
#include "core/base/Refuse.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

namespace kernlathe {
namespace {

[[noreturn]] void endsTooEarly()
{
    refuse({}, "it is cut short.");
}

bool isSameTime(const timespec& one, const timespec& other)
{
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

} // namespace

class Input::File {
public:
    explicit File(const std::string& path) : m_descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))
    {
        if (m_descriptor < 0)
            refuse({}, "cannot read '{}': {}.", path, std::generic_category().message(errno));
        ::fstat(m_descriptor, &m_opened);
    }
    ~File() { ::close(m_descriptor); }
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    uint64_t size() const { return static_cast<uint64_t>(m_opened.st_size); }

    void read(uint64_t offset, std::span<std::byte> to) const
    {
        while (!to.empty()) {
            const ssize_t count = ::pread(m_descriptor, to.data(), to.size(), static_cast<off_t>(offset));
            if (count == 0)
                endsTooEarly();
            if (count < 0 && errno != EINTR)
                refuse({}, "{}.", std::generic_category().message(errno));
            const auto done = static_cast<size_t>(std::max<ssize_t>(count, 0));
            offset += done;
            to = to.subspan(done);
        }
    }

    bool hasChanged() const
    {
        struct stat now{};
        if (::fstat(m_descriptor, &now) != 0)
            return true;
        // A writer can set the time of modification back, but not that of change. Losing a name moves the latter too.
        return now.st_size != m_opened.st_size || !isSameTime(now.st_mtim, m_opened.st_mtim) ||
               (now.st_nlink == m_opened.st_nlink && !isSameTime(now.st_ctim, m_opened.st_ctim));
    }

private:
    int m_descriptor;
    struct stat m_opened{};
};

Input Input::ofFile(const std::string& path, std::stop_token stop)
{
    readableSize(path);
    Input input;
    input.m_file = std::make_shared<File>(path);
    input.m_size = input.m_file->size();
    input.m_stop = std::move(stop);
    if (input.m_size == 0)
        refuse({}, "cannot read '{}': the file is empty.", path);
    return input;
}

Input Input::ofBytes(std::string_view bytes)
{
    Input input;
    input.m_bytes = bytes;
    input.m_size = bytes.size();
    return input;
}

void Input::read(uint64_t offset, std::span<std::byte> to) const
{
    throwIfStopped(m_stop);
    if (to.empty())
        return;
    if (offset > m_size || to.size() > m_size - offset)
        endsTooEarly();
    if (m_file)
        m_file->read(offset, to);
    else
        std::memcpy(to.data(), m_bytes.data() + offset, to.size());
}

std::string Input::textAt(uint64_t offset, uint64_t length) const
{
    std::string text(std::min(length, m_size - std::min(offset, m_size)), '\0');
    read(offset, std::as_writable_bytes(std::span(text)));
    return text;
}

void Input::readRows(uint64_t offset, uint64_t pitch, const Array& to) const
{
    constexpr uint64_t blockBytes = 2 * limits::MiB;
    const Shape& shape = to.shape;
    const uint64_t rowBytes = shape.rowBytes();
    if (shape.rows() == 1 || (pitch == rowBytes && shape.pitch() == rowBytes)) {
        forBlocks(shape.rows() * rowBytes, blockBytes, [&](uint64_t begin, uint64_t end) {
            read(offset + begin, to.memory->bytes().subspan(begin, end - begin));
        });
        return;
    }
    forBlocks(shape.rows(), blockBytes / 8 / pitch, [&](uint64_t first, uint64_t end) {
        if (end - first == 1) {
            read(offset + first * pitch, {to.row(first), rowBytes});
            return;
        }
        std::vector<std::byte> rows((end - first - 1) * pitch + rowBytes);
        read(offset + first * pitch, rows);
        for (uint64_t row = first; row < end; ++row)
            std::memcpy(to.row(row), rows.data() + (row - first) * pitch, rowBytes);
    });
}

Array Input::whole() const
{
    Array bytes = makeArray({scalarType(Scalar::UChar), {m_size}});
    readRows(0, m_size, bytes);
    return bytes;
}

bool Input::hasChanged() const
{
    return m_file && m_file->hasChanged();
}

std::string_view InputCursor::ahead()
{
    if (m_used >= m_buffer.size()) {
        m_start += std::exchange(m_used, 0);
        // The first read is small, since often only a header is wanted.
        m_buffer = m_input.textAt(m_start, (m_buffer.empty() ? 4 : 64) * limits::KiB);
    }
    return {m_buffer.data() + m_used, m_buffer.size() - m_used};
}

uint8_t InputCursor::take()
{
    if (m_used >= m_buffer.size() && ahead().empty())
        endsTooEarly();
    return static_cast<uint8_t>(m_buffer[m_used++]);
}

void InputCursor::read(std::span<std::byte> to)
{
    while (!to.empty()) {
        const std::string_view some = ahead().substr(0, to.size());
        if (some.empty())
            endsTooEarly();
        std::memcpy(to.data(), some.data(), some.size());
        skip(some.size());
        to = to.subspan(some.size());
    }
}

} // namespace kernlathe
