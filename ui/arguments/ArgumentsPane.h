#pragma once

#include "ui/arguments/ValueForm.h"

namespace kernlathe::ui {

/// The parameters of the project, and for each step a form that is made from its kernel's signature.
class ArgumentsPane : public ValueForm {
    Q_OBJECT

public:
    explicit ArgumentsPane(Document& document, QWidget* parent = nullptr);

    /// Null empties the pane.
    void setProgram(std::shared_ptr<const Program> program);

Q_SIGNALS:
    void fileWanted(const kernlathe::Path& argument);

private:
    void addStep(const Path& step);
    void addArgument(QTreeWidgetItem* step, const Parameter& parameter, const Path& path);
    void addValue(QTreeWidgetItem* row, const Type& type, const Path& path, const QString& placeholder);
    void addFields(QTreeWidgetItem* row, const Type& record, const Path& path);
    QWidget* dataField(const Path& path);

    std::shared_ptr<const Program> m_program;
};

} // namespace kernlathe::ui
