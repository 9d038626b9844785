#pragma once

#include "ui/forms/ValueForm.h"

namespace kernlathe::ui {

/// The project's [program], and its rules for tuning.
class ProgramPane : public ValueForm {
    Q_OBJECT

public:
    explicit ProgramPane(Document& document, QWidget* parent = nullptr);

    void refresh();

Q_SIGNALS:
    /// For "sources", "include" or "binaries".
    void pathWanted(const std::string& key);
    void sourceChosen(const std::string& path);

private:
    void addList(const QString& title, const Path& list, const std::function<void()>& add);
    void addDefines();
};

} // namespace kernlathe::ui
