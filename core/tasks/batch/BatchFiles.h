#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kernlathe {

/// Paths, by the name of their data.
using DataPaths = std::map<std::string, std::string>;

/// The files of one run of a batch.
struct BatchItem {
    std::string file; ///< The one in the first input's folder.
    DataPaths inputs;
    DataPaths outputs;
    std::string problem; ///< Why it cannot be run, if that is known from the names.
};

/// One of several processes that share a batch. It has every item whose position leaves that rest.
struct Shard {
    uint64_t index = 0;
    uint64_t count = 1;
};

/// One item for each file in the first input's folder, in order of name. Hidden files and subfolders are left out.
/// Further inputs go with it by their name less its ending. An output has its input's name, with `ending` in place of
/// its own if one is given. Throws an Error if there is no file.
std::vector<BatchItem> listBatch(const std::vector<std::pair<std::string, std::string>>& inputFolders,
                                 const DataPaths& outputFolders, const std::string& ending);

} // namespace kernlathe
