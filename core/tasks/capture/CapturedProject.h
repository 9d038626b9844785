#pragma once

#include "core/tasks/capture/Capture.h"
#include "core/tasks/capture/CapturedLaunch.h"

namespace kernlathe {

/// Makes projects of captured launches. Each gets a new folder, which appears whole or not at all. No kernel is run.
class ProjectWriter {
public:
    /// `origin` says where the launches come from, such as "'ffmpeg'".
    ProjectWriter(std::string folder, std::string origin, const TaskContext& context)
        : m_folder(std::move(folder)), m_origin(std::move(origin)), m_context(context)
    {
    }

    /// Makes one project of the launches, in their order. One that a project cannot hold is skipped. If files cannot be
    /// written, the report fails too.
    void write(std::span<const CapturedLaunch> launches, CapturedProjects& projects, Report& report);

private:
    /// The device of that name on this machine.
    std::optional<Device> deviceNamed(const std::string& name);

    std::string m_folder;
    std::string m_origin;
    const TaskContext& m_context;
    std::optional<DeviceList> m_devices;
};

} // namespace kernlathe
