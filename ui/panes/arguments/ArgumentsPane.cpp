#include "ui/panes/arguments/ArgumentsPane.h"

#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "core/project/schema/Steps.h"

#include <fmt/core.h>

namespace kernlathe::ui {
namespace {

/// Text that changes whenever the rows for a value of this type would.
std::string outlineOf(const Type& type, const Value* given)
{
    std::string outline = fmt::format("{} {} {}{{{}", type.name, type.size,
                                      type.isRecord() && given && given->isArray(), joined(namesOf(type.enumerators)));
    for (const Field& field : type.fields)
        outline += fmt::format("{}@{}:{}", field.name, field.offset,
                               outlineOf(field.type, given && given->isTable() ? given->find(field.name) : nullptr));
    return outline + "}";
}

} // namespace

ArgumentsPane::ArgumentsPane(const Workbench& workbench)
    : ValueForm(workbench, tr("Arguments"), {tr("Name"), tr("Type"), tr("Value")}, {"", key::step, key::params})
{
    connect(&document(), &Document::edited, this, &ArgumentsPane::refresh);
    connect(&session().scheduler, &Scheduler::outlined, this, &ArgumentsPane::showOutline);
    connect(&session(), &Session::runTimed, this, [this](const Report& report) {
        if (std::exchange(m_tuned, report.tuned) != report.tuned)
            refresh();
    });
    connect(&session(), &Session::cleared, this, [this] { m_tuned = {}; });
    const auto add = [this] {
        addStep({key::step});
        bringForward(*this);
    };
    workbench.commands.add({Menu::Edit, 410}, "addStep", tr("Add &Step"), tr("Ctrl+T"), add, session().whenOpen());
}

void ArgumentsPane::showOutline(const Outline& outline)
{
    m_program = outline.program;
    // While a parameter is half typed there are no ranges, and the sliders stay.
    if (!outline.ranges.empty() || outline.report.status == Status::Ok || !m_program)
        m_ranges = outline.ranges;
    m_device = session().devices.chosen();
    refresh();
}

const Kernel* ArgumentsPane::kernelOf(const Path& step) const
{
    return m_program ? kernlathe::kernelOf(*root().find(step), *m_program) : nullptr;
}

std::string ArgumentsPane::outlineOfSteps(const Path& list) const
{
    std::string outline;
    for (const Path& step : itemsIn(root(), list)) {
        outline += fmt::format("\n{} {} ({})", joined(step), root().find(extended(step, key::reset)) != nullptr,
                               outlineOfSteps(extended(step, key::steps)));
        if (const Value* writes = root().find(extended(step, key::set)))
            outline += "set " + joined(namesOf(writes->items));
        const Kernel* kernel = kernelOf(step);
        for (const Parameter& parameter : kernel ? kernel->parameters : std::vector<Parameter>())
            outline +=
                joined({parameter.name, parameter.spelling, std::string(kernlathe::nameOf(parameter.space)),
                        outlineOf(parameter.type, root().find(extended(extended(step, key::args), parameter.name)))});
    }
    return outline;
}

void ArgumentsPane::refresh()
{
    if (!document().isOpen() || !m_program) {
        present("", [] {});
        return;
    }
    present(joined({joined(namesOf(root().membersOf(key::params))), joined(namesOf(root().membersOf(key::data))),
                    joined(namesOf(m_program->kernels)), outlineOfSteps({key::step})},
                   "\n"),
            [this] {
                addParameters();
                addSteps(nullptr, {key::step});
                addRow(nullptr, {},
                       menuButton("step.add", tr("Add a Step or Parameter"), additionsTo({key::step}), {}));
            });
}

void ArgumentsPane::addStep(const Path& list)
{
    if (m_program)
        rebuildUsingFiles([list, program = m_program](Project& project) { addKernelStep(project, list, *program); });
    else
        session().setStatus(tr("A step needs a kernel, and the source has not been read yet."));
}

Pane makeArgumentsPane(const Workbench& workbench)
{
    return {"arguments", ArgumentsPane::tr("Arguments"), Pane::Area::Right, new ArgumentsPane(workbench)};
}

} // namespace kernlathe::ui
