// The rows of the Arguments pane for one argument: an editor for each type.

#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "core/project/schema/Steps.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/panes/arguments/LayoutBar.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QAction>
#include <QLineEdit>

#include <cmath>

namespace kernlathe::ui {
namespace {

/// Puts a parameter with a range around the value in the value's place.
void makeSlider(Project& project, const Path& path, Scalar scalar)
{
    const Value* given = project.root.find(path);
    const double number = given && given->kind == Value::Kind::Number ? given->number.asReal() : 0;
    const double reach = std::max(isReal(scalar) ? 1.0 : 100.0, 2 * std::abs(number));
    const auto valueFor = [&](double wanted) {
        wanted = isReal(scalar)
                     ? wanted
                     : std::clamp(wanted, lowestOf(scalar).asReal(), std::min(highestOf(scalar).asReal(), 1e15));
        return Value::ofNumber(isReal(scalar) ? Number::ofReal(wanted) : Number::ofSigned(std::llround(wanted)));
    };
    const std::string name = freshName(project, path.back());
    project.root.set({key::params, name, key::value}, given ? Value(*given) : valueFor(0));
    project.root.set({key::params, name, key::min}, valueFor(number < 0 ? -reach : 0));
    project.root.set({key::params, name, key::max}, valueFor(reach));
    project.root.set(path, Value::ofText(name));
}

/// New data for the parameter, as large as the first there is.
void bindNewData(Project& project, const Path& path, const Parameter& parameter)
{
    const std::span<const Value> data = project.root.membersOf(key::data);
    Value table;
    table.set({data.empty() ? key::count : key::like},
              data.empty() ? Value::ofSize(1024) : Value::ofText(data[0].name));
    if (parameter.type.kind != Type::Kind::Opaque)
        table.set({key::type}, Value::ofText(parameter.type.name));
    else if (data.empty())
        table = Value::typed(R"({ pixels = "rgba8", size = [512, 512] })");
    const std::string name = freshName(project, parameter.name);
    project.root.set({key::data, name}, table);
    project.root.set(path, Value::ofText(name));
}

} // namespace

void ArgumentsPane::addArgument(QTreeWidgetItem* step, const Parameter& parameter, const Path& path)
{
    const QStringList texts{toQt(parameter.name), toQt(parameter.spelling)};
    if (parameter.takesData()) {
        QTreeWidgetItem* row =
            addRow(step, texts, dataField(path, parameter), root().find(extended(path, key::offset)));
        if (parameter.kind == Parameter::Kind::Pointer)
            addRow(row, {tr("Offset"), tr("elements")}, offsetField(path));
    } else if (parameter.kind == Parameter::Kind::Pointer) {
        addRow(step, texts, textField(extended(path, key::local), tr("local elements")));
    } else if (parameter.kind == Parameter::Kind::Sampler) {
        QTreeWidgetItem* row = addRow(step, texts);
        addRow(row, {key::normalized}, choiceField(extended(path, key::normalized), {"false", "true"}, false, "false"));
        addRow(row, {key::address},
               choiceField(extended(path, key::address), {samplerAddressNames.begin(), samplerAddressNames.end()},
                           false, "clamp_to_edge"));
        addRow(row, {key::filter},
               choiceField(extended(path, key::filter), {filterNames.begin(), filterNames.end()}, true));
    } else if (parameter.kind == Parameter::Kind::Value) {
        addValue(step, texts, parameter.type, path, tr("needed"));
        onReload([this, path, parameter] {
            if (auto* field = findChild<QLineEdit*>(nameOf(path)))
                field->setPlaceholderText(placeholderFor(path, parameter));
        });
    } else {
        addRow(step, texts + QStringList{tr("not supported")});
    }
}

QTreeWidgetItem* ArgumentsPane::addValue(QTreeWidgetItem* parent, const QStringList& texts, const Type& type,
                                         const Path& path, const QString& placeholder)
{
    // A struct that the project gives as an array stays one line, so that editing loses none of it.
    const Value* given = root().find(path);
    if (type.isRecord() && !(given && given->isArray())) {
        QTreeWidgetItem* row = addRow(parent, texts, new LayoutBar(type, this));
        addFields(row, type, path, 0);
        return row;
    }
    if (!type.enumerators.empty())
        return addRow(parent, texts, choiceField(path, namesOf(type.enumerators), false, placeholder));
    if (type.kind == Type::Kind::Scalar)
        return addRow(parent, texts, numberField(path, type.scalar, placeholder));
    if (type.kind == Type::Kind::Vector && type.count <= 4)
        return addRow(parent, texts, lanesField(path, type, placeholder));
    QLineEdit* field = type.kind == Type::Kind::Opaque ? nullptr : textField(path, placeholder);
    if (const std::optional<Scalar> scalar = field ? commonScalar(type) : std::nullopt)
        checkRange(field, *scalar);
    return addRow(parent, texts, field);
}

void ArgumentsPane::addFields(QTreeWidgetItem* row, const Type& record, const Path& path, uint64_t offset)
{
    uint64_t end = 0;
    const auto padTo = [&](uint64_t next) {
        if (next <= end)
            return;
        QTreeWidgetItem* gap =
            addRow(row, {tr("padding"), tr("byte %1").arg(offset + end), tr("%1 bytes").arg(next - end)});
        for (int column = 0; column < columnCount(); ++column)
            gap->setForeground(column, QColor(128, 134, 142));
        gap->setSizeHint(columnCount() - 1, {0, fontMetrics().height()});
    };
    for (size_t i = 0; i < record.fields.size(); ++i) {
        const Field& field = record.fields[i];
        padTo(field.offset);
        end = std::max(end, field.offset + field.type.size);
        if (field.name.empty()) {
            addFields(row, field.type, path, offset + field.offset);
            continue;
        }
        const QString type = toQt(field.type.name);
        QTreeWidgetItem* own = addValue(row, {toQt(field.name), tr("%1, byte %2").arg(type).arg(offset + field.offset)},
                                        field.type, extended(path, field.name), "0");
        own->setToolTip(
            1, plainTip(tr("%1: %2 bytes at offset %3").arg(type).arg(field.type.size).arg(offset + field.offset)));
        QPixmap swatch(3, 12);
        swatch.fill(LayoutBar::colourOf(i));
        own->setData(0, Qt::DecorationRole, swatch);
    }
    padTo(record.size);
}

QWidget* ArgumentsPane::numberField(const Path& path, Scalar scalar, const QString& placeholder)
{
    QLineEdit* field = textField(path, placeholder);
    checkRange(field, scalar);
    QWidget* offer = button({nameOf(path) + ".slider", tr("Make %1 a parameter with a slider").arg(toQt(path.back())),
                             rebuilding([path, scalar](Project& project) { makeSlider(project, path, scalar); })},
                            "slider");
    onReload([this, offer, path] { offer->setVisible(!root().find(path) || !root().find(path)->isText()); });
    return sideBySide(this,
                      isReal(scalar) ? QList<QWidget*>{field, offer} : QList<QWidget*>{field, sizesMenu(path), offer});
}

QWidget* ArgumentsPane::sizesMenu(const Path& path)
{
    std::vector<Command> sizes;
    for (const Value& each : root().membersOf(key::data)) {
        for (const char* size : {".count", ".width", ".height"})
            sizes.push_back({toQt(each.name + size), toQt(each.name + size),
                             [this, path, text = each.name + size] { document().set(path, Value::ofText(text)); }});
    }
    QWidget* menu = menuButton(nameOf(path) + ".size", tr("Take %1 from the size of some data").arg(toQt(path.back())),
                               sizes, "down");
    onReload([this, menu, path, hasSizes = !sizes.empty()] { menu->setVisible(hasSizes && !root().find(path)); });
    return menu;
}

QWidget* ArgumentsPane::lanesField(const Path& path, const Type& vector, const QString& placeholder)
{
    // One number stands for all lanes.
    const auto lanes = [this, path, count = vector.count] {
        const Value* given = root().find(path);
        std::vector<Value> all = given && given->isArray() ? given->items : std::vector<Value>();
        all.resize(count, given && !given->isArray() ? *given : Value::ofSize(0));
        return all;
    };
    QList<QWidget*> fields;
    for (size_t lane = 0; lane < vector.count; ++lane) {
        const Path own = extended(path, std::to_string(lane));
        const auto set = [this, path, own, lane, lanes](const QString& text) {
            std::vector<Value> all = lanes();
            all[lane] = valueOf(text).value_or(Value::ofSize(0));
            for (Value& each : all)
                each.name.clear();
            document().change([&](Project& project) { project.root.set(path, Value::ofArray(all)); }, joined(own));
        };
        QLineEdit* field = boundField(
            nameOf(own), placeholder,
            [this, path, lane, lanes] { return root().find(path) ? textOf(&lanes()[lane]) : QString(); }, set);
        checkRange(field, vector.scalar);
        fields << field;
    }
    return sideBySide(this, fields);
}

QWidget* ArgumentsPane::dataField(const Path& path, const Parameter& parameter)
{
    const QString fresh = tr("New data");
    const QString null = tr("Null pointer");
    QStringList choices;
    for (const Value& each : root().membersOf(key::data))
        choices << toQt(each.name);
    choices << fresh;
    if (parameter.kind == Parameter::Kind::Pointer)
        choices << null;
    const auto get = [this, path, parameter, null] {
        const Value* given = root().find(path);
        if (!given)
            return placeholderFor(path, parameter);
        return given->isTable() && !dataNameIn(*given) ? null : textOf(given->isTable() ? dataNameIn(*given) : given);
    };
    const auto set = [this, path, parameter, fresh, null](const QString& choice) {
        if (choice == fresh)
            document().rebuild([&](Project& project) { bindNewData(project, path, parameter); });
        else
            document().rebuild([&](Project& project) {
                const bool keepsOffset = choice != null && project.root.find(extended(path, key::data));
                project.root.set(keepsOffset ? extended(path, key::data) : path,
                                 choice == null ? Value::typed("{ null = true }")
                                                : Value::ofText(choice.toStdString()));
            });
    };
    return sideBySide(this, {boundChoice(nameOf(path), choices, get, set),
                             button({nameOf(path) + ".file", tr("Take %1 from a file").arg(toQt(parameter.name)),
                                     [this, path] { chooseFileFor(path); }},
                                    "open")});
}

QWidget* ArgumentsPane::offsetField(const Path& path)
{
    const auto dataName = [this, path] { return root().find(path) ? dataNameIn(*root().find(path)) : nullptr; };
    const auto set = [this, path, dataName](const QString& text) {
        if (!dataName())
            return;
        Value argument = Value::ofText(dataName()->text);
        if (const std::optional<Value> offset = valueOf(text)) {
            Value table;
            table.set({key::data}, argument);
            table.set({key::offset}, *offset);
            argument = table;
        }
        document().set(path, argument);
    };
    const Path own = extended(path, key::offset);
    QLineEdit* field = boundField(nameOf(own), "0", [this, own] { return textAt(own); }, set);
    onReload([field, dataName] { field->setEnabled(dataName()); });
    return field;
}

QString ArgumentsPane::placeholderFor(const Path& path, const Parameter& parameter) const
{
    const Value* step = root().find(Path(path.begin(), path.end() - 2));
    try {
        if (const std::optional<Value> value = step ? restArgument(root(), *step, parameter) : std::nullopt)
            return value->isText() ? tr("%1, by its name").arg(toQt(value->text)) : tr("null, as it is left out");
    } catch (const Error& error) {
        return toQt(error.what());
    }
    return tr("needed");
}

void ArgumentsPane::chooseFileFor(const Path& argument)
{
    session().disk.run([this, argument] {
        if (const std::string file = dialogs().askForFile(tr("Data for %1").arg(toQt(argument.back()))); !file.empty())
            document().bindFile(argument, file);
    });
}

} // namespace kernlathe::ui
