#include "core/tasks/batch/BatchFiles.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/DataFile.h"

#include <algorithm>
#include <filesystem>

namespace kernlathe {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> filesIn(const std::string& folder)
{
    std::error_code problem;
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem)) {
        if (std::error_code ignored; !entry.is_directory(ignored) && !entry.path().filename().string().starts_with('.'))
            files.push_back(entry.path());
    }
    if (problem)
        refuse({}, "cannot read the folder '{}': {}.", folder, problem.message());
    if (files.empty())
        refuse({}, "there are no files in '{}'. Its subfolders are not searched.", folder);
    std::ranges::sort(files);
    return files;
}

using ByStem = std::map<std::string, std::vector<fs::path>>;

ByStem byStem(const std::vector<fs::path>& files)
{
    ByStem groups;
    for (const fs::path& file : files)
        groups[lowered(file.stem().string())].push_back(file);
    return groups;
}

void addPartner(BatchItem& item, const std::string& data, const std::string& folder, ByStem& candidates)
{
    const fs::path file = item.file;
    const std::vector<fs::path>& found = candidates[lowered(file.stem().string())];
    const auto same = std::ranges::find(found, file.filename(), &fs::path::filename);
    if (same != found.end() || found.size() == 1)
        item.inputs[data] = (same != found.end() ? *same : found[0]).string();
    else
        item.problem = fmt::format("'{}' has {} named '{}', for '{}'.", folder,
                                   found.empty() ? "no file" : "several files", file.stem().string(), data);
}

} // namespace

std::vector<BatchItem> listBatch(const std::vector<std::pair<std::string, std::string>>& inputFolders,
                                 const DataPaths& outputFolders, const std::string& ending)
{
    const auto& [leader, leaderFolder] = inputFolders.at(0);
    const std::vector<fs::path> files = filesIn(leaderFolder);
    std::map<fs::path, int> namesakes;
    for (const fs::path& file : files)
        namesakes[file.stem()] += isDataEnding(endingOf(file.string())) ? 1 : 0;

    std::vector<BatchItem> items;
    for (const fs::path& file : files) {
        BatchItem& item = items.emplace_back(BatchItem{file.string(), {{leader, file.string()}}});
        const bool isData = isDataEnding(endingOf(item.file));
        // a.png and a.jpg become a.png.npy and a.jpg.npy.
        const bool keepsEnding = ending.empty() || !isData || namesakes[file.stem()] > 1;
        for (const auto& [data, folder] : outputFolders)
            item.outputs[data] = pathFrom(folder, (keepsEnding ? file.filename() : file.stem()).string() + ending);
    }
    for (size_t i = 1; i < inputFolders.size(); ++i) {
        const auto& [data, folder] = inputFolders[i];
        ByStem candidates = byStem(filesIn(folder));
        for (BatchItem& item : items)
            addPartner(item, data, folder, candidates);
    }
    return items;
}

} // namespace kernlathe
