#include "ui/editor/EditorTabs.h"

#include "core/model/Files.h"
#include "ui/Text.h"
#include "ui/editor/SourceEditor.h"

#include <QFileInfo>

namespace kernlathe::ui {

EditorTabs::EditorTabs(QWidget* parent) : QTabWidget(parent)
{
    setDocumentMode(true);
    setMovable(true);
}

std::vector<SourceEditor*> EditorTabs::editors() const
{
    std::vector<SourceEditor*> all(static_cast<size_t>(count()));
    for (int i = 0; i < count(); ++i)
        all[static_cast<size_t>(i)] = qobject_cast<SourceEditor*>(widget(i));
    return all;
}

SourceEditor& EditorTabs::open(const std::string& path)
{
    for (SourceEditor* editor : editors()) {
        if (editor->path() == canonicalPath(path)) {
            setCurrentWidget(editor);
            return *editor;
        }
    }
    auto* editor = new SourceEditor(path, this);
    const QString name = QFileInfo(toQt(path)).fileName().replace("&", "&&");
    setCurrentIndex(addTab(editor, name));
    editor->showDiagnostics(m_diagnostics);
    connect(editor, &QsciScintilla::textChanged, this, &EditorTabs::edited);
    connect(editor, &QsciScintilla::modificationChanged, this, [this, editor, name](bool isModified) {
        setTabText(indexOf(editor), isModified ? name + " *" : name);
        Q_EMIT modificationChanged();
    });
    return *editor;
}

SourceEditor* EditorTabs::current() const
{
    return qobject_cast<SourceEditor*>(currentWidget());
}

void EditorTabs::closeAll()
{
    m_diagnostics.clear();
    qDeleteAll(editors());
}

void EditorTabs::saveAll()
{
    for (SourceEditor* editor : editors()) {
        if (editor->isModified())
            editor->save();
    }
}

std::map<std::string, std::string> EditorTabs::unsaved() const
{
    std::map<std::string, std::string> texts;
    for (const SourceEditor* editor : editors()) {
        if (editor->isModified())
            texts[editor->path()] = editor->contents();
    }
    return texts;
}

bool EditorTabs::isModified() const
{
    return std::ranges::any_of(editors(), &SourceEditor::isModified);
}

void EditorTabs::showDiagnostics(const Diagnostics& diagnostics)
{
    m_diagnostics = diagnostics;
    for (SourceEditor* editor : editors())
        editor->showDiagnostics(diagnostics);
}

} // namespace kernlathe::ui
