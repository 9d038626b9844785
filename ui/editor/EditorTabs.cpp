#include "ui/editor/EditorTabs.h"

#include "ui/editor/Assistant.h"
#include "ui/editor/DebugMarks.h"
#include "ui/editor/FindBar.h"
#include "ui/editor/HeatMargin.h"
#include "ui/widgets/Text.h"

#include <QTabWidget>
#include <QVBoxLayout>

namespace kernlathe::ui {

EditorTabs::EditorTabs(Session& session, Saver& saver, Commands& commands, QWidget* parent)
    : QWidget(parent), m_session(session), m_saver(saver), m_tabs(new QTabWidget(this)),
      m_findBar(new FindBar([this] { return current(); }, this)), m_zoom(session.settings.value("editorZoom").toInt()),
      m_wraps(session.settings.value("editorWraps", true).toBool())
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
    QTimer::singleShot(0, this, [] { SourceEditor({.text = "int i;"}).grab(); });

    session.attach(*this);
    addCommands(commands);
    addDebugMarks(*this, session, commands);
    connect(m_tabs, &QTabWidget::tabCloseRequested, this,
            [this](int index) { askToClose(*editors().at(static_cast<size_t>(index))); });
    connect(&session.files, &FileSync::changed, this, &EditorTabs::markUnsaved);
    connect(&session.scheduler, &Scheduler::programRead, this, [this](const Program& program) {
        m_symbols = program.symbols;
        for (SourceEditor* editor : editors())
            dimInactiveLines(*editor);
    });
    connect(&session, &Session::cleared, this, [this] { m_symbols.clear(); });
    connect(&session.problems, &Problems::changed, this, [this] {
        const Diagnostics diagnostics = m_session.problems.withCanonicalPaths();
        for (SourceEditor* editor : editors())
            editor->showDiagnostics(diagnostics);
    });
}

std::vector<SourceEditor*> EditorTabs::editors() const
{
    std::vector<SourceEditor*> found(static_cast<size_t>(m_tabs->count()));
    for (int i = 0; i < m_tabs->count(); ++i)
        found[static_cast<size_t>(i)] = qobject_cast<SourceEditor*>(m_tabs->widget(i));
    return found;
}

std::vector<OpenSource*> EditorTabs::all() const
{
    const std::vector<SourceEditor*> found = editors();
    return {found.begin(), found.end()};
}

SourceEditor* EditorTabs::current() const
{
    return qobject_cast<SourceEditor*>(m_tabs->currentWidget());
}

void EditorTabs::select(OpenSource& source, bool takesFocus)
{
    auto& editor = dynamic_cast<SourceEditor&>(source);
    m_tabs->setCurrentWidget(&editor);
    if (takesFocus)
        editor.setFocus();
}

OpenSource& EditorTabs::add(const OpenSource::Text& file)
{
    auto* editor = new SourceEditor(file, this);
    editor->zoomTo(m_zoom);
    editor->setWrapMode(m_wraps ? QsciScintilla::WrapWord : QsciScintilla::WrapNone);
    dimInactiveLines(*editor);
    m_tabs->setCurrentIndex(m_tabs->addTab(editor, {}));
    editor->showDiagnostics(m_session.problems.withCanonicalPaths());
    showDebugMarks(*editor, m_session.debugger);
    connect(editor, &QsciScintilla::textChanged, &m_session, &Session::noteSourceEdit);
    connect(editor, &QsciScintilla::modificationChanged, &m_session.files, &FileSync::refresh);
    connect(new Assistant(*editor, m_symbols), &Assistant::linkClicked, this, &EditorTabs::goToDefinition);
    new HeatMargin(*editor, m_session);
    m_session.files.refresh();
    return *editor;
}

void EditorTabs::dimInactiveLines(SourceEditor& editor) const
{
    std::vector<int> lines;
    if (const std::shared_ptr<const Program>& program = m_session.scheduler.program()) {
        for (const Place& place : program->inactive) {
            if (place.file == editor.path())
                lines.push_back(place.line);
        }
    }
    editor.dimLines(lines);
}

void EditorTabs::askToClose(const OpenSource& source)
{
    m_session.disk.run([this, path = source.path()] {
        if (OpenSource* stillOpen = Editors::find(path))
            m_saver.closeSource(*stillOpen);
    });
}

void EditorTabs::close(OpenSource& source)
{
    const bool wasUnsaved = source.isUnsaved();
    delete &source;
    if (wasUnsaved)
        m_session.noteSourceEdit();
    m_session.files.refresh();
}

void EditorTabs::markUnsaved()
{
    for (SourceEditor* editor : editors()) {
        const int tab = m_tabs->indexOf(editor);
        m_tabs->setTabText(tab, plainCaption(nameOfFile(editor->path())) + (editor->isUnsaved() ? " *" : ""));
        m_tabs->setTabToolTip(tab, plainTip(toQt(editor->path())));
    }
}

} // namespace kernlathe::ui
