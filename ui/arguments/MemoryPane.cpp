#include "ui/arguments/MemoryPane.h"

#include "core/model/Text.h"
#include "ui/Text.h"

namespace kernlathe::ui {

MemoryPane::MemoryPane(Document& document, QWidget* parent) : ValueForm(document, {tr("Data"), tr("Size")}, parent)
{
    setAccessibleName(tr("Memory"));
}

void MemoryPane::showOutline(const Outline& outline)
{
    const std::vector<std::string> names = namesOf(document().project().root.membersOf("data"));
    if (startOver(joined(names, "\n"))) {
        for (const std::string& name : names) {
            QTreeWidgetItem* group = addRow(nullptr, {toQt(name)});
            setField(addRow(group, {tr("Memory")}),
                     choiceField({"data", name, "memory"}, {memoryModeNames.begin(), memoryModeNames.end()}, true));
            setField(addRow(group, {tr("Pin")}), textField({"data", name, "pin"}, tr("all; or elements, or 128 KiB")));
            addRow(group, {tr("At once")});
        }
    }
    reload();
    for (int i = 0; i < topLevelItemCount(); ++i) {
        QTreeWidgetItem* group = topLevelItem(i);
        const auto shape = outline.shapes.find(names.at(static_cast<size_t>(i)));
        const auto pin = outline.pins.find(names.at(static_cast<size_t>(i)));
        QString size = tr("unknown: see Problems");
        QString atOnce = tr("not possible: see Problems");
        if (shape != outline.shapes.end())
            size = tr("%1, %L2 bytes").arg(toQt(toString(shape->second))).arg(shape->second.bytes());
        if (shape != outline.shapes.end() && pin != outline.pins.end()) {
            const bool isAll = pin->second.count == 0;
            atOnce = tr("%L1 elements = %L2 bytes")
                         .arg(isAll ? shape->second.count() : (pin->second / Bytes{shape->second.element.size}).count)
                         .arg(isAll ? shape->second.bytes() : pin->second.count);
        }
        group->setText(1, size);
        group->child(2)->setText(1, atOnce);
    }
}

} // namespace kernlathe::ui
