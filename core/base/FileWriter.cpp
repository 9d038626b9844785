#include "core/base/FileWriter.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <utility>

namespace kernlathe {
namespace {

namespace fs = std::filesystem;

constexpr size_t writeBufferBytes = size_t{256} * 1024;

[[noreturn]] void refuseToWrite(const std::string& path, int reason)
{
    throw WriteError(path, {reason, std::generic_category()});
}

/// Follows the last part of the path, even to a file that does not exist yet.
std::string targetOf(const std::string& path)
{
    constexpr int mostLinks = 40;
    fs::path target = path;
    std::error_code ignored; // Opening says what is wrong with the path.
    for (int links = 0; fs::is_symlink(target, ignored); ++links) {
        if (links == mostLinks)
            refuseToWrite(path, ELOOP);
        target = target.parent_path() / fs::read_symlink(target, ignored);
    }
    return target.string();
}

std::string folderHolding(const std::string& path)
{
    return folderOf(path).empty() ? "." : folderOf(path);
}

std::string hiddenNameBeside(const std::string& path)
{
    std::random_device random;
    return pathFrom(folderOf(path), fmt::format(".kernlathe-{:08x}{:08x}", random(), random()));
}

/// Returns false, with the reason in errno, unless all is written.
bool writeAll(int descriptor, std::string_view bytes, uint64_t position)
{
    // The system would end the process with SIGXFSZ.
    if (!bytes.empty() && position + bytes.size() > fileSizeLimit()) {
        errno = EFBIG;
        return false;
    }
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR)
            return false;
        bytes.remove_prefix(written < 0 ? 0 : static_cast<size_t>(written));
    }
    return true;
}

/// As far as the user and the file system allow: only root gives a file away, and FAT has no permissions.
void copyPermissions(const std::string& original, int descriptor)
{
    struct stat status{};
    if (::stat(original.c_str(), &status) != 0)
        return;
    if (::fchown(descriptor, status.st_uid, status.st_gid) != 0)
        std::ignore = ::fchown(descriptor, static_cast<uid_t>(-1), status.st_gid);
    ::fchmod(descriptor, status.st_mode & 0777U);
    constexpr const char* accessList = "system.posix_acl_access";
    std::string list(4096, '\0');
    if (const ssize_t size = ::getxattr(original.c_str(), accessList, list.data(), list.size()); size > 0)
        ::fsetxattr(descriptor, accessList, list.data(), static_cast<size_t>(size), 0);
}

bool exchangeFiles(const std::string& one, const std::string& other)
{
    return ::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

/// The files are in place already, so a folder that cannot be synced is no failure.
void syncFolder(const std::string& folder)
{
    if (const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); descriptor >= 0) {
        ::fsync(descriptor);
        ::close(descriptor);
    }
}

} // namespace

WriteError::WriteError(const std::string& path, const std::error_code& reason)
    : Error(Status::BadInput, fmt::format("cannot write '{}': {}.", path, reason.message()))
{
}

StagedFile::StagedFile(std::string path) : m_path(std::move(path)), m_target(targetOf(m_path))
{
    if (struct stat status{}; ::stat(m_path.c_str(), &status) == 0) {
        if (!S_ISREG(status.st_mode))
            refuse({}, "cannot write '{}': it is {}.", m_path,
                   S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
        require(::faccessat(AT_FDCWD, m_path.c_str(), W_OK, AT_EACCESS) == 0);
    } else {
        require(errno == ENOENT && !m_path.empty());
    }
    // A file without a name leaves nothing behind if the process is killed. Not every file system has those.
    m_descriptor = ::open(folderHolding(m_target).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (m_descriptor < 0) {
        m_hidden = hiddenNameBeside(m_target);
        m_descriptor = ::open(m_hidden.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
    require(m_descriptor >= 0);
    copyPermissions(m_target, m_descriptor);
}

StagedFile::~StagedFile()
{
    if (m_descriptor >= 0)
        ::close(m_descriptor);
    if (!m_hidden.empty())
        ::unlink(m_hidden.c_str());
}

void StagedFile::check() const
{
    if (m_failure != 0)
        refuseToWrite(m_path, m_failure);
}

void StagedFile::require(bool succeeded)
{
    if (!succeeded && m_failure == 0)
        m_failure = errno;
    check();
}

void StagedFile::write(std::string_view bytes)
{
    check();
    if (m_buffer.size() + bytes.size() > writeBufferBytes)
        flush();
    if (bytes.size() > writeBufferBytes) {
        require(writeAll(m_descriptor, bytes, m_position));
        m_position += bytes.size();
    } else {
        m_buffer += bytes;
    }
    m_size = std::max(m_size, m_position + m_buffer.size());
}

void StagedFile::flush()
{
    check();
    require(writeAll(m_descriptor, m_buffer, m_position));
    m_position += m_buffer.size();
    m_buffer.clear();
}

void StagedFile::seek(uint64_t position)
{
    if (position == m_position + m_buffer.size())
        return;
    flush();
    require(::lseek(m_descriptor, static_cast<off_t>(position), SEEK_SET) >= 0);
    m_position = position;
}

void StagedFile::finish(Durability durability)
{
    flush();
    if (m_descriptor < 0)
        return;
    m_buffer.shrink_to_fit();
    // Network file systems report a full disk only now. EINVAL means that there is nothing to wait for.
    require(durability == Durability::Cache || ::fdatasync(m_descriptor) == 0 || errno == EINVAL);
    if (m_hidden.empty()) {
        const std::string nameless = fmt::format("/proc/self/fd/{}", m_descriptor);
        m_hidden = hiddenNameBeside(m_target);
        require(::linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, m_hidden.c_str(), AT_SYMLINK_FOLLOW) == 0);
    }
    require(::close(std::exchange(m_descriptor, -1)) == 0);
}

void StagedFile::replace(bool mayBeUndone)
{
    std::error_code ignored;
    if (mayBeUndone && fs::is_regular_file(m_target, ignored) && exchangeFiles(m_hidden, m_target)) {
        m_old = OldFile::Hidden;
        return;
    }
    const bool existed = fs::exists(m_target, ignored);
    require(::rename(m_hidden.c_str(), m_target.c_str()) == 0);
    m_old = existed ? OldFile::Gone : OldFile::Absent;
    m_hidden.clear();
}

void StagedFile::undo() noexcept
{
    if (m_old == OldFile::Absent)
        ::unlink(m_target.c_str());
    // If it cannot be put back, the old file at least stays under its hidden name.
    else if (m_old == OldFile::Hidden && !exchangeFiles(m_hidden, m_target))
        m_hidden.clear();
    m_old = OldFile::InPlace;
}

FileWriter::~FileWriter()
{
    m_files.clear();
    for (; !m_madeFolders.empty(); m_madeFolders.pop_back())
        ::rmdir(m_madeFolders.back().c_str());
}

void FileWriter::makeFolder(const std::string& path)
{
    fs::path folder;
    for (const fs::path& part : fs::path(path)) {
        folder /= part;
        std::error_code ignored;
        if (fs::is_directory(folder, ignored))
            continue;
        if (::mkdir(folder.c_str(), 0777) == 0)
            m_madeFolders.push_back(folder.string());
        else if (const int reason = errno; !fs::is_directory(folder, ignored))
            refuse({}, "cannot make the folder '{}': {}.", folder.string(), std::generic_category().message(reason));
    }
}

StagedFile& FileWriter::add(const std::string& path)
{
    // One file is open at a time, however many there are.
    if (!m_files.empty())
        m_files.back().finish(m_durability);
    return m_files.emplace_back(path);
}

void FileWriter::add(const std::string& path, std::string_view bytes)
{
    add(path).write(bytes);
}

void FileWriter::addCopy(const std::string& path, const std::string& original)
{
    const Bytes size = readableSize(original);
    StagedFile& copy = add(path);
    std::ifstream stream(original, std::ios::binary);
    std::string piece(writeBufferBytes, '\0');
    while (stream.read(piece.data(), std::ssize(piece)).gcount() > 0)
        copy.write({piece.data(), static_cast<size_t>(stream.gcount())});
    if (copy.size() != size.count)
        refuse({}, "cannot copy '{}': it changed, or cannot be read to its end.", original);
    if (struct stat status{}; ::stat(original.c_str(), &status) == 0)
        ::fchmod(copy.m_descriptor, (status.st_mode & 0777U) | S_IWUSR);
}

void FileWriter::commit()
{
    for (StagedFile& file : m_files)
        file.finish(m_durability);
    try {
        for (StagedFile& file : m_files)
            file.replace(&file != &m_files.back());
    } catch (const Error&) {
        for (StagedFile& file : m_files)
            file.undo();
        throw;
    }
    std::set<std::string> folders;
    for (const StagedFile& file : m_files)
        folders.insert(folderHolding(file.m_target));
    for (const std::string& made : m_madeFolders)
        folders.insert(folderHolding(made));
    m_files.clear();
    m_madeFolders.clear();
    if (m_durability == Durability::Work)
        std::ranges::for_each(folders, syncFolder);
}

void writeFile(const std::string& path, std::string_view bytes, Durability durability)
{
    FileWriter writer(durability);
    if (durability == Durability::Cache)
        writer.makeFolder(folderOf(path));
    writer.add(path, bytes);
    writer.commit();
}

void appendToFile(const std::string& path, std::string_view bytes)
{
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        refuseToWrite(path, errno);
    const int failure =
        writeAll(descriptor, bytes, static_cast<uint64_t>(::lseek(descriptor, 0, SEEK_END))) ? 0 : errno;
    if (::close(descriptor) != 0 || failure != 0)
        refuseToWrite(path, failure != 0 ? failure : errno);
}

void checkWritable(const std::string& path)
{
    const StagedFile discarded(path);
}

uint64_t fileSizeLimit()
{
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur;
}

} // namespace kernlathe
