#pragma once

#include "core/analysis/BatchFiles.h"

#include <fstream>
#include <set>

namespace kernlathe {

/// Remembers which items of a batch are done, so that it can be resumed after any kind of end. An item counts only
/// while its inputs and outputs are as they were when it was added.
class Journal {
public:
    /// `identity` holds all but the items that decides the outputs. There is one journal for each set of output
    /// folders, which starts empty unless the batch resumes.
    Journal(const std::vector<BatchItem>& items, std::string_view identity, bool resumes);

    bool isWritable() const { return m_file.good(); }
    const std::string& path() const { return m_path; }

    bool has(const BatchItem& item) const { return m_done.contains(lineOf(item, stampsOf(item.inputs))); }

    /// `inputStamps` are from before the inputs were read.
    void add(const BatchItem& item, const std::string& inputStamps);

    static std::string stampsOf(const DataPaths& files);

private:
    std::string lineOf(const BatchItem& item, const std::string& inputStamps) const;

    std::string m_identity;
    std::string m_path;
    std::set<std::string> m_done;
    std::ofstream m_file;
};

} // namespace kernlathe
