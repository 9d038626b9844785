#pragma once

#include "core/model/Error.h"

#include <QTabWidget>

#include <map>

namespace kernlathe::ui {

class SourceEditor;

/// The open source files. Its functions throw an Error where a file cannot be read or written.
class EditorTabs : public QTabWidget {
    Q_OBJECT

public:
    explicit EditorTabs(QWidget* parent = nullptr);

    /// Makes the file's editor the current one.
    SourceEditor& open(const std::string& path);
    SourceEditor* current() const;
    void closeAll();
    void saveAll();

    /// The text of each changed file, by its canonical path.
    std::map<std::string, std::string> unsaved() const;
    bool isModified() const;
    void showDiagnostics(const Diagnostics& diagnostics);

Q_SIGNALS:
    void edited();
    void modificationChanged();

private:
    std::vector<SourceEditor*> editors() const;

    Diagnostics m_diagnostics;
};

} // namespace kernlathe::ui
