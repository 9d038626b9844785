#pragma once

#include "core/model/Program.h"

#include <QFileSystemWatcher>
#include <QTimer>
#include <QWidget>

class QTabWidget;

namespace kernlathe::ui {

class FindBar;
class SourceEditor;

/// The open source files. Its functions throw an Error where a file cannot be read or written.
class EditorTabs : public QWidget {
    Q_OBJECT

public:
    explicit EditorTabs(QWidget* parent = nullptr);

    /// Makes the file's editor the current one. `unsaved` is as for SourceEditor.
    SourceEditor& open(const std::string& path, const std::optional<std::string>& unsaved = {});
    SourceEditor* current() const;
    FindBar& findBar() const { return *m_findBar; }

    /// Asks first if the file has unsaved changes.
    void closeCurrent();
    void closeAll();

    /// Asks before it overwrites another program's changes, and returns false if the user will not have that.
    bool saveAll();

    /// The text of each changed file, by its canonical path.
    std::map<std::string, std::string> unsaved() const;
    bool isModified() const;

    void showDiagnostics(const Diagnostics& diagnostics);

    /// The editors learn its symbols, and all its files are watched.
    void setProgram(const Program& program);

    void complete();
    void goToDefinition();

    /// Makes the first fix that is offered on the caret's line.
    void mend();
    void zoomBy(int points);

Q_SIGNALS:
    /// Here or, for any of the program's files, elsewhere.
    void edited();
    void modificationChanged();
    void remarked(const QString& text);

private:
    std::vector<SourceEditor*> editors() const;
    bool save(SourceEditor& editor);
    void closeTab(int index);
    void watch(const std::string& path);
    void catchUpWithDisk();

    QTabWidget* m_tabs;
    FindBar* m_findBar;
    Diagnostics m_diagnostics;
    std::vector<Symbol> m_symbols;
    std::map<std::string, std::string> m_stamps;
    QFileSystemWatcher m_watcher;
    QTimer m_lookSoon;
    int m_zoom;
};

} // namespace kernlathe::ui
