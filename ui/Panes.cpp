#include "ui/Panes.h"

#include "ui/Text.h"
#include "ui/arguments/ArgumentsPane.h"
#include "ui/arguments/MemoryPane.h"
#include "ui/editor/EditorTabs.h"
#include "ui/preview/DataView.h"
#include "ui/results/ProblemsPane.h"
#include "ui/results/TextPanes.h"
#include "ui/results/TimingPane.h"

#include <QDockWidget>
#include <QMainWindow>
#include <QSplitter>
#include <QStackedWidget>

namespace kernlathe::ui {

Panes::Panes(QMainWindow& window, Document& document)
    : centre(new QStackedWidget(&window)), editors(new EditorTabs(centre)),
      input(new DataView(tr("Input"), tr("Open or drop a picture."))),
      output(new DataView(tr("Output"), tr("Press F5 to run."))), arguments(new ArgumentsPane(document)),
      memory(new MemoryPane(document)), problems(new ProblemsPane), buildLog(new BuildLogPane),
      printed(new TextPane(tr("What kernels print appears here."))), timing(new TimingPane), log(new LogPane)
{
    QLabel* welcome = plainLabel(centre, "welcome");
    welcome->setText(tr("Open or drop an OpenCL source (.cl) and a picture, or a project (.klathe).\nThen press F5."));
    welcome->setAlignment(Qt::AlignCenter);
    welcome->setWordWrap(true);
    centre->addWidget(welcome);
    centre->addWidget(editors);
    centre->setCurrentWidget(welcome);
    centre->setMinimumWidth(240);
    window.setCentralWidget(centre);

    input->setObjectName("input");
    output->setObjectName("output");
    printed->setObjectName("printed");
    auto* preview = new QSplitter(Qt::Vertical);
    preview->addWidget(input);
    preview->addWidget(output);
    preview->setSizes({1000, 1000});

    const auto addDock = [&](const char* name, const QString& title, QWidget* pane, Qt::DockWidgetArea area) {
        auto* dock = new QDockWidget(title, &window);
        dock->setObjectName(name);
        dock->setWidget(pane);
        window.addDockWidget(area, dock);
        docks << dock;
        return dock;
    };
    QDockWidget* previewDock = addDock("previewDock", tr("Preview"), preview, Qt::RightDockWidgetArea);
    QDockWidget* argumentsDock = addDock("argumentsDock", tr("Arguments"), arguments, Qt::RightDockWidgetArea);
    window.splitDockWidget(previewDock, argumentsDock, Qt::Horizontal);
    QDockWidget* memoryDock = addDock("memoryDock", tr("Memory"), memory, Qt::RightDockWidgetArea);
    window.splitDockWidget(argumentsDock, memoryDock, Qt::Vertical);
    QDockWidget* problemsDock = addDock("problemsDock", tr("Problems"), problems, Qt::BottomDockWidgetArea);
    window.tabifyDockWidget(problemsDock, addDock("buildLogDock", tr("Build log"), buildLog, Qt::BottomDockWidgetArea));
    window.tabifyDockWidget(problemsDock, addDock("printedDock", tr("Printed"), printed, Qt::BottomDockWidgetArea));
    window.tabifyDockWidget(problemsDock, addDock("timingDock", tr("Timing"), timing, Qt::BottomDockWidgetArea));
    window.tabifyDockWidget(problemsDock, addDock("logDock", tr("Log"), log, Qt::BottomDockWidgetArea));
    problemsDock->raise();
    window.resizeDocks({previewDock, argumentsDock}, {window.width() * 30 / 100, window.width() * 27 / 100},
                       Qt::Horizontal);
    window.resizeDocks({problemsDock}, {window.height() / 6}, Qt::Vertical);
    window.resizeDocks({argumentsDock, memoryDock}, {window.height() * 38 / 100, window.height() * 30 / 100},
                       Qt::Vertical);
}

void Panes::showEditors() const
{
    centre->setCurrentWidget(editors);
}

QDockWidget& Panes::dockOf(const QWidget& pane)
{
    return *qobject_cast<QDockWidget*>(pane.parentWidget());
}

} // namespace kernlathe::ui
