#pragma once

#include "app/layer/System.h"
#include "core/spool/Spool.h"

#include <atomic>
#include <mutex>

namespace kernlathe::layer {

/// Unset if it is no regular file that can be read, or is very large.
std::optional<std::string> contentsOf(const std::string& path);

/// Writes the file whole or not at all. Throws a std::system_error.
void saveFile(const std::string& path, std::string_view bytes);

/// This process's side of the spool.
class Folder {
public:
    /// Throws a std::system_error.
    explicit Folder(std::string path);

    std::string pathOf(std::string_view kind, uint64_t number) const;

    std::atomic_ref<uint64_t> counter(uint64_t spool::Counters::* which) const
    {
        return std::atomic_ref(reinterpret_cast<spool::Counters*>(m_counters.data())->*which);
    }

    /// Adds to the events. A record for which the disk has no room is counted as lost.
    template <typename Record>
    void add(const Record& record)
    {
        const std::scoped_lock lock(m_mutex);
        m_record.clear();
        spool::encode(Record::tag, m_record);
        spool::encode(record, m_record);
        append();
    }

    uint64_t process() const { return m_process; }

private:
    void append();

    std::string m_path;
    Mapping m_counters;
    uint64_t m_process; ///< Its number among those of the capture.
    std::mutex m_mutex;
    std::string m_record;
    Mapping m_chunk;
    uint64_t m_chunks = 0;
    uint64_t m_used = 0;
    bool m_isFull = false;
};

} // namespace kernlathe::layer
