#include "ui/MainWindow.h"

#include "ui/DeviceBox.h"
#include "ui/GeneralCommands.h"
#include "ui/capture/CaptureWindow.h"
#include "ui/editor/EditorTabs.h"
#include "ui/files/ConflictBanner.h"
#include "ui/files/FileCommands.h"
#include "ui/files/UnsavedWork.h"
#include "ui/start/StartPage.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolBar>
#include <QToolButton>

namespace kernlathe::ui {

namespace {

/// For an action that each live run enables and disables. A tool bar's own button would then have the whole window laid
/// out and painted again.
QToolButton* steadyButtonFor(QAction& action, QToolBar& bar)
{
    QToolButton* button =
        toolButton(&bar, action.objectName() + "Button", action.iconText(), [&action] { action.trigger(); });
    button->setIcon(action.icon());
    button->setToolTip(action.toolTip());
    button->setIconSize(bar.iconSize());
    button->setToolButtonStyle(bar.toolButtonStyle());
    button->setAutoRaise(true);
    button->setFocusPolicy(Qt::NoFocus);
    QObject::connect(&action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

} // namespace

MainWindow::MainWindow() : m_commands(*menuBar())
{
    setAcceptDrops(true);
    setWindowIcon(iconNamed("kernlathe"));
    if (!restoreGeometry(m_session.settings.value("geometry").toByteArray()))
        resize((screen()->availableSize() - QSize(0, 30)).boundedTo({1920, 1200}).expandedTo({1000, 640}));

    layOutCentre();
    addFileCommands(m_commands, m_session, m_dialogs, m_saver, m_opener);
    addGeneralCommands(m_workbench);
    new CaptureWindow(m_workbench, m_opener);
    layOutToolBar();
    layOutStatusBar();
    m_commands.fillMenus();
    connect(&m_session, &Session::stateChanged, this, &MainWindow::showState);
    showState();
}

MainWindow::~MainWindow()
{
    // The widgets refer to the session, so they go before it does, and must not reach it as they go.
    m_session.disconnect();
    delete findChild<CaptureWindow*>();
    delete centralWidget();
}

void MainWindow::layOutCentre()
{
    auto* start = new StartPage(m_session, m_opener);
    auto* editors = new EditorTabs(m_session, m_saver, m_commands);
    auto* pages = new QStackedWidget;
    pages->addWidget(start);
    pages->addWidget(editors);
    pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    connect(&m_session, &Session::openedOrClosed, this, [=, this] {
        pages->setCurrentWidget(m_session.isOpen() ? static_cast<QWidget*>(editors) : start);
        m_docks.setShown(m_session.isOpen());
    });

    auto* centre = new QWidget(this);
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(new UnsavedWork(m_session, m_dialogs, m_saver, centre));
    layout->addWidget(new ConflictBanner(m_session, m_saver, centre));
    layout->addWidget(pages, 1);
    centre->setMinimumWidth(240);
    setCentralWidget(centre);
}

void MainWindow::layOutToolBar()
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
    bar->addWidget(makeDeviceBox(m_workbench));
    bar->addSeparator();
    repeat({"build", "run"});
    bar->addWidget(steadyButtonFor(*findChild<QAction*>("stop"), *bar));
    repeat({"live"});
    bar->addSeparator();
    repeat({"benchmark", "profile", "tune", "check", "compare"});
}

void MainWindow::layOutStatusBar()
{
    QLabel* status = plainLabel(this, "status");
    statusBar()->addWidget(steadyLine(status), 1);
    connect(&m_session, &Session::statusChanged, status, &QLabel::setText);
    connect(&m_session.settings, &Settings::failed, this,
            [this](const QString& why) { statusBar()->showMessage(why, 6000); });
}

void MainWindow::showState()
{
    m_commands.refresh();
    QString name = nameOfFile(m_session.document.path()).replace("[*]", "[*][*]");
    if (name.isEmpty() && m_session.isOpen())
        name = tr("Untitled");
    setWindowTitle(name.isEmpty() ? tr("Kernlathe[*]") : tr("%1[*] - Kernlathe").arg(name));
    setWindowModified(m_session.isUnsaved());
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    // Whether anything is unsaved depends on the disk, so the window closes only once that has answered.
    event->setAccepted(std::exchange(m_mayClose, false));
    if (event->isAccepted())
        return;
    m_session.disk.run([this] {
        m_session.settings.set("geometry", saveGeometry());
        m_docks.remember();
        m_mayClose = isVisible() && m_saver.mayDiscard();
        if (m_mayClose)
            close();
    });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    const QList<QUrl> urls = event->mimeData()->urls();
    if (!urls.isEmpty() && std::ranges::all_of(urls, &QUrl::isLocalFile))
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    // Unlike toLocalFile(), this keeps bytes that are not UTF-8.
    std::vector<std::string> paths;
    for (const QUrl& url : event->mimeData()->urls())
        paths.push_back(QByteArray::fromPercentEncoding(url.path(QUrl::FullyEncoded).toLatin1()).toStdString());
    open(std::move(paths));
}

} // namespace kernlathe::ui
