#include "ui/editor/EditorTabs.h"

#include "core/base/Files.h"
#include "ui/editor/Assistant.h"
#include "ui/editor/FindBar.h"
#include "ui/editor/SourceEditor.h"
#include "ui/session/Settings.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QSettings>
#include <QTabWidget>
#include <QTimer>

namespace kernlathe::ui {

EditorTabs::EditorTabs(QWidget* parent)
    : QWidget(parent), m_tabs(new QTabWidget(this)), m_findBar(new FindBar([this] { return current(); }, this)),
      m_zoom(QSettings().value("editorZoom").toInt())
{
    m_tabs->setDocumentMode(true);
    m_tabs->setMovable(true);
    m_tabs->setTabsClosable(true);
    m_tabs->setAccessibleName(tr("Sources"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_tabs, 1);
    layout->addWidget(m_findBar);
    // The first editor pays for loading fonts, which would otherwise add to the wait for the first project.
    QTimer::singleShot(0, this, [] { SourceEditor("", SourceEditor::Restored{"int i;"}).grab(); });
    connect(m_tabs, &QTabWidget::tabCloseRequested, this,
            [this](int index) { Q_EMIT closeWanted(*editors().at(static_cast<size_t>(index))); });
}

std::vector<SourceEditor*> EditorTabs::editors() const
{
    std::vector<SourceEditor*> all(static_cast<size_t>(m_tabs->count()));
    for (int i = 0; i < m_tabs->count(); ++i)
        all[static_cast<size_t>(i)] = qobject_cast<SourceEditor*>(m_tabs->widget(i));
    return all;
}

SourceEditor& EditorTabs::open(const std::string& path, const std::optional<SourceEditor::Restored>& restored)
{
    for (SourceEditor* editor : editors()) {
        if (editor->path() == canonicalPath(path)) {
            m_tabs->setCurrentWidget(editor);
            return *editor;
        }
    }
    auto* editor = new SourceEditor(path, restored, this);
    editor->zoomTo(m_zoom);
    m_tabs->setCurrentIndex(m_tabs->addTab(editor, {}));
    editor->showDiagnostics(m_diagnostics);
    const auto showState = [this] {
        showStates();
        Q_EMIT modificationChanged();
    };
    connect(editor, &QsciScintilla::textChanged, this, &EditorTabs::edited);
    connect(editor, &QsciScintilla::modificationChanged, this, showState);
    connect(new Assistant(*editor, m_symbols), &Assistant::linkClicked, this, &EditorTabs::goToDefinition);
    showState();
    return *editor;
}

SourceEditor* EditorTabs::current() const
{
    return qobject_cast<SourceEditor*>(m_tabs->currentWidget());
}

void EditorTabs::closeCurrent()
{
    if (current())
        Q_EMIT closeWanted(*current());
}

void EditorTabs::close(SourceEditor& editor)
{
    const bool wasUnsaved = editor.isUnsaved();
    delete &editor;
    if (wasUnsaved)
        Q_EMIT edited();
    Q_EMIT modificationChanged();
}

void EditorTabs::closeAll()
{
    m_diagnostics.clear();
    m_symbols.clear();
    qDeleteAll(editors());
    Q_EMIT modificationChanged();
}

std::vector<OpenFile*> EditorTabs::unsavedFiles() const
{
    std::vector<OpenFile*> files;
    std::ranges::copy_if(editors(), std::back_inserter(files), &OpenFile::isUnsaved);
    return files;
}

std::map<std::string, std::string> EditorTabs::unsaved() const
{
    std::map<std::string, std::string> texts;
    for (const OpenFile* file : unsavedFiles())
        texts[file->path()] = file->contents();
    return texts;
}

void EditorTabs::showStates()
{
    for (SourceEditor* editor : editors()) {
        const int tab = m_tabs->indexOf(editor);
        m_tabs->setTabText(tab, plainCaption(nameOfFile(editor->path())) + (editor->isUnsaved() ? " *" : ""));
        m_tabs->setTabToolTip(tab, plainTip(toQt(editor->path())));
    }
}

void EditorTabs::showDiagnostics(const Diagnostics& diagnostics)
{
    m_diagnostics = diagnostics;
    for (SourceEditor* editor : editors())
        editor->showDiagnostics(diagnostics);
}

void EditorTabs::setProgram(const Program& program)
{
    m_symbols = program.symbols;
}

void EditorTabs::complete()
{
    if (current())
        current()->findChild<Assistant*>()->complete();
}

void EditorTabs::goToDefinition()
{
    try {
        if (const std::optional<Place> place =
                current() ? current()->findChild<Assistant*>()->definition() : std::nullopt)
            open(place->file).jumpTo(*place);
        else
            Q_EMIT remarked(tr("The program has no definition of that."));
    } catch (const Error& error) {
        Q_EMIT remarked(toQt(error.what()));
    }
}

void EditorTabs::applyFix()
{
    SourceEditor* editor = current();
    if (!editor)
        return;
    for (const Diagnostic& each : editor->diagnosticsOn(editor->lineAt(editor->position()))) {
        if (each.fixes.empty() || canonicalPath(each.fixes[0].place.file) != editor->path())
            continue;
        editor->apply(each.fixes[0]);
        return;
    }
    Q_EMIT remarked(tr("No fix is offered on this line."));
}

void EditorTabs::zoomBy(int points)
{
    m_zoom = std::clamp(m_zoom + points, -6, 20);
    keepSetting(*this, "editorZoom", m_zoom);
    for (SourceEditor* editor : editors())
        editor->zoomTo(m_zoom);
}

} // namespace kernlathe::ui
