#pragma once

#include "core/model/Program.h"
#include "ui/editor/SourceEditor.h"

#include <QWidget>

class QTabWidget;

namespace kernlathe::ui {

class FindBar;

/// The open source files. Its functions throw an Error where a file cannot be read.
class EditorTabs : public QWidget {
    Q_OBJECT

public:
    explicit EditorTabs(QWidget* parent = nullptr);

    /// Makes the file's editor the current one. `restored` is as for SourceEditor.
    SourceEditor& open(const std::string& path, const std::optional<SourceEditor::Restored>& restored = {});
    std::vector<SourceEditor*> editors() const;
    SourceEditor* current() const;
    FindBar& findBar() const { return *m_findBar; }

    void closeCurrent();
    /// These two drop unsaved changes.
    void close(SourceEditor& editor);
    void closeAll();

    /// Those whose text is not their file's.
    std::vector<OpenFile*> unsavedFiles() const;
    bool isUnsaved() const { return !unsavedFiles().empty(); }

    /// Their texts, by canonical path.
    std::map<std::string, std::string> unsaved() const;

    /// Marks their tabs.
    void showStates();

    void showDiagnostics(const Diagnostics& diagnostics);

    /// The editors learn its symbols.
    void setProgram(const Program& program);

    void complete();
    void goToDefinition();

    /// Makes the first fix that is offered on the caret's line.
    void applyFix();
    void zoomBy(int points);

Q_SIGNALS:
    void edited();
    /// A file was opened or closed, or has begun or ceased to be edited.
    void modificationChanged();
    /// The user wants to close it. The receiver may save it first.
    void closeWanted(kernlathe::ui::SourceEditor& editor);
    void remarked(const QString& text);

private:
    QTabWidget* m_tabs;
    FindBar* m_findBar;
    Diagnostics m_diagnostics;
    std::vector<Symbol> m_symbols;
    int m_zoom;
};

} // namespace kernlathe::ui
