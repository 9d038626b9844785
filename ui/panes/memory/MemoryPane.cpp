#include "ui/panes/memory/MemoryPane.h"

#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QCompleter>
#include <QLineEdit>
#include <QRegularExpression>

namespace kernlathe::ui {
namespace {

/// The table's key of that group; empty if it has none.
std::string keyAmong(const Value* table, KeyGroup group)
{
    for (const std::string& name : keysIn(Section::Data, group)) {
        if (table && table->find(name))
            return name;
    }
    return "";
}

std::string kindOfContents(const Value* table)
{
    return keyAmong(table, KeyGroup::Contents);
}

/// The choices of contents for that kind of table, after the one that stands for none.
QStringList kindsOfContents(Section section, const QString& none)
{
    QStringList kinds{none};
    std::ranges::transform(keysIn(section, KeyGroup::Contents), std::back_inserter(kinds), toQt);
    return kinds;
}

/// Sets one key of the group, and removes the others.
void setOneOf(Project& project, const Path& table, KeyGroup group, const std::string& chosen,
              const std::optional<Value>& value)
{
    for (const std::string& other : keysIn(Section::Data, group)) {
        if (other != chosen || !value)
            project.root.erase(extended(table, other));
    }
    if (value)
        project.root.set(extended(table, chosen), *value);
}

} // namespace

MemoryPane::MemoryPane(const Workbench& workbench)
    : ValueForm(workbench, tr("Memory"), {tr("Data"), tr("Value")}, {key::data, key::expect})
{
    connect(&document(), &Document::edited, this, &MemoryPane::refresh);
    connect(&session().scheduler, &Scheduler::outlined, this, &MemoryPane::showOutline);
    const auto add = [this] {
        addData();
        bringForward(*this);
    };
    workbench.commands.add({Menu::Edit, 420}, "addData", tr("Add D&ata"), {}, add, session().whenOpen());
}

void MemoryPane::chooseFileFor(const Path& table)
{
    session().disk.run([this, table] {
        const std::string file = dialogs().askForFile(tr("Data for %1").arg(toQt(table.back())));
        if (file.empty())
            return;
        document().change(document().prepared([&](Project& project) {
            table[0] == key::data ? replaceFile(project, table[1], file) : setFile(project, table, file);
        }));
    });
}

void MemoryPane::showOutline(const Outline& outline)
{
    m_shapes = outline.shapes;
    m_pins = outline.pins;
    m_problems = outline.report.diagnostics;
    m_device = session().devices.chosen();
    refresh();
}

void MemoryPane::refresh()
{
    std::string outline = document().isOpen() ? "open" : "";
    for (const Value& each : root().membersOf(key::data))
        outline += "\n" + joined({each.name, kindOfContents(&each),
                                  kindOfContents(root().find(Path{key::expect, each.name}))});
    present(outline, [this] {
        for (const Value& each : root().membersOf(key::data))
            addRows(each.name);
        if (document().isOpen())
            addRow(nullptr, {}, button({"data.add", tr("Add Data"), [this] { addData(); }}));
    });
}

void MemoryPane::addData()
{
    document().rebuild([](Project& project) {
        project.root.set({key::data, freshName(project, "data")}, Value::typed(R"({ type = "float", count = 1024 })"));
    });
}

QString MemoryPane::summaryOf(const std::string& name) const
{
    const auto shape = m_shapes.find(name);
    return shape == m_shapes.end() ? tr("unknown: see Problems")
                                   : tr("%1, %L2 bytes").arg(toQt(toString(shape->second))).arg(shape->second.bytes());
}

void MemoryPane::addRows(const std::string& name)
{
    const Path table{key::data, name};
    QTreeWidgetItem* row = addRow(nullptr, {toQt(name)});
    onReload([this, row, name] {
        row->setText(1, isUnused(name) ? tr("Unused. %1").arg(summaryOf(name)) : summaryOf(name));
        row->setToolTip(1, plainTip(row->text(1)));
    });
    addShape(row, table);
    addContents(row, tr("Contents"), table, kindsOfContents(Section::Data, tr("zeros")));
    std::vector<std::string> carried = namesOf(root().membersOf(key::data));
    carried.insert(carried.begin(), tr("its contents again").toStdString());
    addRow(row, {tr("Next frame starts as")}, choiceField({key::play, key::carry, name}, carried, true));
    addRow(row, {tr("Memory")},
           choiceField(extended(table, key::memory), {memoryModeNames.begin(), memoryModeNames.end()}, true));
    addPin(row, table);

    const Path expectation{key::expect, name};
    QTreeWidgetItem* more =
        addRow(row, {tr("Name, layout and expectation")}, nullptr, root().find(expectation) != nullptr);
    more->setFirstColumnSpanned(true);
    const auto remove = [this, table, expectation] {
        document().rebuild([&](Project& project) {
            project.root.erase(table);
            project.root.erase(expectation);
        });
    };
    addRow(more, {tr("Name")},
           sideBySide(this, {nameField(table),
                             button({nameOf(table) + ".remove", tr("Remove %1").arg(toQt(name)), remove}, "remove")}));
    std::vector<std::string> others = namesOf(root().membersOf(key::data));
    std::erase(others, name);
    others.insert(others.begin(), tr("no other").toStdString());
    addRow(more, {tr("Like")}, choiceField(extended(table, key::like), others, true));
    addRow(more, {tr("Align rows")}, textField(extended(table, key::rowAlign), tr("to bytes")));
    std::vector<std::string> accesses{tr("as the code does").toStdString()};
    accesses.insert(accesses.end(), accessNames.begin(), accessNames.end());
    addRow(more, {tr("Access")}, choiceField(extended(table, key::access), accesses, true));
    addRow(
        more, {tr("Normalized")},
        choiceField(extended(table, key::normalized), {tr("as the code does").toStdString(), "true", "false"}, true));
    addRow(more, {tr("Overwritten")},
           choiceField(extended(table, key::overwritten), {tr("as the code shows").toStdString(), "true"}, true));
    QTreeWidgetItem* expected =
        addContents(more, tr("Expect"), expectation, kindsOfContents(Section::Expectation, tr("nothing")));
    if (root().find(expectation))
        addRow(expected, {tr("Within")},
               sideBySide(this, {textField(extended(expectation, key::abs), key::abs),
                                 textField(extended(expectation, key::rel), key::rel),
                                 textField(extended(expectation, key::ulp), key::ulp)}));
}

void MemoryPane::addShape(QTreeWidgetItem* row, const Path& table)
{
    const auto getter = [this, table](KeyGroup group) {
        return [this, table, group] { return textAt(extended(table, keyAmong(root().find(table), group))); };
    };
    const auto setElement = [this, table](const QString& text) {
        const std::string chosen = pixelTypeNamed(text.trimmed().toStdString()) ? key::pixels : key::type;
        document().change(
            [&](Project& project) {
                setOneOf(project, table, KeyGroup::Element, chosen, valueOf(text.trimmed(), Reading::Text));
            },
            joined(extended(table, key::type)));
    };
    const auto setSize = [this, table](QString text) {
        static const QRegularExpression times("(?<=^[1-9]|\\d\\d|\\d )\\s*[x×]\\s*(?=\\d)");
        const std::optional<Value> size = valueOf(text.replace(times, ","));
        document().change(
            [&](Project& project) {
                setOneOf(project, table, KeyGroup::Size, size && size->isArray() ? key::size : key::count, size);
            },
            joined(extended(table, key::size)));
    };
    QLineEdit* element = boundField(nameOf(extended(table, "element")), {}, getter(KeyGroup::Element), setElement);
    QLineEdit* size = boundField(nameOf(extended(table, key::size)), {}, getter(KeyGroup::Size), setSize);
    QStringList names;
    std::ranges::transform(pixelTypeNames(), std::back_inserter(names), toQt);
    for (const Scalar scalar : numericScalars)
        names << toQt(kernlathe::nameOf(scalar)) << toQt(vectorType(scalar, 4).name);
    element->setCompleter(new QCompleter(names, element));
    connect(element->completer(), qOverload<const QString&>(&QCompleter::activated), this, setElement);
    addRow(row, {tr("Element, size")}, sideBySide(this, {element, size}));
    onReload([this, element, size, name = table.back()] {
        const bool isKnown = m_shapes.contains(name);
        const Value sides =
            isKnown ? Value::ofSizes(m_shapes[name].extent) : Value::ofText(tr("640, 480").toStdString());
        element->setPlaceholderText(isKnown ? toQt(m_shapes[name].element.name) : tr("float or rgb8"));
        size->setPlaceholderText(textOf(&sides));
    });
}

void MemoryPane::addPin(QTreeWidgetItem* row, const Path& table)
{
    const Path path = extended(table, key::pin);
    const std::string& name = table.back();
    const auto isInBytes = [this, path] { return splitByteUnit(textAt(path).toStdString()).has_value(); };
    const auto pinned = [this, name](bool inBytes) {
        if (!m_pins.contains(name) || !m_shapes.contains(name))
            return QString();
        const kernlathe::Shape& shape = m_shapes[name];
        const uint64_t elements = m_pins[name].count == 0 ? shape.count() : m_pins[name].count / shape.element.size;
        return QString::number(inBytes ? elements * shape.element.size : elements);
    };
    // Each field shows what was typed in its unit, and otherwise in gray what that comes to.
    QLineEdit* elements = boundField(
        nameOf(path), {}, [=, this] { return isInBytes() ? QString() : textAt(path); },
        [this, path](const QString& text) { document().set(path, valueOf(text)); });
    QLineEdit* bytes = boundField(
        nameOf(path) + ".bytes", {}, [=, this] { return isInBytes() ? textAt(path).remove(" bytes") : QString(); },
        [this, path](const QString& text) {
            const bool needsUnit = !text.trimmed().isEmpty() && !splitByteUnit(text.toStdString());
            document().set(path, valueOf(text + (needsUnit ? " bytes" : ""), Reading::Text));
        });
    QTreeWidgetItem* pin = addRow(row, {tr("Pin, elements")}, elements);
    addRow(row, {tr("Pin, bytes")}, bytes);
    QTreeWidgetItem* most = addRow(row, {tr("Device's limit")});
    elements->setToolTip(tr("The most that is pinned at once, in elements"));

    const auto offered = [this, path]() -> std::optional<Fix> {
        for (const Diagnostic& each : m_problems) {
            if (!each.fixes.empty() && each.fixes[0].key == path)
                return each.fixes[0];
        }
        return std::nullopt;
    };
    auto* applyFix = qobject_cast<QToolButton*>(button({nameOf(path) + ".fix", tr("Correct the pin"), [this, offered] {
                                                            document().apply(offered().value_or(Fix{}));
                                                        }}));
    QTreeWidgetItem* offer = addRow(row, {tr("In bytes?")}, applyFix);
    onReload([=, this] {
        elements->setPlaceholderText(pinned(false));
        bytes->setPlaceholderText(pinned(true));
        const QString limit = m_device ? toQt(toString(Bytes{m_device->allocationBytes})) : tr("not known");
        bytes->setToolTip(
            tr("The same in bytes, or with a unit such as 128 KiB. The device's limit is %1.").arg(limit));
        pin->setToolTip(0, bytes->toolTip());
        most->setText(1, limit);
        setRowShown(*most, root().find(path));
        setRowShown(*offer, offered().has_value());
        applyFix->setText(toQt(offered().value_or(Fix{}).title));
    });
}

QTreeWidgetItem* MemoryPane::addContents(QTreeWidgetItem* row, const QString& title, const Path& table,
                                         const QStringList& kinds)
{
    const std::string kind = kindOfContents(root().find(table));
    const Path path = extended(table, kind);
    QList<QWidget*> fields{boundChoice(
        nameOf(extended(table, "contents")), kinds, [=] { return kind.empty() ? kinds[0] : toQt(kind); },
        [this, table, kinds](const QString& chosen) {
            setKind(table, chosen == kinds[0] ? "" : chosen.toStdString());
        })};
    if (!kind.empty() && kind != key::random) {
        const auto set = [this, path, kind](const QString& text) {
            Value value = valueOf(text, kind == key::file ? Reading::Text : Reading::Typed).value_or(Value::ofText(""));
            document().set(path, kind == key::values && !value.isArray() ? Value::ofArray({value}) : value);
        };
        fields << boundField(nameOf(path), {}, [this, path] { return textAt(path); }, set, kind == key::file);
        fields[0]->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    }
    if (kind == key::file)
        fields << button({nameOf(path) + ".choose", tr("Choose the file"), [this, table] { chooseFileFor(table); }},
                         "open");
    QTreeWidgetItem* own = addRow(row, {title}, sideBySide(this, fields));
    if (kind == key::random)
        addRow(own, {tr("Seed, range")},
               sideBySide(this, {textField(extended(path, key::seed), key::seed),
                                 textField(extended(path, key::min), key::min),
                                 textField(extended(path, key::max), key::max)}));
    return own;
}

void MemoryPane::setKind(const Path& table, const std::string& kind)
{
    static const std::map<std::string, std::string> starts{
        {key::values, "[0]"}, {key::fill, "0"}, {key::formula, "i"}, {key::random, "{ seed = 1, min = 0, max = 1 }"}};
    if (kind == key::file) {
        chooseFileFor(table);
        refresh();
        return;
    }
    const std::string before = kindOfContents(root().find(table));
    document().rebuild([&](Project& project) {
        if (kind == before)
            return;
        if (table[0] == key::expect && kind.empty()) {
            project.root.erase(table);
            return;
        }
        // The file or the values may have been all that gave the data its size and its element.
        if (const auto shape = m_shapes.find(table.back()); table[0] == key::data && shape != m_shapes.end()) {
            const Type& element = shape->second.element;
            const bool isLikeOther = root().find(extended(table, key::like)) != nullptr;
            if (!isLikeOther && keyAmong(root().find(table), KeyGroup::Size).empty())
                project.root.set(extended(table, key::size), Value::ofSizes(shape->second.extent));
            if (!isLikeOther && keyAmong(root().find(table), KeyGroup::Element).empty())
                project.root.set(extended(table, element.channels == Channels::None ? key::type : key::pixels),
                                 Value::ofText(element.name));
        }
        setOneOf(project, table, KeyGroup::Contents, kind,
                 kind.empty() ? std::nullopt : std::optional(Value::typed(starts.at(kind))));
    });
}

Pane makeMemoryPane(const Workbench& workbench)
{
    return {"memory", MemoryPane::tr("Memory"), Pane::Area::Right, new MemoryPane(workbench)};
}

} // namespace kernlathe::ui
