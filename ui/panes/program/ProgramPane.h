#pragma once

#include "ui/forms/ValueForm.h"

namespace kernlathe::ui {

/// The project's programs, and its rules for tuning.
class ProgramPane : public ValueForm {
    Q_OBJECT

public:
    explicit ProgramPane(const Workbench& workbench);

private:
    void refresh();
    void addProgram(QTreeWidgetItem* parent, const Path& program);
    void addFurtherProgram(const Path& program);
    void renameProgram(const std::string& from, const std::string& to);
    /// `list` leads to the sources, the include folders or the binaries of a program, which need not exist yet.
    void choosePathFor(const Path& list);
    void openSource(const Path& source);
    void addList(QTreeWidgetItem* parent, const QString& title, const Path& list, const std::function<void()>& add);
    void addDefines(QTreeWidgetItem* parent, const Path& program);
};

} // namespace kernlathe::ui
