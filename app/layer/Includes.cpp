#include "app/layer/Includes.h"

#include "app/layer/Folder.h"
#include "core/base/Limits.h"

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <sstream>

namespace kernlathe::layer {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> includeFoldersOf(const std::string& options, const fs::path& current)
{
    std::vector<fs::path> folders{current};
    for (size_t at = options.find("-I"); at != std::string::npos; at = options.find("-I", at + 1)) {
        std::istringstream rest(options.substr(at + 2));
        if (std::string folder; (at == 0 || options[at - 1] == ' ') && rest >> std::quoted(folder))
            folders.push_back(current / folder);
    }
    return folders;
}

std::vector<std::string> namesIncludedBy(std::string_view text)
{
    constexpr std::string_view word = "include";
    std::vector<std::string> names;
    for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        const size_t hash = at == 0 ? std::string_view::npos : text.find_last_not_of(" \t", at - 1);
        const size_t open = text.find_first_not_of(" \t", at + word.size());
        if (hash >= text.size() || text[hash] != '#' || open >= text.size() || (text[open] != '"' && text[open] != '<'))
            continue;
        names.emplace_back(text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1));
    }
    return names;
}

} // namespace

void addIncludes(const spool::Unit& unit, spool::Program& program)
{
    const std::vector<fs::path> folders = includeFoldersOf(unit.options, program.folder);
    uint64_t bytes = 0;
    const auto follow = [&](const std::vector<std::string>& names, const fs::path& own) {
        std::vector<fs::path> searched = folders;
        searched.push_back(own);
        // Drivers search in different orders, so every file that a name could mean is kept.
        for (const std::string& name : names) {
            for (const fs::path& folder : searched) {
                const std::string path = (folder / name).lexically_normal().string();
                if (bytes > limits::sourceBytes || std::ranges::count(program.includes, path, &spool::File::path) > 0)
                    continue;
                if (std::optional<std::string> text = contentsOf(path)) {
                    bytes += text->size();
                    program.includes.push_back({path, std::move(*text)});
                }
            }
        }
    };
    size_t next = program.includes.size();
    follow(namesIncludedBy(unit.text), program.folder);
    for (const spool::File& header : unit.headers)
        follow(namesIncludedBy(header.text), program.folder);
    for (; next < program.includes.size(); ++next)
        follow(namesIncludedBy(program.includes[next].text), fs::path(program.includes[next].path).parent_path());
}

} // namespace kernlathe::layer
