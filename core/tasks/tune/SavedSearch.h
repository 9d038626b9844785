#pragma once

#include "core/project/plan/Tunables.h"
#include "core/tasks/tune/Trial.h"

namespace kernlathe {

/// The trials of a search that has not tried everything, in a cache file. They hold for one device, one program and
/// one project, with all its values.
class SavedSearch {
public:
    SavedSearch(const Project& project, const Device& device, const TuningTerms& terms);

    /// Empty if there are none, or their file is damaged.
    std::vector<Trial> load() const;
    /// Leaves out the unfinished ones. Throws an Error if the file cannot be written.
    void save(std::span<const Trial> trials) const;
    void forget() const;

private:
    std::string m_path;
    const TuningTerms& m_terms;
};

} // namespace kernlathe
