#pragma once

#include "ui/forms/ValueForm.h"

namespace kernlathe::ui {

/// The project's [program], and its rules for tuning.
class ProgramPane : public ValueForm {
    Q_OBJECT

public:
    explicit ProgramPane(const Workbench& workbench);

private:
    void refresh();
    /// `list` is the key of the sources, the include folders or the binaries.
    void choosePathFor(const std::string& list);
    void openSource(const Path& source);
    void addList(const QString& title, const Path& list, const std::function<void()>& add);
    void addDefines();
};

} // namespace kernlathe::ui
