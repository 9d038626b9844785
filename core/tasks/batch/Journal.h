#pragma once

#include "core/compat/Decisions.h"
#include "core/model/Program.h"
#include "core/project/schema/Project.h"
#include "core/tasks/batch/BatchFiles.h"

#include <optional>

namespace kernlathe {

/// Remembers which items of a batch are done, so that it can be resumed after any kind of end. An item counts only
/// while its inputs and outputs are as they were when it was added. Its functions throw an Error if the file cannot be
/// written.
class Journal {
public:
    /// How an item was tuned, in fingerprints.
    struct Tuning {
        std::string winners; ///< Of all that the tuner had found for the device.
        std::string choice;  ///< Of the one that was used.
    };

    /// Batches share a journal only if they write the same files: from the same folder, to the same folders, with the
    /// same `ending`. Unless it resumes, a batch knows nothing of the earlier ones. Each shard writes a file of its
    /// own, and reads those of all.
    Journal(const BatchItem& anyItem, std::string_view ending, bool resumes, const Shard& shard = {});

    /// Makes the file, and empties it unless the batch resumes.
    void start() const;

    /// `terms` holds all else that decides the outputs. Returns nothing if the item is not done under those.
    std::optional<Tuning> find(const BatchItem& item, std::string_view terms) const;

    /// `inputStamps` are from before the inputs were read.
    void add(const BatchItem& item, std::string_view terms, std::string_view inputStamps, const Tuning& tuning) const;

    static std::string stampsOf(const DataPaths& files);

private:
    void read(const std::string& path);

    std::string m_path;
    bool m_resumes;
    std::map<std::string, Tuning> m_done;
};

/// All that decides the outputs of a batch, but for each item's own files, the tuning and recoveries. `item` is any
/// one, and the program is null if it cannot be read.
std::string batchTermsOf(Project project, const BatchItem& item, const Program* program, const Device& device,
                         const Switches& switches);

/// The workarounds that failed runs have switched on, as far as they change the program. Probes need no mention, since
/// they find the same on the same driver.
std::string recoveriesIn(const Decisions& decisions);

} // namespace kernlathe
