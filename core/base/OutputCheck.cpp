#include "core/base/OutputCheck.h"

#include "core/base/Refuse.h"

#include <sys/stat.h>

#include <filesystem>

namespace kernlathe {
namespace {

namespace fs = std::filesystem;

/// Unlike weakly_canonical, it follows links that lead to nothing yet.
fs::path withoutLinks(const fs::path& absolute, int& linksLeft)
{
    fs::path reached;
    std::error_code ignored; // What cannot be looked at is taken as it is spelled.
    for (const fs::path& part : absolute) {
        if (part.empty() || part == ".")
            continue;
        const fs::path next = part == ".." ? reached.parent_path() : reached / part;
        const bool isLink = fs::is_symlink(next, ignored) && linksLeft-- > 0;
        reached = isLink ? withoutLinks(reached / fs::read_symlink(next, ignored), linksLeft) : next;
    }
    return reached;
}

/// Empty if there is no such file.
std::string inodeOf(const fs::path& path)
{
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? fmt::format("{}:{}", status.st_dev, status.st_ino) : "";
}

} // namespace

std::string fileIdentity(const std::string& path)
{
    if (std::string inode = inodeOf(path); !inode.empty())
        return inode;
    std::error_code ignored;
    int linksLeft = 40;
    fs::path existing = withoutLinks(fs::absolute(path, ignored), linksLeft);
    std::string missing;
    for (; inodeOf(existing).empty() && existing.has_relative_path(); existing = existing.parent_path())
        missing.insert(0, "/" + existing.filename().string());
    return inodeOf(existing) + missing;
}

void OutputCheck::addInput(const std::string& path, const std::string& role, const std::string& data)
{
    m_inputs.insert({fileIdentity(path), {path, role, data}});
}

void OutputCheck::addOutput(const std::string& path, const std::string& data)
{
    const std::string identity = fileIdentity(path);
    const auto [first, last] = m_inputs.equal_range(identity);
    for (auto each = first; each != last; ++each) {
        if (const Input& input = each->second; data.empty() || input.data != data)
            refuse({}, "the output '{}' would replace an input: {} {}. Write it somewhere else.", path,
                   input.path == path ? "it is" : fmt::format("it is the same file as '{}',", input.path), input.role);
    }
    if (const auto [earlier, isNew] = m_outputs.emplace(identity, path); !isNew)
        refuse({}, "two outputs would be written to '{}'{}. Give each a file of its own.", path,
               earlier->second == path ? "" : fmt::format(", which is the same file as '{}'", earlier->second));
}

} // namespace kernlathe
