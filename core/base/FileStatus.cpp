#include "core/base/Files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace kernlathe {

namespace fs = std::filesystem;

bool isReadOnly(const std::string& path)
{
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    // access() alone would not do, because it lets root write any file.
    return fs::is_regular_file(status) &&
           (::access(path.c_str(), W_OK) != 0 || (status.permissions() & fs::perms::owner_write) == fs::perms::none);
}

std::string fileStamp(const std::string& path)
{
    struct stat status{}; // A missing file has a stamp too.
    ::stat(path.c_str(), &status);
    // `cp -p` and `rsync` set the time of modification, but nothing sets the time of change.
    return fmt::format("{}:{}.{}:{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                       status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

} // namespace kernlathe
