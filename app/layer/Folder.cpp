#include "app/layer/Folder.h"

#include "core/base/Limits.h"

#include <cstring>
#include <filesystem>
#include <fstream>

namespace kernlathe::layer {

std::optional<std::string> contentsOf(const std::string& path)
{
    std::error_code problem;
    const uint64_t size = std::filesystem::file_size(path, problem);
    if (problem || size > limits::messageBytes)
        return std::nullopt;
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
        return std::nullopt;
    return bytes;
}

void saveFile(const std::string& path, std::string_view bytes)
{
    static std::atomic<uint64_t> saved = 0;
    const std::string hidden = path + "." + std::to_string(processId()) + "." + std::to_string(++saved);
    try {
        std::memcpy(Mapping(hidden, 0, bytes.size()).data(), bytes.data(), bytes.size());
        std::filesystem::rename(hidden, path);
    } catch (const std::system_error&) {
        std::remove(hidden.c_str());
        throw;
    }
}

Folder::Folder(std::string path)
    : m_path(std::move(path)), m_counters(m_path + "/counters", 0, sizeof(spool::Counters)),
      m_process(counter(&spool::Counters::processes)++)
{
}

std::string Folder::pathOf(std::string_view kind, uint64_t number) const
{
    return m_path + "/" + std::string(kind) + "-" + std::to_string(number);
}

void Folder::append()
{
    const auto size = static_cast<uint32_t>(m_record.size());
    const uint64_t needed = sizeof size + size;
    if (!m_isFull && needed <= spool::chunkBytes && m_used + needed > m_chunk.size()) {
        try {
            m_isFull = (m_chunks + 1) * spool::chunkBytes > limits::captureEventBytes;
            if (!m_isFull) {
                m_chunk = Mapping(pathOf("events-" + std::to_string(processId()), m_process),
                                  m_chunks++ * spool::chunkBytes, spool::chunkBytes);
                m_used = 0;
            }
        } catch (const std::system_error&) {
            m_isFull = true;
        }
    }
    if (m_used + needed > m_chunk.size()) {
        ++counter(&spool::Counters::lostRecords);
        return;
    }
    // The size comes last, so that a crash leaves no half of a record.
    std::memcpy(m_chunk.data() + m_used + sizeof size, m_record.data(), size);
    std::atomic_signal_fence(std::memory_order_release);
    std::memcpy(m_chunk.data() + m_used, &size, sizeof size);
    m_used += needed;
}

} // namespace kernlathe::layer
