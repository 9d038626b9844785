// The rows of the Arguments pane for [[step]], less the arguments themselves.

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "core/project/schema/Steps.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QInputDialog>
#include <QLineEdit>

namespace kernlathe::ui {
namespace {

/// Sets an element of the first data to 0, for the user to change.
void addWrite(Value& root, const Path& table)
{
    const std::span<const Value> data = root.membersOf(key::data);
    Path path;
    for (int index = 0; path.empty() || root.find(path); ++index)
        path = extended(table, fmt::format("{}[{}]", data.empty() ? "data" : data[0].name, index));
    root.set(path, Value::ofSize(0));
}

} // namespace

void ArgumentsPane::addSteps(QTreeWidgetItem* parent, const Path& list)
{
    int number = 0;
    for (const Path& step : itemsIn(root(), list)) {
        const QString title = tr("Step %1").arg(++number);
        const Path reset = extended(step, key::reset);
        if (root().find(extended(step, key::steps))) {
            QTreeWidgetItem* row = addRow(parent, {title, tr("group")},
                                          sideBySide(this, {menuButton(nameOf(step) + ".add", tr("Add to the group"),
                                                                       additionsTo(extended(step, key::steps)), {}),
                                                            stepMenu(step, list)}));
            addRepetition(row, step);
            addSteps(row, extended(step, key::steps));
        } else if (root().find(reset)) {
            QWidget* names = boundField(
                nameOf(reset), tr("data to reset"), [this, reset] { return textAt(reset); },
                [this, reset](const QString& text) {
                    document().set(reset, valueOf(text, Reading::Names).value_or(Value::ofArray({})));
                });
            addRow(parent, {title, tr("reset")}, sideBySide(this, {names, stepMenu(step, list)}));
        } else if (root().find(extended(step, key::set))) {
            addWrites(addRow(parent, {title, tr("set")}, stepMenu(step, list)), step);
        } else {
            addLaunch(
                addRow(parent, {title, tr("kernel")}, sideBySide(this, {kernelField(step), stepMenu(step, list)})),
                step);
        }
    }
}

QWidget* ArgumentsPane::kernelField(const Path& step)
{
    const Path path = extended(step, key::kernel);
    const auto get = [this, step] { return root().find(step) ? toQt(launchedName(*root().find(step))) : QString(); };
    const QString byExpression = tr("Chosen by an expression…");
    QStringList choices;
    for (const Kernel& kernel : m_program->kernels)
        choices << toQt(kernel.name);
    const auto choose = [this, step, get, byExpression](QString name) {
        if (name == byExpression)
            name = QInputDialog::getText(this, tr("Kernel"), tr("Its name, such as blur_{variant}:"), QLineEdit::Normal,
                                         get());
        const Kernel* kernel = findNamed(m_program->kernels, name.toStdString());
        // A project's only step is kept in line with its kernel anyway.
        if (kernel && (step.size() > 2 || document().project().steps().size() > 1 || !m_program->further.empty()))
            rebuildUsingFiles([step, kernel, program = m_program](Project& project) {
                setStepKernel(project, step, *kernel, *program);
            });
        else if (!name.isEmpty())
            document().change([&](Project& project) { nameKernel(project.root, step, name.toStdString()); });
    };
    return boundChoice(nameOf(path), choices << byExpression, get, choose);
}

void ArgumentsPane::addLaunch(QTreeWidgetItem* row, const Path& step)
{
    const Kernel* kernel = kernelOf(step);
    if (!kernel)
        return;
    for (const Parameter& parameter : kernel->parameters)
        addArgument(row, parameter, extended(extended(step, key::args), parameter.name));
    addRow(row, {tr("Global size")}, textField(extended(step, key::global), tr("needed")));
    QLineEdit* local = textField(extended(step, key::local), {});
    addRow(row, {tr("Local size")}, local);
    onReload([this, local, name = kernel->name, required = kernel->requiredGroup] {
        const Device device = m_device.value_or(Device{});
        local->setPlaceholderText(m_device ? tr("automatic; up to %1").arg(device.groupSize) : tr("automatic"));
        if (const auto tuned = m_tuned.locals.find(name); tuned != m_tuned.locals.end())
            local->setPlaceholderText(tr("%1, as tuned").arg(toQt(toString(tuned->second))));
        if (!required.empty())
            local->setPlaceholderText(tr("%1, as required").arg(toQt(toString(required))));
        local->setToolTip(!m_device
                              ? QString()
                              : tr("This device takes %1 work-items a group, and at most %2 along its sides.")
                                    .arg(device.groupSize)
                                    .arg(toQt(toString(Extent(device.groupSides.begin(), device.groupSides.end())))));
    });
    const bool hasMore = std::ranges::any_of(std::array{key::offset, key::repeat, key::swap, key::until, key::split,
                                                        key::stream, key::flops, key::name, key::rest},
                                             [&](const char* name) { return root().find(extended(step, name)); });
    QTreeWidgetItem* more = addRow(row, {tr("Repeat, offset and split")}, nullptr, hasMore);
    more->setFirstColumnSpanned(true);
    addRepetition(more, step);
    addRow(more, {tr("Offset")}, textField(extended(step, key::offset), "0"));
    addSplit(more, step);
    addRow(more, {tr("Stream")},
           choiceField(extended(step, key::stream), {streamingNames.begin(), streamingNames.end()}, true));
    addRow(more, {tr("Flops")}, textField(extended(step, key::flops), tr("counted by the profile")));
    addRow(more, {tr("Other arguments")}, restField(step));
}

QWidget* ArgumentsPane::restField(const Path& step)
{
    const Path path = extended(step, key::rest);
    const QString none = tr("are needed");
    const QStringList choices{none, toQt(restNames[0]), toQt(restNames[1]),
                              toQt(restNames[0]) + ", " + toQt(restNames[1])};
    return boundChoice(
        nameOf(path), choices, [this, path, none] { return root().find(path) ? textAt(path) : none; },
        [this, path, none](const QString& choice) {
            document().set(path, choice == none ? std::nullopt : valueOf(choice, Reading::Names));
        });
}

void ArgumentsPane::addWrites(QTreeWidgetItem* row, const Path& step)
{
    const Path table = extended(step, key::set);
    for (const Value& member : root().find(table)->items) {
        const Path path = extended(table, member.name);
        const auto retarget = [this, table, path](const QString& text) {
            const std::string target = text.trimmed().toStdString();
            if (target != path.back() && (target.empty() || root().find(extended(table, target))))
                refuse({}, "{}", tr("Each write needs a target of its own.").toStdString());
            document().rebuild([&](Project& project) {
                Value writes = *project.root.find(table);
                findNamed(writes.items, path.back())->name = target;
                project.root.set(table, writes);
            });
        };
        const auto set = [this, path](const QString& text) {
            document().set(path, valueOf(text).value_or(Value::ofSize(0)));
        };
        addRow(row, {tr("Write")},
               sideBySide(this,
                          {boundField(
                               nameOf(path) + ".target", {}, [path] { return toQt(path.back()); }, retarget, true),
                           boundField(
                               nameOf(path), tr("a value, or other data"), [this, path] { return textAt(path); }, set),
                           button({nameOf(path) + ".remove", tr("Remove"),
                                   rebuilding([path](Project& project) { project.root.erase(path); })},
                                  "remove")}));
    }
    addRow(row, {}, button({nameOf(table) + ".add", tr("Add a Write"), rebuilding([table](Project& project) {
                                addWrite(project.root, table);
                            })}));
    addRepetition(addRow(row, {tr("Repeat")}, nullptr, root().find(extended(step, key::repeat))), step);
}

void ArgumentsPane::addRepetition(QTreeWidgetItem* row, const Path& step)
{
    addRow(row, {tr("Repeat")}, textField(extended(step, key::repeat), "1"));
    addRow(row, {tr("Name")},
           textField(extended(step, key::name), tr("for NAME.iteration in the steps within"), Reading::Text));
    addRow(row, {tr("Swap")}, textField(extended(step, key::swap), tr("two data, between repeats"), Reading::Names));
    addRow(row, {tr("Until")},
           textField(extended(step, key::until), tr("a condition that ends the repeats"), Reading::Text));
}

void ArgumentsPane::addSplit(QTreeWidgetItem* row, const Path& step)
{
    const Path path = extended(step, key::split);
    const Path by = extended(path, key::by);
    const QString no = tr("no");
    const auto set = [this, path, by, no](const QString& way) {
        document().set(way == no ? path : by, way == no ? std::nullopt : valueOf(way, Reading::Text));
    };
    QTreeWidgetItem* group = addRow(row, {tr("Split")},
                                    boundChoice(
                                        nameOf(by), {no, toQt(splitNames[0]), toQt(splitNames[1])},
                                        [this, by, no] { return root().find(by) ? textAt(by) : no; }, set));
    addRow(group, {tr("Halo")}, textField(extended(path, key::halo), "0"));
    addRow(group, {tr("Whole")}, textField(extended(path, key::whole), tr("data that is not cut"), Reading::Names));
    addRow(group, {tr("Chunk")}, textField(extended(path, key::chunk), tr("automatic")));
    onReload([this, group, path] {
        for (int i = 0; i < group->childCount(); ++i)
            setRowShown(*group->child(i), root().find(path));
    });
}

std::vector<ValueForm::Command> ArgumentsPane::additionsTo(const Path& list)
{
    std::vector<Command> commands{{"kernel", tr("Step"), [this, list] { addStep(list); }},
                                  {"reset", tr("Reset of Data"), rebuilding([list](Project& project) {
                                       appendTo(project.root, list, Value::typed("{ reset = [] }"));
                                   })},
                                  {"set", tr("Write into Data"), rebuilding([list](Project& project) {
                                       addWrite(project.root, extended(appendTo(project.root, list, {}), key::set));
                                   })}};
    if (list.size() == 1)
        commands.push_back({"parameter", tr("Parameter"), rebuilding([](Project& project) {
                                project.root.set({key::params, freshName(project, "amount")},
                                                 Value::typed("{ value = 0.5, min = 0.0, max = 1.0 }"));
                            })});
    return commands;
}

QWidget* ArgumentsPane::stepMenu(const Path& step, const Path& list)
{
    const auto moving = [&](bool down) {
        return rebuilding([step, down](Project& project) { moveItem(project.root, step, down); });
    };
    const std::vector<Path> siblings = itemsIn(root(), list);
    std::vector<Command> commands;
    if (step != siblings.front())
        commands.push_back({"up", tr("Move Up"), moving(false)});
    if (step != siblings.back())
        commands.push_back({"down", tr("Move Down"), moving(true)});
    commands.push_back({"duplicate", tr("Duplicate"), rebuilding([step, list](Project& project) {
                            appendTo(project.root, list, *project.root.find(step));
                        })});
    commands.push_back({"group", tr("Put into a Group"), rebuilding([step](Project& project) {
                            Value group;
                            appendTo(group, {key::steps}, *project.root.find(step));
                            project.root.set(step, group);
                        })});
    commands.push_back(
        {"remove", tr("Remove"), rebuilding([step](Project& project) { removeStep(project.root, step); })});
    return menuButton(nameOf(step), tr("Move or remove this step"), commands);
}

} // namespace kernlathe::ui
