#pragma once

#include "core/tasks/Task.h"

#include <QString>

#include <utility>

namespace kernlathe::ui {

/// A task of core/tasks as the window runs it, with its request and its result hidden. Make one with taskOf().
struct Task {
    /// What must be free of errors for the task to start.
    enum class Needs : uint8_t { Project, Program, Nothing };

    std::string name; ///< It replaces a task of the same name that is still waiting.

    /// Runs on the queue's thread. The chosen device comes first.
    std::function<Report(const Project&, const std::vector<Device>&, const TaskContext&)> work;
    /// Runs on the GUI thread, even if the task failed, was stopped or could not start. Returns the status line, or
    /// nothing for the usual one of a failure.
    std::function<QString(const Report&)> show;

    Needs needs = Needs::Project;
    bool isRun =
        false; ///< Its report keeps what the kernels printed, and its data, of which the outputs must be copies.
    bool isOneBuild = false;      ///< Its report describes one build on the chosen device.
    bool hasDetails = false;      ///< Its report has the driver's image formats.
    bool replacesPreview = false; ///< The preview is marked as stale while it works.
};

/// `show` takes the task's result, and is otherwise as Task::show. The request's project and devices are filled in when
/// the task starts.
template <typename Request, typename Show>
Task taskOf(std::string name, const Request& request, const Show& show)
{
    const auto result = std::make_shared<ResultOf<Request>>();
    const auto work = [request, result](const Project& project, const std::vector<Device>& devices,
                                        const TaskContext& context) {
        Request filled = request;
        if constexpr (requires { filled.project; })
            filled.project = project;
        if constexpr (requires { filled.device; })
            filled.device = devices.at(0);
        if constexpr (requires { filled.devices; })
            filled.devices = devices;
        *result = runTask(filled, context);
        return std::exchange(result->report, {});
    };
    return {std::move(name), work, [result, show](const Report& report) {
                result->report = report;
                return show(std::as_const(*result));
            }};
}

} // namespace kernlathe::ui
