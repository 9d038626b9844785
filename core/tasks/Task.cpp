#include "core/tasks/Task.h"

#include "core/base/Text.h"

namespace kernlathe {

std::vector<std::string> metExpectations(const Project& project, Status status)
{
    return status == Status::Ok ? namesOf(project.root.membersOf(key::expect)) : std::vector<std::string>();
}

OutputCheck outputCheckFor(Project project, const Device& device, const TaskContext& context)
{
    const Outline outline = context.projects.outline(project, {device}, context.options);
    return outputCheckOf(project, outline.program.get());
}

} // namespace kernlathe
