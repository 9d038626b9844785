#pragma once

#include "ui/editor/SourceEditor.h"
#include "ui/files/Saver.h"
#include "ui/widgets/Commands.h"

#include <QWidget>

class QTabWidget;

namespace kernlathe::ui {

class FindBar;

/// The open source files, each in a tab.
class EditorTabs : public QWidget, public Editors {
    Q_OBJECT

public:
    /// Attaches itself to the session.
    EditorTabs(Session& session, Saver& saver, Commands& commands, QWidget* parent = nullptr);

    std::vector<OpenSource*> all() const override;
    SourceEditor* current() const override;
    void select(OpenSource& source, bool takesFocus) override;
    OpenSource& add(const OpenSource::Text& file) override;
    void close(OpenSource& source) override;

private:
    std::vector<SourceEditor*> editors() const;
    void markUnsaved();
    void dimInactiveLines(SourceEditor& editor) const;
    /// Asks first if it is unsaved.
    void askToClose(const OpenSource& source);

    // EditorCommands.cpp
    void addCommands(Commands& commands);
    void undoOrRedo(bool isUndo);
    void goToDefinition();
    /// Makes the first fix that is offered on the caret's line.
    void applyFix();
    void zoomBy(int points);
    void setWrapping(bool wraps);

    Session& m_session;
    Saver& m_saver;
    QTabWidget* m_tabs;
    FindBar* m_findBar;
    std::vector<Symbol> m_symbols;
    int m_zoom;
    bool m_wraps;
};

} // namespace kernlathe::ui
