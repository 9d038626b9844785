#include "core/tasks/batch/Journal.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Fingerprint.h"
#include "core/base/Text.h"
#include "core/compat/Findings.h"
#include "core/model/Programs.h"
#include "core/platform/System.h"
#include "core/toml/Toml.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

namespace kernlathe {
namespace {

std::string journalKeyOf(const BatchItem& item, std::string_view terms, std::string_view inputStamps)
{
    return fingerprintOf(fmt::format("{}\n{}\n{}", terms, inputStamps, Journal::stampsOf(item.outputs)));
}

} // namespace

Journal::Journal(const BatchItem& anyItem, std::string_view ending, bool resumes, const Shard& shard)
    : m_resumes(resumes)
{
    std::string name = fmt::format("{}\n{}\n", canonicalPath(folderOf(anyItem.file)), ending);
    for (const auto& [data, path] : anyItem.outputs)
        name += canonicalPath(folderOf(path)) + '\0';
    m_path = fmt::format("{}/batches/{}", stateFolder(), fingerprintOf(name));
    const std::string ofShards = m_path + "-shards";
    if (resumes) {
        read(m_path);
        std::error_code ignored;
        for (const auto& entry : std::filesystem::directory_iterator(ofShards, ignored))
            read(entry.path());
    }
    if (shard.count > 1)
        m_path = fmt::format("{}/{}-of-{}", ofShards, shard.index, shard.count);
}

void Journal::read(const std::string& path)
{
    std::ifstream earlier(path);
    for (std::string line; std::getline(earlier, line);) {
        // A line that a kill or a full disk cut short has no full stop.
        if (const std::vector<std::string_view> words = split(line); words.size() == 4 && words[3] == ".")
            m_done[std::string(words[0])] = {std::string(words[1]), std::string(words[2])};
    }
}

void Journal::start() const
{
    if (std::error_code ignored; !m_resumes || m_done.empty() || !std::filesystem::exists(m_path, ignored))
        writeFile(m_path, "", Durability::Cache);
}

std::optional<Journal::Tuning> Journal::find(const BatchItem& item, std::string_view terms) const
{
    const auto found = m_done.empty() ? m_done.end() : m_done.find(journalKeyOf(item, terms, stampsOf(item.inputs)));
    return found != m_done.end() ? std::optional(found->second) : std::nullopt;
}

void Journal::add(const BatchItem& item, std::string_view terms, std::string_view inputStamps,
                  const Tuning& tuning) const
{
    appendToFile(m_path,
                 fmt::format("\n{} {} {} .", journalKeyOf(item, terms, inputStamps), tuning.winners, tuning.choice));
}

std::string Journal::stampsOf(const DataPaths& files)
{
    std::string stamps;
    for (const auto& [data, path] : files)
        stamps += fmt::format("{}\n{}\n{}\n", data, canonicalPath(path), fileStamp(path));
    return stamps;
}

std::string batchTermsOf(Project project, const BatchItem& item, const Program* program, const Device& device,
                         const Switches& switches)
{
    std::string terms = fingerprintOf(device);
    const auto addFile = [&](const std::string& path) {
        terms += fmt::format("\n{}\n{}", canonicalPath(path), fileStamp(path));
    };
    for (const auto& [data, path] : item.inputs)
        project.root.erase({key::data, data, key::file});
    terms += formatValue(project.root);
    for (const NamedPath& named : pathsNamedIn(project.root)) {
        if (named.section != Section::Program)
            std::ranges::for_each(project.filesAt(named.key), addFile);
    }
    if (program) {
        for (const auto& [path, stamp] : program->stamps)
            addFile(path);
        for (const Code* code : partsOf(program->code))
            terms += code->options + code->text;
    }
    for (const Workaround workaround : allWorkarounds())
        terms += switchNames.at(static_cast<size_t>(switches.of(workaround)));
    addFile(configFolder() + "/rules.toml");
    // Another version of Kernlathe has other rules and rewrites.
    addFile(helperPath("kernlathe-frontend"));
    return fingerprintOf(terms);
}

std::string recoveriesIn(const Decisions& decisions)
{
    std::string ids;
    for (const auto& [workaround, decision] : decisions) {
        if (decision.needed && decision.origin == Decision::Origin::Recovery && !infoOf(workaround).onlyMovesData)
            ids += fmt::format(" {}={}", idOf(workaround), decision.limit);
    }
    return ids;
}

} // namespace kernlathe
