#include "ui/editor/EditorTabs.h"

#include "core/model/Files.h"
#include "ui/Controls.h"
#include "ui/Text.h"
#include "ui/editor/Assistant.h"
#include "ui/editor/FindBar.h"
#include "ui/editor/SourceEditor.h"

#include <QFileInfo>
#include <QMessageBox>
#include <QSettings>
#include <QTabWidget>

namespace kernlathe::ui {
namespace {

QString fileNameOf(const SourceEditor& editor)
{
    return QFileInfo(toQt(editor.path())).fileName();
}

} // namespace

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
    QTimer::singleShot(0, this, [] { SourceEditor("", "int i;").grab(); });
    connect(m_tabs, &QTabWidget::tabCloseRequested, this, &EditorTabs::closeTab);
    // Other editors save in several steps, and often by replacing the file.
    m_lookSoon.setSingleShot(true);
    m_lookSoon.setInterval(100);
    connect(&m_lookSoon, &QTimer::timeout, this, &EditorTabs::catchUpWithDisk);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_lookSoon, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_lookSoon, qOverload<>(&QTimer::start));
}

std::vector<SourceEditor*> EditorTabs::editors() const
{
    std::vector<SourceEditor*> all(static_cast<size_t>(m_tabs->count()));
    for (int i = 0; i < m_tabs->count(); ++i)
        all[static_cast<size_t>(i)] = qobject_cast<SourceEditor*>(m_tabs->widget(i));
    return all;
}

SourceEditor& EditorTabs::open(const std::string& path, const std::optional<std::string>& unsaved)
{
    for (SourceEditor* editor : editors()) {
        if (editor->path() == canonicalPath(path)) {
            m_tabs->setCurrentWidget(editor);
            return *editor;
        }
    }
    auto* editor = new SourceEditor(path, unsaved, this);
    editor->zoomTo(m_zoom);
    m_tabs->setCurrentIndex(m_tabs->addTab(editor, {}));
    m_tabs->setTabToolTip(m_tabs->currentIndex(), plainTip(toQt(editor->path())));
    editor->showDiagnostics(m_diagnostics);
    const auto showState = [this, editor] {
        m_tabs->setTabText(m_tabs->indexOf(editor),
                           plainCaption(fileNameOf(*editor)) + (editor->isModified() ? " *" : ""));
        Q_EMIT modificationChanged();
    };
    connect(editor, &QsciScintilla::textChanged, this, &EditorTabs::edited);
    connect(editor, &QsciScintilla::modificationChanged, this, showState);
    connect(new Assistant(*editor, m_symbols), &Assistant::linkClicked, this, &EditorTabs::goToDefinition);
    showState();
    watch(editor->path());
    return *editor;
}

SourceEditor* EditorTabs::current() const
{
    return qobject_cast<SourceEditor*>(m_tabs->currentWidget());
}

void EditorTabs::closeCurrent()
{
    if (current())
        closeTab(m_tabs->currentIndex());
}

void EditorTabs::closeTab(int index)
{
    SourceEditor* editor = editors().at(static_cast<size_t>(index));
    const bool wasModified = editor->isModified();
    const int answer = !wasModified
                           ? QMessageBox::Discard
                           : ask(this, tr("'%1' has unsaved changes. Save them first?").arg(fileNameOf(*editor)),
                                 QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    try {
        if (answer == QMessageBox::Cancel || (answer == QMessageBox::Save && !save(*editor)))
            return;
    } catch (const Error& error) {
        ask(this, toQt(error.what()), QMessageBox::Ok);
        return;
    }
    delete editor;
    if (wasModified)
        Q_EMIT edited();
    Q_EMIT modificationChanged();
}

void EditorTabs::closeAll()
{
    m_diagnostics.clear();
    m_symbols.clear();
    m_stamps.clear();
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.isEmpty())
        m_watcher.removePaths(watched);
    qDeleteAll(editors());
}

bool EditorTabs::save(SourceEditor& editor)
{
    if (editor.isChangedOnDisk() &&
        ask(this, tr("'%1' has been changed by another program. Overwrite those changes?").arg(fileNameOf(editor)),
            QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes)
        return false;
    editor.save();
    watch(editor.path());
    return true;
}

bool EditorTabs::saveAll()
{
    return std::ranges::all_of(editors(),
                               [this](SourceEditor* editor) { return !editor->isModified() || save(*editor); });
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

void EditorTabs::setProgram(const Program& program)
{
    m_symbols = program.symbols;
    for (const auto& [path, stamp] : program.stamps) {
        if (!m_stamps.contains(canonicalPath(path)))
            watch(canonicalPath(path));
    }
}

void EditorTabs::watch(const std::string& path)
{
    m_stamps[path] = fileStamp(path);
    for (const QString& each : {toQt(path), toQt(folderOf(path))}) {
        if (QFileInfo::exists(each))
            m_watcher.addPath(each);
    }
}

void EditorTabs::catchUpWithDisk()
{
    bool isChanged = false;
    for (const auto& [path, stamp] : std::map(m_stamps)) {
        if (fileStamp(path) == stamp)
            continue;
        isChanged = true;
        watch(path);
        for (SourceEditor* editor : editors()) {
            if (editor->path() != path || !editor->isChangedOnDisk())
                continue;
            try {
                if (editor->isModified())
                    Q_EMIT remarked(
                        tr("'%1' has been changed by another program. Your own text stays.").arg(fileNameOf(*editor)));
                else
                    editor->reload();
            } catch (const Error& error) {
                Q_EMIT remarked(toQt(error.what()));
            }
        }
    }
    if (isChanged)
        Q_EMIT edited();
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

void EditorTabs::mend()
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
    QSettings().setValue("editorZoom", m_zoom);
    for (SourceEditor* editor : editors())
        editor->zoomTo(m_zoom);
}

} // namespace kernlathe::ui
