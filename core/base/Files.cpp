#include "core/base/Files.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

namespace kernlathe {

namespace fs = std::filesystem;

Bytes readableSize(const std::string& path)
{
    std::error_code problem;
    const fs::file_status status = fs::status(path, problem);
    if (problem)
        refuse({}, "cannot read '{}': {}.", path, problem.message());
    if (!fs::is_regular_file(status))
        refuse({}, "cannot read '{}': it is {}.", path, fs::is_directory(status) ? "a folder" : "not a regular file");
    if (!std::ifstream(fs::path(path)))
        refuse({}, "cannot read '{}': {}.", path, std::generic_category().message(errno));
    return {fs::file_size(path, problem)};
}

std::string readFile(const std::string& path, Bytes limit)
{
    const Bytes size = readableSize(path);
    if (size > limit)
        refuse({}, "'{}' has {}; the limit is {}.", path, toString(size), toString(limit));
    std::string bytes(size.count, '\0');
    if (!std::ifstream(fs::path(path), std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
        refuse({}, "cannot read '{}' to its end.", path);
    return bytes;
}

std::string readSource(const std::string& path)
{
    std::string bytes = readFile(path, {limits::sourceBytes});
    if (bytes.find('\0') != std::string::npos)
        refuse({}, "'{}' is not a source text: it has NUL bytes. If it is in UTF-16, save it as UTF-8.", path);
    return bytes;
}

std::string pathFrom(const std::string& folder, const std::string& path)
{
    return (fs::path(folder) / path).string();
}

std::string writtenPathFrom(const std::string& folder, std::string path)
{
    if (std::error_code ignored; !fs::exists(pathFrom(folder, path), ignored))
        std::ranges::replace(path, '\\', '/');
    return pathFrom(folder, path);
}

std::string folderOf(const std::string& path)
{
    return fs::path(path).parent_path().string();
}

std::string canonicalPath(const std::string& path)
{
    std::error_code problem;
    const fs::path canonical = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path, problem), problem);
    return problem ? path : canonical.string();
}

std::string endingOf(const std::string& path)
{
    return lowered(fs::path(path).extension().string());
}

} // namespace kernlathe
