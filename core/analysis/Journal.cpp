#include "core/analysis/Journal.h"

#include "core/ipc/System.h"
#include "core/model/Files.h"
#include "core/model/Fingerprint.h"

#include <fmt/core.h>

#include <filesystem>

namespace kernlathe {

Journal::Journal(const std::vector<BatchItem>& items, std::string_view identity, bool resumes)
    : m_identity(fingerprintOf(identity))
{
    std::string folders;
    for (const auto& [data, path] : items.at(0).outputs)
        folders += canonicalPath(folderOf(path)) + '\0';
    m_path = fmt::format("{}/batches/{}", stateFolder(), fingerprintOf(folders));

    std::ifstream earlier(m_path);
    for (std::string line; resumes && std::getline(earlier, line);)
        m_done.insert(line);
    std::error_code ignored; // The stream says whether it worked.
    std::filesystem::create_directories(folderOf(m_path), ignored);
    m_file.open(m_path, resumes ? std::ios::app : std::ios::trunc);
    // A line that a kill cut short ends here.
    m_file << '\n' << std::flush;
}

void Journal::add(const BatchItem& item, const std::string& inputStamps)
{
    m_file << lineOf(item, inputStamps) << '\n' << std::flush;
}

std::string Journal::stampsOf(const DataPaths& files)
{
    std::string stamps;
    for (const auto& [data, path] : files)
        stamps += fmt::format("{}\n{}\n{}\n", data, canonicalPath(path), fileStamp(path));
    return stamps;
}

std::string Journal::lineOf(const BatchItem& item, const std::string& inputStamps) const
{
    return fingerprintOf(m_identity + inputStamps + stampsOf(item.outputs));
}

} // namespace kernlathe
