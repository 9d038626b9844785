#pragma once

#include "core/base/Files.h"
#include "core/base/Fingerprint.h"
#include "core/base/Limits.h"

#include <filesystem>
#include <set>

namespace kernlathe::test {

/// A line for each thing in the folder and below it, hidden ones too, with a fingerprint of each file's contents.
inline std::string treeOf(const std::string& folder)
{
    std::set<std::string> lines;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        lines.insert(entry.path().lexically_relative(folder).string() + " " +
                     (entry.is_regular_file() ? fingerprintOf(readFile(entry.path(), {limits::GiB})) : "") + "\n");
    std::string text;
    for (const std::string& line : lines)
        text += line;
    return text;
}

} // namespace kernlathe::test
