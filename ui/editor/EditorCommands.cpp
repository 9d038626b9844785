// The editors' commands.

#include "ui/editor/Assistant.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/FindBar.h"
#include "ui/editor/RenameSymbol.h"
#include "ui/widgets/Text.h"

#include <QAction>
#include <QApplication>

namespace kernlathe::ui {

void EditorTabs::addCommands(Commands& commands)
{
    const auto add = [&](MenuPlace place, const char* name, const QString& text, const QKeySequence& keys,
                         const Commands::Act& act) {
        return commands.add(place, name, text, keys, act, [this] { return current() != nullptr; });
    };
    add({Menu::File, 210}, "closeSource", tr("&Close Source"), tr("Ctrl+W"), [this] { askToClose(*current()); });

    commands.add(
        {Menu::Edit, 10}, "undo", tr("&Undo"), QKeySequence::Undo, [this] { undoOrRedo(true); }, m_session.whenOpen());
    commands.add(
        {Menu::Edit, 20}, "redo", tr("&Redo"), tr("Ctrl+Shift+Z"), [this] { undoOrRedo(false); }, m_session.whenOpen());
    // Fields keep these keys for themselves.
    for (QAction* action :
         {add({Menu::Edit, 110}, "cut", tr("Cu&t"), QKeySequence::Cut, [this] { current()->cut(); }),
          add({Menu::Edit, 130}, "paste", tr("&Paste"), QKeySequence::Paste, [this] { current()->paste(); })})
        action->setShortcutContext(Qt::WidgetShortcut);

    add({Menu::Edit, 210}, "find", tr("&Find…"), QKeySequence::Find, [this] { m_findBar->open(false); });
    add({Menu::Edit, 220}, "replace", tr("R&eplace…"), tr("Ctrl+H"), [this] { m_findBar->open(true); });
    add({Menu::Edit, 230}, "findNext", tr("Find &Next"), Qt::Key_F3, [this] { m_findBar->findNext(true); });
    add({Menu::Edit, 240}, "findPrevious", tr("Find Pre&vious"), tr("Shift+F3"),
        [this] { m_findBar->findNext(false); });
    add({Menu::Edit, 260}, "definition", tr("Go to &Definition"), Qt::Key_F2, [this] { goToDefinition(); });

    add({Menu::Edit, 270}, "rename", tr("Rename S&ymbol…"), tr("Ctrl+Shift+R"),
        [this] { renameSymbolAt(current()->caret(), m_session, *window()); });
    add({Menu::Edit, 310}, "complete", tr("C&omplete"), tr("Ctrl+Space"),
        [this] { current()->findChild<Assistant*>()->complete(); });
    add({Menu::Edit, 320}, "applyFix", tr("Apply the Fi&x"), tr("Alt+Return"), [this] { applyFix(); });
    add({Menu::Edit, 330}, "comment", tr("Toggle Co&mment"), tr("Ctrl+/"), [this] { current()->toggleComment(); });
    add({Menu::Edit, 340}, "fold", tr("Fo&ld or Unfold All"), tr("Ctrl+["), [this] { current()->foldAll(); });

    QAction* larger =
        commands.add({Menu::View, 110}, "zoomIn", tr("&Larger Text"), {}, [this] { zoomBy(1); }, m_session.whenOpen());
    larger->setShortcuts({tr("Ctrl++"), tr("Ctrl+=")});
    commands.add(
        {Menu::View, 120}, "zoomOut", tr("&Smaller Text"), tr("Ctrl+-"), [this] { zoomBy(-1); }, m_session.whenOpen());
    QAction* wrap =
        commands.add({Menu::View, 125}, "wrap", tr("&Wrap Long Lines"), {}, [this] { setWrapping(!m_wraps); });
    wrap->setCheckable(true);
    wrap->setChecked(m_wraps);
    add({Menu::Window, 0}, "showEditor", tr("Editor"), tr("Ctrl+1"), [this] { current()->setFocus(); });
}

void EditorTabs::undoOrRedo(bool isUndo)
{
    if (current() && isAncestorOf(QApplication::focusWidget()))
        isUndo ? current()->undo() : current()->redo();
    else
        isUndo ? m_session.document.undo() : m_session.document.redo();
}

void EditorTabs::goToDefinition()
{
    const std::optional<Place> place = current() ? current()->findChild<Assistant*>()->definition() : std::nullopt;
    if (!place) {
        m_session.setStatus(tr("The program has no definition of that."));
        return;
    }
    m_session.disk.run([this, found = *place] {
        try {
            m_session.files.open(found.file).jumpTo(found);
        } catch (const Error& error) {
            m_session.setStatus(toQt(error.what()));
        }
    });
}

void EditorTabs::applyFix()
{
    SourceEditor& editor = *current();
    for (const Diagnostic& each : editor.diagnosticsOn(editor.lineAt(editor.position()))) {
        if (!each.fixes.empty() && each.fixes[0].place.file == editor.path()) {
            editor.apply(each.fixes[0]);
            return;
        }
    }
    m_session.setStatus(tr("No fix is offered on this line."));
}

void EditorTabs::setWrapping(bool wraps)
{
    m_session.settings.set("editorWraps", m_wraps = wraps);
    for (SourceEditor* editor : editors())
        editor->setWrapMode(wraps ? QsciScintilla::WrapWord : QsciScintilla::WrapNone);
}

void EditorTabs::zoomBy(int points)
{
    m_zoom = std::clamp(m_zoom + points, -6, 20);
    m_session.settings.set("editorZoom", m_zoom);
    for (SourceEditor* editor : editors())
        editor->zoomTo(m_zoom);
}

} // namespace kernlathe::ui
