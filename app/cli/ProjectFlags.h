#pragma once

#include "app/cli/Console.h"
#include "app/cli/Flags.h"

namespace kernlathe::cli {

/// FILE, and the flags that change its project or, for a bare source file, make one.
struct ProjectFlags {
    /// FILE, --set, -D, -I and --standard.
    void addTo(Flags& flags);
    /// The same, and also --in, --kernel, --global and --local.
    void addWithLaunchTo(Flags& flags, const std::string& inputForm = "NAME=FILE",
                         const std::string& inputHelp = "Replace data's contents");

    bool isBareFile() const;
    /// The project that FILE is or stands for, with the flags applied.
    Project load() const;

    /// Completes the project of a bare file from its kernel's signature, and says what was inferred.
    Report infer(Project& project, const Device& device, const TaskContext& context, Console& console) const;

    /// Completes the request's project, runs the task unless that fails, and gives the console the result's JSON.
    template <typename Request>
    ResultOf<Request> inferAndRun(Request& request, const Device& device, const TaskContext& context,
                                  Console& console) const
    {
        ResultOf<Request> result{infer(request.project, device, context, console)};
        if (result.report.status == Status::Ok) {
            const double earlierBuildMs = result.report.timings.buildMs;
            result = runTask(request, context);
            result.report.timings.buildMs += earlierBuildMs;
        }
        console.json.update(toJson(result));
        return result;
    }

    std::string path;
    Assignments inputs;
    Assignments outputs; ///< The command declares --out itself, if it has one.
    Assignments settings;
    // Only for a bare file.
    std::string kernel;
    std::string global;
    std::string local;
    std::string standard;
    std::vector<std::string> defines;
    std::vector<std::string> includeFolders;
};

} // namespace kernlathe::cli
