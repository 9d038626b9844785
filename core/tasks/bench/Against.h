#pragma once

#include "core/tasks/Task.h"
#include "core/tasks/TimingInTurns.h"

namespace kernlathe {

struct AgainstRequest {
    Project project;
    Device device;
    Project other;
    /// For another version that is an earlier run: its Report::writtenSource, in place of its files as they are now,
    std::shared_ptr<const std::string> otherSource;
    std::optional<Choice> otherChoice; ///< and what the tuner changed in it.
    double seconds = 5; ///< The most that timing the kernels takes, if three pairs fit. Whole runs get half of it.
};

/// In both, the project is the first and the other the second. So a ratio above 1 says that the project is faster.
struct AgainstResult {
    Report report;
    TimesInTurns kernels; ///< With the data on the device; see Rotation.
    TimesInTurns total;   ///< From host to host.
};

/// Times two projects in turns. It warns if outputs of one name and shape differ between them.
AgainstResult runTask(const AgainstRequest& request, const TaskContext& context);
/// Its own key is `against`.
Json toJson(const AgainstResult& result);

/// A sentence on the project, such as "1.31 times as fast as old.klathe (1.27 to 1.35), …".
std::string verdictText(const TimesInTurns& times, std::string_view other);

} // namespace kernlathe
