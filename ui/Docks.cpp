#include "ui/Docks.h"

#include "ui/editor/EditorTabs.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/panes/device/DevicePane.h"
#include "ui/panes/memory/MemoryPane.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/panes/problems/ProblemsPane.h"
#include "ui/panes/program/ProgramPane.h"
#include "ui/panes/timing/RunsView.h"
#include "ui/panes/timing/TimingPane.h"
#include "ui/panes/workarounds/WorkaroundsPane.h"
#include "ui/session/Settings.h"
#include "ui/start/StartPage.h"
#include "ui/widgets/Banner.h"
#include "ui/widgets/TextPane.h"

#include <QDockWidget>
#include <QMainWindow>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace kernlathe::ui {
namespace {

/// A layout that was saved under another number is not restored.
constexpr int layoutVersion = 1;

} // namespace

Panes::Panes(QMainWindow& window, Document& document)
    : recovery(new Banner("recovery", &window)), backup(new Banner("backup", &window)),
      conflict(new Banner("conflict", &window)), start(new StartPage), editors(new EditorTabs),
      preview(new PreviewPane), arguments(new ArgumentsPane(document)), memory(new MemoryPane(document)),
      program(new ProgramPane(document)), problems(new ProblemsPane), buildLog(new BuildLogPane),
      printed(new TextPane(tr("What kernels print appears here."))), timing(new TimingPane),
      workarounds(new WorkaroundsPane(document)), device(new DevicePane), m_window(window),
      m_centre(new QStackedWidget), m_layout(QSettings().value("layout").toByteArray())
{
    if (!window.restoreGeometry(QSettings().value("geometry").toByteArray()))
        window.resize(
            (window.screen()->availableSize() - QSize(0, 30)).boundedTo({1920, 1200}).expandedTo({1000, 640}));
    m_centre->addWidget(start);
    m_centre->addWidget(editors);
    auto* centre = new QWidget(&window);
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (Banner* banner : {recovery, backup, conflict})
        layout->addWidget(banner);
    layout->addWidget(m_centre, 1);
    centre->setMinimumWidth(240);
    m_centre->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    window.setCentralWidget(centre);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::South);

    printed->setObjectName("printed");
    auto* output = new QSplitter;
    output->addWidget(printed);
    output->addWidget(new LogPane);
    output->setFocusProxy(printed);
    for (const auto& [name, title, pane] :
         QList<std::tuple<QString, QString, QWidget*>>{{"preview", tr("Preview"), preview},
                                                       {"arguments", tr("Arguments"), arguments},
                                                       {"memory", tr("Memory"), memory},
                                                       {"program", tr("Program"), program},
                                                       {"problems", tr("Problems"), problems},
                                                       {"buildLog", tr("Build log"), buildLog},
                                                       {"output", tr("Output"), output},
                                                       {"timing", tr("Timing"), timing},
                                                       {"workarounds", tr("Workarounds"), workarounds},
                                                       {"device", tr("Device"), device}}) {
        auto* dock = new QDockWidget(title, &window);
        dock->setObjectName(name + "Dock");
        dock->setWidget(pane);
        window.addDockWidget(Qt::RightDockWidgetArea, dock);
        dock->hide();
        docks << dock;
    }
    QObject::connect(&dockOf(*timing), &QDockWidget::visibilityChanged, timing->runs, &RunsView::showRuns);
}

void Panes::showWorkbench(bool isShown)
{
    if (isShown == (m_centre->currentWidget() == editors))
        return;
    m_centre->setCurrentWidget(isShown ? static_cast<QWidget*>(editors) : start);
    if (isShown && !m_window.restoreState(m_layout, layoutVersion))
        resetLayout();
    if (isShown)
        return;
    m_layout = m_window.saveState(layoutVersion);
    for (QDockWidget* dock : docks)
        dock->hide();
}

void Panes::resetLayout()
{
    for (QDockWidget* dock : docks) {
        dock->setFloating(false);
        m_window.removeDockWidget(dock);
    }
    QDockWidget* middle = &dockOf(*preview);
    QDockWidget* right = &dockOf(*arguments);
    QDockWidget* bottom = &dockOf(*problems);
    m_window.addDockWidget(Qt::RightDockWidgetArea, middle);
    m_window.splitDockWidget(middle, right, Qt::Horizontal);
    m_window.addDockWidget(Qt::BottomDockWidgetArea, bottom);
    for (QDockWidget* dock : docks) {
        if (dock != middle && dock != right && dock != bottom)
            m_window.tabifyDockWidget(docks.indexOf(dock) < docks.indexOf(bottom) ? right : bottom, dock);
        dock->show();
    }
    right->raise();
    bottom->raise();
    const int width = m_window.width();
    m_window.resizeDocks({middle, right}, {width * 35 / 100, std::max(width * 23 / 100, 390)}, Qt::Horizontal);
    m_window.resizeDocks({bottom}, {m_window.height() / 5}, Qt::Vertical);
}

void Panes::remember() const
{
    keepSetting(m_window, "geometry", m_window.saveGeometry());
    keepSetting(m_window, "layout",
                m_centre->currentWidget() == editors ? m_window.saveState(layoutVersion) : m_layout);
}

QDockWidget& Panes::dockOf(const QWidget& pane)
{
    auto* dock = qobject_cast<QDockWidget*>(pane.parentWidget());
    return dock ? *dock : dockOf(*pane.parentWidget());
}

void Panes::bringForward(const QWidget& pane)
{
    dockOf(pane).show();
    dockOf(pane).raise();
}

} // namespace kernlathe::ui
