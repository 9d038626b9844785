// The window's commands. Each is in a menu, and the tool bar repeats a few.

#include "ui/MainWindow.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/FindBar.h"
#include "ui/editor/SourceEditor.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/panes/memory/MemoryPane.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/panes/problems/ProblemsPane.h"
#include "ui/panes/timing/RunsView.h"
#include "ui/panes/timing/TimingPane.h"
#include "ui/panes/workarounds/WorkaroundsPane.h"
#include "ui/session/Settings.h"
#include "ui/start/Manual.h"
#include "ui/start/StartPage.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QFile>
#include <QInputDialog>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>

namespace kernlathe::ui {

QAction* MainWindow::addCommand(QMenu* menu, const QString& name, const QString& text, const QKeySequence& keys,
                                const std::function<void()>& act, const std::function<bool()>& isEnabled)
{
    QAction* action = menu->addAction(text, keys, this, act);
    action->setObjectName(name);
    if (QFile::exists(QString(":/icons/%1.svg").arg(name)))
        action->setIcon(iconNamed(name));
    if (isEnabled)
        m_conditions.emplace_back(action, isEnabled);
    return action;
}

void MainWindow::addFileMenu()
{
    const auto isOpen = [this] { return m_document.isOpen(); };
    const auto hasRuns = [this] { return !m_panes.timing->runs->history().records().empty(); };
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    QMenu* fresh = menu->addMenu(iconNamed("new"), tr("&New Project"));
    for (const StartPage::Template& each : StartPage::templates())
        addCommand(fresh, "new." + each.name, tr("%1…").arg(each.title),
                   fresh->isEmpty() ? QKeySequence::New : QKeySequence(), [this, each] { createProject(each.name); });
    addCommand(menu, "newSource", tr("New Source &File…"), {}, [this] { createSource(); }, isOpen);
    addCommand(menu, "open", tr("&Open…"), QKeySequence::Open, [this] { chooseFilesToOpen(); });
    QMenu* recent = menu->addMenu(tr("Open &Recent"));
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : StartPage::recentFiles())
            recent->addAction(plainCaption(path), this, [this, path] { openFiles({path}); });
        recent->setEnabled(!recent->isEmpty());
    });
    menu->addSeparator();
    addCommand(menu, "save", tr("&Save"), QKeySequence::Save, [this] { save(); }, isOpen);
    addCommand(menu, "saveProjectAs", tr("Save Project &As…"), tr("Ctrl+Shift+S"), [this] { saveProjectAs(); }, isOpen);
    addCommand(
        menu, "saveCopy", tr("Save a Copy in a New Fo&lder…"), {},
        [this] { saveCopy(tr("Save a Copy in a New Folder")); }, isOpen);
    addCommand(
        menu, "saveOutput", tr("Save &Data…"), tr("Ctrl+E"), [this] { saveOutput(); },
        [this] { return m_panes.preview->current().has_value(); });
    addCommand(
        menu, "exportCpp", tr("Export a C++ &Host Program…"), {}, [this] { exportHost(HostLanguage::Cpp); }, isOpen);
    addCommand(
        menu, "exportPython", tr("Export a P&ython Host Program…"), {}, [this] { exportHost(HostLanguage::Python); },
        isOpen);
    addCommand(
        menu, "exportCsv", tr("Export Timings as CS&V…"), {}, [this] { m_panes.timing->runs->exportCsv(); }, hasRuns);
    addCommand(
        menu, "exportTrace", tr("Export Chrome &Trace…"), {}, [this] { m_panes.timing->runs->exportTrace(); }, hasRuns);
    menu->addSeparator();
    addCommand(
        menu, "closeSource", tr("&Close Source"), tr("Ctrl+W"), [this] { m_panes.editors->closeCurrent(); },
        [this] { return m_panes.editors->current() != nullptr; });
    addCommand(
        menu, "closeProject", tr("Close &Project"), tr("Ctrl+Shift+W"),
        [this] {
            if (!closeProject())
                return;
            m_document.close();
            m_panes.showWorkbench(false);
            showDisk();
        },
        isOpen);
    addCommand(menu, "quit", tr("&Quit"), tr("Ctrl+Q"), [this] { close(); });
}

void MainWindow::addEditMenu()
{
    const auto isOpen = [this] { return m_document.isOpen(); };
    EditorTabs* editors = m_panes.editors;
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    const auto add = [&](const char* name, const QString& text, const QKeySequence& keys,
                         const std::function<void()>& act) {
        return addCommand(menu, name, text, keys, act, [editors] { return editors->current() != nullptr; });
    };
    addCommand(menu, "undo", tr("&Undo"), QKeySequence::Undo, [this] { undoOrRedo(true); }, isOpen);
    addCommand(menu, "redo", tr("&Redo"), tr("Ctrl+Shift+Z"), [this] { undoOrRedo(false); }, isOpen);
    menu->addSeparator();
    add("cut", tr("Cu&t"), QKeySequence::Cut, [editors] {
        editors->current()->cut();
    })->setShortcutContext(Qt::WidgetShortcut);
    addCommand(
        menu, "copy", tr("&Copy"), QKeySequence::Copy,
        [this, editors] {
            if (m_panes.preview->isAncestorOf(QApplication::focusWidget()) || !editors->current())
                m_panes.preview->copy();
            else
                editors->current()->copy();
        },
        isOpen);
    add("paste", tr("&Paste"), QKeySequence::Paste, [editors] {
        editors->current()->paste();
    })->setShortcutContext(Qt::WidgetShortcut);
    menu->addSeparator();
    add("find", tr("&Find…"), QKeySequence::Find, [editors] { editors->findBar().open(false); });
    add("replace", tr("R&eplace…"), tr("Ctrl+H"), [editors] { editors->findBar().open(true); });
    add("findNext", tr("Find &Next"), Qt::Key_F3, [editors] { editors->findBar().findNext(true); });
    add("findPrevious", tr("Find Pre&vious"), tr("Shift+F3"), [editors] { editors->findBar().findNext(false); });
    addCommand(menu, "goTo", tr("&Go to Line or Pixel…"), tr("Ctrl+G"), [this] { goTo(); }, isOpen);
    add("definition", tr("Go to &Definition"), Qt::Key_F2, [editors] { editors->goToDefinition(); });
    menu->addSeparator();
    add("complete", tr("C&omplete"), tr("Ctrl+Space"), [editors] { editors->complete(); });
    add("mend", tr("Apply the Fi&x"), tr("Alt+Return"), [editors] { editors->applyFix(); });
    add("comment", tr("Toggle Co&mment"), tr("Ctrl+/"), [editors] { editors->current()->toggleComment(); });
    add("fold", tr("Fo&ld or Unfold All"), tr("Ctrl+["), [editors] { editors->current()->foldAll(); });
    menu->addSeparator();
    addCommand(
        menu, "addStep", tr("Add &Step"), tr("Ctrl+T"),
        [this] {
            if (attempt([this] { m_panes.arguments->addStep(); }))
                Panes::bringForward(*m_panes.arguments);
        },
        isOpen);
    addCommand(
        menu, "addData", tr("Add D&ata"), {},
        [this] {
            m_panes.memory->addData();
            Panes::bringForward(*m_panes.memory);
        },
        isOpen);
}

void MainWindow::addRunMenu()
{
    const auto isOpen = [this] { return m_document.isOpen(); };
    QMenu* menu = menuBar()->addMenu(tr("&Run"));
    const auto addTask = [&](const char* name, const QString& text, const QKeySequence& keys, Engine::Task task) {
        const auto act = [this, task] {
            m_showsFailure = true;
            start(task);
        };
        addCommand(menu, name, text, keys, act, isOpen);
    };
    addTask("build", tr("&Build"), tr("Ctrl+B"), Engine::Task::Build);
    addCommand(menu, "run", tr("&Run"), Qt::Key_F5, [this] { runByHand(); }, isOpen);
    addCommand(
        menu, "stop", tr("&Stop"), tr("Shift+F5"),
        [this] {
            m_followSoon.stop();
            if (std::exchange(m_waitsForDevices, std::nullopt))
                m_status->setText(tr("Stopped."));
            m_engine.stop();
            updateState();
        },
        [this] { return m_engine.isBusy() || m_waitsForDevices; });
    m_live = addCommand(menu, "live", tr("&Live"), tr("Ctrl+L"), [this] {
        keepSetting(*this, "live", m_live->isChecked());
        followChange();
    });
    m_live->setCheckable(true);
    m_live->setChecked(QSettings().value("live", true).toBool());
    m_live->setToolTip(tr("After the first F5, run again at each change"));
    menu->addSeparator();
    addTask("benchmark", tr("Bench&mark"), tr("Ctrl+F5"), Engine::Task::Benchmark);
    addTask("tune", tr("&Tune"), tr("Ctrl+Shift+F5"), Engine::Task::Tune);
    addTask("forgetTuning", tr("&Forget the Tuning"), {}, Engine::Task::ForgetTuning);
    menu->addSeparator();
    addTask("check", tr("&Check"), Qt::Key_F9, Engine::Task::Check);
    addTask("checkAll", tr("Check &All Work-Groups"), tr("Shift+F9"), Engine::Task::CheckAll);
    addTask("compare", tr("C&ompare Devices"), tr("Ctrl+F9"), Engine::Task::Compare);
    findChild<QAction*>("compare")->setIconText(tr("Compare"));
    menu->addSeparator();
    addCommand(
        menu, "nextProblem", tr("&Next Problem"), Qt::Key_F6, [this] { m_panes.problems->chooseNext(); }, isOpen);
    addCommand(menu, "chooseDevice", tr("Choose &Device"), tr("Ctrl+Shift+D"), [this] { m_devices->showPopup(); });
    addCommand(
        menu, "probe", tr("&Probe the Driver"), {},
        [this] {
            Panes::bringForward(*m_panes.workarounds);
            start(Engine::Task::Examine);
        },
        isOpen);
}

void MainWindow::addViewMenu()
{
    PreviewPane* preview = m_panes.preview;
    const auto isOpen = [this] { return m_document.isOpen(); };
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    const auto add = [&](const char* name, const QString& text, const QKeySequence& keys,
                         const std::function<void()>& act) {
        return addCommand(menu, name, text, keys, act, [preview] { return preview->current().has_value(); });
    };
    // Editors and fields keep a plain letter for themselves.
    add("fit", tr("&Fit the Picture"), {}, [preview] {
        preview->imageView().fit();
    })->setShortcuts({tr("F"), tr("Ctrl+9")});
    add("actualSize", tr("&Actual Size"), tr("Ctrl+0"), [preview] { preview->imageView().showActualSize(); });
    add("table", tr("&Table or Picture"), Qt::Key_F7, [preview] { preview->toggleTable(); });
    add("levels", tr("Fit &Black and White"), tr("Shift+F7"), [preview] { preview->fitLevels(); });
    add("difference", tr("Next &Difference"), Qt::Key_F8, [preview] { preview->findDifference(); });
    add("nan", tr("Next &NaN or Infinity"), tr("Shift+F8"), [preview] { preview->findNonFinite(); });
    add("copyData", tr("&Copy the Preview"), tr("Ctrl+Shift+C"), [preview] { preview->copy(); });
    menu->addSeparator();
    addCommand(
        menu, "zoomIn", tr("&Larger Text"), {}, [this] { m_panes.editors->zoomBy(1); }, isOpen)
        ->setShortcuts({tr("Ctrl++"), tr("Ctrl+=")});
    addCommand(menu, "zoomOut", tr("&Smaller Text"), tr("Ctrl+-"), [this] { m_panes.editors->zoomBy(-1); }, isOpen);
    QMenu* themes = menu->addMenu(tr("T&heme"));
    auto* group = new QActionGroup(this);
    const QString chosen = QSettings().value("theme", "system").toString();
    applyTheme(chosen);
    for (const auto& [theme, title] :
         {std::pair("system", tr("&System")), std::pair("light", tr("&Light")), std::pair("dark", tr("&Dark"))}) {
        QAction* action = addCommand(themes, QString("theme.") + theme, title, {}, [this, name = theme] {
            keepSetting(*this, "theme", name);
            applyTheme(name);
        });
        action->setCheckable(true);
        group->addAction(action)->setChecked(chosen == theme);
    }

    menu = menuBar()->addMenu(tr("&Window"));
    addCommand(
        menu, "showEditor", tr("Editor"), tr("Ctrl+1"), [this] { m_panes.editors->current()->setFocus(); },
        [this] { return m_panes.editors->current() != nullptr; });
    for (QDockWidget* dock : m_panes.docks) {
        addCommand(
            menu, "show." + dock->objectName(), dock->windowTitle(),
            tr("Alt+%1").arg((m_panes.docks.indexOf(dock) + 1) % 10),
            [dock] {
                Panes::bringForward(*dock->widget());
                dock->widget()->setFocus();
            },
            isOpen);
    }
    menu->addSeparator();
    addCommand(menu, "resetLayout", tr("&Reset the Layout"), {}, [this] { m_panes.resetLayout(); }, isOpen);
}

void MainWindow::addHelpMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    addCommand(menu, "manual", tr("&Manual"), QKeySequence::HelpContents, [this] {
        auto* manual = findChild<Manual*>();
        if (!manual)
            manual = new Manual(this);
        manual->show();
        manual->raise();
        manual->activateWindow();
    });
    addCommand(menu, "about", tr("&About Kernlathe"), {}, [this] {
        QMessageBox::about(
            this, tr("About Kernlathe"),
            tr("Kernlathe %1, a workbench for OpenCL kernels.\n\nThe application is under the GNU GPL 3, "
               "with no warranty. Its libraries and examples are under the MIT licence.")
                .arg(QCoreApplication::applicationVersion()));
    });
}

void MainWindow::addMainToolBar()
{
    QToolBar* bar = addToolBar(tr("Main"));
    bar->setObjectName("mainBar");
    bar->setMovable(false);
    bar->toggleViewAction()->setVisible(false);
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->setIconSize({18, 18});
    const auto repeat = [&](const QStringList& names) {
        for (const QString& name : names)
            bar->addAction(findChild<QAction*>(name));
    };
    repeat({"open", "save", "saveOutput"});
    bar->addSeparator();
    bar->addWidget(new QLabel(tr(" Device: "), bar));
    bar->addWidget(m_devices);
    bar->addSeparator();
    repeat({"build", "run", "stop", "live"});
    bar->addSeparator();
    repeat({"benchmark", "tune", "check", "compare"});
}

void MainWindow::undoOrRedo(bool isUndo)
{
    SourceEditor* editor = m_panes.editors->current();
    if (editor && m_panes.editors->isAncestorOf(QApplication::focusWidget()))
        isUndo ? editor->undo() : editor->redo();
    else
        isUndo ? m_document.undo() : m_document.redo();
}

void MainWindow::goTo()
{
    SourceEditor* editor = m_panes.editors->current();
    const bool isInPreview = !editor || m_panes.preview->isAncestorOf(QApplication::focusWidget());
    const QString where = QInputDialog::getText(this, tr("Go To"),
                                                isInPreview ? tr("A pixel as x, y; or an element's index:")
                                                            : tr("A line; or a pixel as x, y:"));
    if (editor && !isInPreview && where.toInt() > 0)
        editor->jumpTo({"", where.toInt()});
    else if (!where.isEmpty() && !m_panes.preview->goTo(where))
        m_status->setText(tr("There is no '%1' to go to.").arg(where));
}

} // namespace kernlathe::ui
