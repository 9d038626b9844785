#pragma once

#include "ui/forms/ValueForm.h"

namespace kernlathe::ui {

/// Each piece of data with its element, size and contents, how it reaches the device, and what it is expected to hold.
class MemoryPane : public ValueForm {
    Q_OBJECT

public:
    explicit MemoryPane(const Workbench& workbench);

private:
    void showOutline(const Outline& outline);
    void refresh();
    void addData();
    /// For a table under [data] or [expect].
    void chooseFileFor(const Path& table);
    void addRows(const std::string& name);
    void addShape(QTreeWidgetItem* row, const Path& table);
    void addPin(QTreeWidgetItem* row, const Path& table);
    QTreeWidgetItem* addContents(QTreeWidgetItem* row, const QString& title, const Path& table,
                                 const QStringList& kinds);
    void setKind(const Path& table, const std::string& kind);
    QString summaryOf(const std::string& name) const;

    std::map<std::string, kernlathe::Shape> m_shapes;
    std::map<std::string, Bytes> m_pins;
    Diagnostics m_problems;
    std::optional<Device> m_device;
};

} // namespace kernlathe::ui
