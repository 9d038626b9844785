#pragma once

#include "core/base/Error.h"

#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace kernlathe {

// Every file is written through here. A failure is an Error that names the file and gives the system's reason. No
// function raises SIGXFSZ or changes how signals are handled.

/// The system has refused a write, as on a full disk.
class WriteError : public Error {
public:
    WriteError(const std::string& path, const std::error_code& reason);
};

/// What must be on the disk after a power cut.
enum class Durability : uint8_t {
    Cache,  ///< Nothing, so the writer does not wait for the disk.
    Result, ///< Either the old file or the new one, whole. For the outputs of a run.
    Work    ///< The new file. For what the user has typed.
};

/// The next contents of a file, which lie hidden in its folder until a FileWriter commits them. The first failure is
/// final: all later calls throw it again, and so does the commit.
class StagedFile {
public:
    explicit StagedFile(std::string path);
    ~StagedFile();
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;

    void write(std::string_view bytes);
    void seek(uint64_t position);
    uint64_t size() const { return m_size; }

    /// Throws the first failure, if there was one.
    void check() const;

private:
    friend class FileWriter;

    /// Where the file that was replaced is.
    enum class OldFile : uint8_t { InPlace, Absent, Hidden, Gone };

    void require(bool succeeded);
    void flush();
    void finish(Durability durability);
    void replace(bool mayBeUndone);
    void undo() noexcept;

    std::string m_path;   ///< As the user spelled it.
    std::string m_target; ///< Where its symbolic links lead.
    std::string m_hidden; ///< Empty while the new contents have no name.
    std::string m_buffer;
    int m_descriptor = -1;
    int m_failure = 0;
    uint64_t m_position = 0; ///< Of the buffer's start.
    uint64_t m_size = 0;
    OldFile m_old = OldFile::InPlace;
};

/// Replaces several files together or not at all. A file keeps its permissions, and a symbolic link is written through.
/// Other hard links keep the old contents. Without a commit, nothing is left behind.
class FileWriter {
public:
    explicit FileWriter(Durability durability) : m_durability(durability) {}
    ~FileWriter();
    FileWriter(const FileWriter&) = delete;
    FileWriter& operator=(const FileWriter&) = delete;

    /// With the folders above it, as far as they are missing.
    void makeFolder(const std::string& path);

    /// The file can be written until the next one is added.
    StagedFile& add(const std::string& path);
    void add(const std::string& path, std::string_view bytes);

    /// The copy has the original's permissions, and its owner may write it.
    void addCopy(const std::string& path, const std::string& original);

    void commit();

private:
    Durability m_durability;
    std::list<StagedFile> m_files;
    std::vector<std::string> m_madeFolders;
};

/// Replaces one file whole or not at all. The folder of a cache is made if it is missing.
void writeFile(const std::string& path, std::string_view bytes, Durability durability = Durability::Result);

/// Adds to the end of a file, which need not exist. After a failure a part of the bytes may be there.
void appendToFile(const std::string& path, std::string_view bytes);

/// Throws the Error that starting to write the file would, and changes nothing.
void checkWritable(const std::string& path);

/// What `ulimit -f` allows, in bytes. It holds for shared memory too.
uint64_t fileSizeLimit();

} // namespace kernlathe
