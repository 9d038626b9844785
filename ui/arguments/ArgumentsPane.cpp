#include "ui/arguments/ArgumentsPane.h"

#include "core/model/Plan.h"
#include "core/model/Text.h"
#include "ui/Text.h"

#include <QBoxLayout>
#include <QToolButton>

namespace kernlathe::ui {
namespace {

void collectKernelSteps(const Value& root, const Path& list, std::vector<Path>& steps)
{
    const Value* found = root.find(list);
    for (size_t i = 0; found && i < found->asList().size(); ++i) {
        const Path step = found->isArray() ? extended(list, std::to_string(i)) : list;
        if (root.find(extended(step, "steps")))
            collectKernelSteps(root, extended(step, "steps"), steps);
        else if (!root.find(extended(step, "reset")))
            steps.push_back(step);
    }
}

const Kernel* kernelOf(const Value& root, const Path& step, const Program& program)
{
    const Value* name = root.find(extended(step, "kernel"));
    return name ? findNamed(program.kernels, name->text) : nullptr;
}

/// All about a type that shows in the form.
std::string outlineOf(const Type& type)
{
    std::string outline = type.name + "{" + joined(namesOf(type.enumerators));
    for (const Field& field : type.fields)
        outline += field.name + ":" + outlineOf(field.type);
    return outline + "}";
}

} // namespace

ArgumentsPane::ArgumentsPane(Document& document, QWidget* parent)
    : ValueForm(document, {tr("Name"), tr("Type"), tr("Value")}, parent)
{
    setAccessibleName(tr("Arguments"));
}

void ArgumentsPane::setProgram(std::shared_ptr<const Program> program)
{
    m_program = std::move(program);
    if (!m_program) {
        startOver("");
        return;
    }
    const Value& root = document().project().root;
    std::vector<Path> steps;
    collectKernelSteps(root, {"step"}, steps);
    std::vector<std::string> outline{joined(namesOf(root.membersOf("params"))), joined(namesOf(root.membersOf("data"))),
                                     joined(namesOf(m_program->kernels))};
    for (const Path& step : steps) {
        outline.push_back(joined(step));
        const Kernel* kernel = kernelOf(root, step, *m_program);
        for (const Parameter& parameter : kernel ? kernel->parameters : std::vector<Parameter>())
            outline.push_back(joined(
                {parameter.name, parameter.spelling, std::string(nameOf(parameter.space)), outlineOf(parameter.type)}));
    }
    if (startOver(joined(outline, "\n"))) {
        QTreeWidgetItem* group = root.membersOf("params").empty() ? nullptr : addRow(nullptr, {tr("Parameters")});
        for (const Value& parameter : root.membersOf("params")) {
            const Path path{"params", parameter.name};
            setField(addRow(group, {toQt(parameter.name)}),
                     textField(parameter.isTable() ? extended(path, "value") : path, "0", true));
        }
        for (const Path& step : steps)
            addStep(step);
    }
    reload();
}

void ArgumentsPane::addStep(const Path& step)
{
    QTreeWidgetItem* group = addRow(nullptr, {tr("Kernel")});
    setField(group, choiceField(extended(step, "kernel"), namesOf(m_program->kernels), false));
    const Kernel* kernel = kernelOf(document().project().root, step, *m_program);
    if (!kernel)
        return;
    for (const Parameter& parameter : kernel->parameters)
        addArgument(group, parameter, extended(extended(step, "args"), parameter.name));
    setField(addRow(group, {tr("Global size")}), textField(extended(step, "global"), tr("needed")));
    setField(addRow(group, {tr("Local size")}), textField(extended(step, "local"), tr("automatic")));
}

void ArgumentsPane::addArgument(QTreeWidgetItem* step, const Parameter& parameter, const Path& path)
{
    QTreeWidgetItem* row = addRow(step, {toQt(parameter.name), toQt(parameter.spelling)});
    if (parameter.takesData()) {
        setField(row, dataField(path));
    } else if (parameter.kind == Parameter::Kind::Pointer) {
        setField(row, textField(extended(path, "local"), tr("local elements")));
    } else if (parameter.kind == Parameter::Kind::Sampler) {
        setField(addRow(row, {"normalized"}), choiceField(extended(path, "normalized"), {"false", "true"}, true));
        setField(
            addRow(row, {"address"}),
            choiceField(extended(path, "address"), {samplerAddressNames.begin(), samplerAddressNames.end()}, false));
        setField(addRow(row, {"filter"}), choiceField(extended(path, "filter"), {"nearest", "linear"}, true));
    } else if (parameter.kind == Parameter::Kind::Value) {
        addValue(row, parameter.type, path, tr("needed"));
    }
}

void ArgumentsPane::addValue(QTreeWidgetItem* row, const Type& type, const Path& path, const QString& placeholder)
{
    // A struct that the project gives as an array stays one line, so that editing loses none of it.
    const Value* given = document().project().root.find(path);
    if (type.isRecord() && !(given && given->isArray())) {
        row->setText(2, tr("%n bytes", nullptr, static_cast<int>(type.size)));
        addFields(row, type, path);
    } else if (!type.enumerators.empty()) {
        setField(row, choiceField(path, namesOf(type.enumerators), false, placeholder));
    } else if (type.kind != Type::Kind::Opaque) {
        setField(row, textField(path, placeholder));
    }
}

void ArgumentsPane::addFields(QTreeWidgetItem* row, const Type& record, const Path& path)
{
    for (const Field& field : record.fields) {
        if (field.name.empty())
            addFields(row, field.type, path);
        else
            addValue(addRow(row, {toQt(field.name), toQt(field.type.name)}), field.type, extended(path, field.name),
                     "0");
    }
}

QWidget* ArgumentsPane::dataField(const Path& path)
{
    auto* field = new QWidget(this);
    auto* button = new QToolButton(field);
    button->setText(tr("File…"));
    button->setToolTip(tr("Take this data from a file"));
    connect(button, &QToolButton::clicked, this, [this, path] { Q_EMIT fileWanted(path); });
    auto* layout = new QHBoxLayout(field);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(choiceField(path, namesOf(document().project().root.membersOf("data")), false), 1);
    layout->addWidget(button);
    return field;
}

} // namespace kernlathe::ui
