#pragma once

#include "core/spool/Spool.h"
#include "core/tasks/Task.h"

namespace kernlathe {

struct CaptureRequest {
    std::vector<std::string> command;
    std::string workingFolder; ///< Empty for the current one.
    std::string folder;        ///< For the projects. Without it, the launches are only listed.

    /// With neither, the first launch of each kernel is chosen or, for `isTogether`, every launch.
    std::vector<std::string> kernels;
    std::vector<spool::LaunchRange> launches;
    bool isTogether = false;

    Bytes limit{4 * limits::GiB}; ///< For the data of the chosen launches, before and after.
    bool standsBy = true;
    bool refusesBinaries = false;
    bool attachesAsDriver = false;
    std::optional<Project> replacement; ///< A captured project, whose sources take the place of the program's own.

    bool printsToErrors = false;                    ///< See UserProgram::Start.
    std::function<void(std::string_view)> onOutput; ///< Likewise.
};

struct ListedLaunch {
    uint64_t index = 0;
    std::string kernel;
    Extent global;
    Extent local; ///< Empty for the driver's choice.
    std::optional<double> ms;
    bool hasEnded = false;
    int error = 0;       ///< OpenCL's code, if it was refused or failed.
    std::string project; ///< The one that it is in, if any.
};

struct ListedTotal {
    std::string name;
    uint64_t count = 0;
    double ms = 0;
};

struct SkippedLaunch {
    uint64_t index = 0;
    std::string kernel;
    std::string reason;
};

/// Projects that were made of launches.
struct CapturedProjects {
    std::vector<std::string> paths;
    std::map<uint64_t, std::string> pathOfLaunch;
    std::vector<SkippedLaunch> skipped;
};

/// All that a program gave to its devices. The lists are cut at their limits, and the totals are not.
struct Listing {
    uint64_t launchCount = 0;
    std::vector<ListedLaunch> launches; ///< By index.
    std::vector<ListedLaunch> unended;  ///< The first that each process left running.
    std::vector<ListedTotal> kernels;   ///< The slowest first.
    std::vector<ListedTotal> transfers;
    std::vector<Span> timeline; ///< By start.
    uint64_t commandCount = 0;
};

struct CaptureResult {
    Report report;
    std::optional<int> programExit;
    Listing listing;
    CapturedProjects projects;
    uint64_t replaced = 0; ///< The launches that ran an edited kernel.
};

/// Runs the program under the capture layer. What was captured is written even if the program crashes or is stopped.
CaptureResult runTask(const CaptureRequest& request, const TaskContext& context);
Json toJson(const CaptureResult& result);
Json toJson(const CapturedProjects& projects);

/// From "3", "3-7" or "3-", with commas between several. Throws an Error.
std::vector<spool::LaunchRange> parseLaunchRanges(std::string_view text);

} // namespace kernlathe
