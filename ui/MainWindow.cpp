#include "ui/MainWindow.h"

#include "core/compat/DeviceChoice.h"
#include "core/model/Files.h"
#include "ui/Text.h"
#include "ui/arguments/ArgumentsPane.h"
#include "ui/arguments/MemoryPane.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/preview/DataView.h"
#include "ui/preview/ImageView.h"
#include "ui/results/ProblemsPane.h"
#include "ui/results/TextPanes.h"
#include "ui/results/TimingPane.h"

#include <QtWidgets>

namespace kernlathe::ui {
namespace {

QMainWindow& sizedForScreen(QMainWindow& window)
{
    window.resize(QSize(1600, 960).boundedTo(window.screen()->availableSize() - QSize(0, 30)).expandedTo({1000, 640}));
    return window;
}

} // namespace

MainWindow::MainWindow()
    : m_panes(sizedForScreen(*this), m_document), m_devices(new QComboBox(this)), m_status(plainLabel(this, "status"))
{
    setAcceptDrops(true);
    setWindowIcon(QIcon(":/icons/kernlathe.svg"));
    m_devices->setObjectName("devices");
    m_devices->setAccessibleName(tr("Device"));
    m_devices->setPlaceholderText(tr("Looking for devices…"));
    m_devices->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    statusBar()->addWidget(m_status, 1);
    addActions();

    m_readSoon.setSingleShot(true);
    m_readSoon.setInterval(150);
    const auto changed = [this] {
        m_readSoon.start();
        updateState();
    };
    connect(&m_readSoon, &QTimer::timeout, this, [this] { start(Engine::Task::Read); });
    connect(&m_document, &Document::edited, this, changed);
    connect(m_panes.editors, &EditorTabs::edited, this, changed);
    connect(m_panes.editors, &EditorTabs::modificationChanged, this, &MainWindow::updateState);
    connect(m_devices, &QComboBox::activated, this, changed);
    connect(m_panes.arguments, &ArgumentsPane::fileWanted, this, &MainWindow::chooseFileFor, Qt::QueuedConnection);
    connect(m_panes.problems, &ProblemsPane::placeChosen, this, &MainWindow::jumpTo);
    connect(m_panes.buildLog, &BuildLogPane::placeChosen, this, &MainWindow::jumpTo);
    connect(&m_engine, &Engine::devicesListed, this, &MainWindow::showDevices);
    connect(&m_engine, &Engine::finished, this, &MainWindow::showResult);
    connect(&m_engine, &Engine::progressed, this,
            [this](const QString& activity) { m_status->setText(tr("Now %1…").arg(activity)); });
    connect(&m_engine, &Engine::saved, this, [this](const QString& path, const Diagnostics& diagnostics) {
        m_status->setText(hasErrors(diagnostics) ? tr("The output was not saved.") : tr("Saved %1").arg(path));
        if (!diagnostics.empty()) {
            showProblems(diagnostics);
            Panes::dockOf(*m_panes.problems).raise();
        }
    });
    m_engine.listDevices();
    updateState();
}

MainWindow::~MainWindow()
{
    // The panes outlive this object's members, and must not call into them as they go.
    m_panes.editors->disconnect(this);
}

void MainWindow::addActions()
{
    const auto add = [this](QMenu* menu, const char* name, const QString& text, const QKeySequence& keys,
                            const std::function<void()>& slot) {
        QAction* action = menu->addAction(text, keys, this, slot);
        action->setObjectName(name);
        if (const QString icon = QString(":/icons/%1.svg").arg(name); QFile::exists(icon))
            action->setIcon(QIcon(icon));
        return action;
    };
    QMenu* file = menuBar()->addMenu(tr("&File"));
    QAction* open = add(file, "open", tr("&Open…"), QKeySequence::Open, [this] {
        openFiles(QFileDialog::getOpenFileNames(this, tr("Open"), m_folder,
                                                tr("Sources, projects and pictures (*.cl *.klathe *.png *.jpg *.jpeg "
                                                   "*.bmp *.tif *.tiff *.webp *.p?m);;All files (*)")));
    });
    QAction* saveAll = add(file, "save", tr("&Save"), QKeySequence::Save, [this] { save(); });
    QAction* saveAs =
        add(file, "saveProjectAs", tr("Save Project &As…"), tr("Ctrl+Shift+S"), [this] { saveProjectAs(); });
    m_saveOutput = add(file, "saveOutput", tr("Save Ou&tput…"), tr("Ctrl+E"), [this] { saveOutput(); });
    file->addSeparator();
    add(file, "quit", tr("&Quit"), tr("Ctrl+Q"), [this] { close(); });

    QMenu* run = menuBar()->addMenu(tr("&Run"));
    m_starters = {add(run, "build", tr("&Build"), tr("Ctrl+B"), [this] { start(Engine::Task::Build); }),
                  add(run, "run", tr("&Run"), Qt::Key_F5, [this] { start(Engine::Task::Run); })};
    m_stop = add(run, "stop", tr("&Stop"), tr("Shift+F5"), [this] { m_engine.stop(); });
    run->addSeparator();
    add(run, "nextProblem", tr("&Next Problem"), Qt::Key_F6, [this] { m_panes.problems->chooseNext(); });
    m_needDocument = {saveAll, saveAs};

    QMenu* view = menuBar()->addMenu(tr("&View"));
    const auto forImages = [this](void (ImageView::*act)()) {
        return [this, act] {
            (m_panes.input->imageView().*act)();
            (m_panes.output->imageView().*act)();
        };
    };
    add(view, "fit", tr("&Fit Pictures"), tr("Ctrl+9"), forImages(&ImageView::fit));
    add(view, "actualSize", tr("&Actual Size"), tr("Ctrl+0"), forImages(&ImageView::showActualSize));
    view->addSeparator();
    for (int i = 0; i < m_panes.docks.size(); ++i) {
        QDockWidget* dock = m_panes.docks[i];
        add(view, "showPane", dock->windowTitle(), QKeySequence(tr("Alt+%1").arg(i + 1)), [dock] {
            dock->show();
            dock->raise();
            dock->widget()->setFocus();
        });
    }

    QToolBar* bar = addToolBar(tr("Main"));
    bar->setObjectName("mainBar");
    bar->setMovable(false);
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->setIconSize({18, 18});
    bar->addActions({open, saveAll, m_saveOutput});
    bar->addSeparator();
    bar->addWidget(new QLabel(tr(" Device: "), bar));
    bar->addWidget(m_devices);
    bar->addSeparator();
    bar->addActions(m_starters + QList{m_stop});
}

void MainWindow::start(Engine::Task task)
{
    m_readSoon.stop();
    if (!m_document.isOpen())
        return;
    Document::Snapshot snapshot = m_document.snapshot();
    snapshot.project.unsaved = m_panes.editors->unsaved();
    m_engine.start(task, std::move(snapshot), m_devices->currentIndex());
    if (task != Engine::Task::Read) {
        m_isBusy = true;
        m_status->setText(tr("Starting…"));
        updateState();
    }
}

void MainWindow::showDevices(const DeviceList& list)
{
    for (const Device& device : list.devices)
        m_devices->addItem(toQt(device.name + " (" + device.platform + ")"));
    m_devices->setCurrentIndex(list.devices.empty() ? -1 : 0);
    m_devices->setPlaceholderText(tr("No device"));
    m_deviceProblems = list.failures;
    if (list.devices.empty())
        m_deviceProblems.push_back(noDevice(list).diagnostic());
    showProblems({});
}

void MainWindow::showResult(const Engine::Result& result)
{
    const Report& report = result.report;
    m_isBusy = m_isBusy && result.task == Engine::Task::Read;
    if (!m_document.isSameProject(result.from) && report.status != Status::Cancelled) {
        m_status->clear();
        updateState();
        return;
    }
    if (result.adapted)
        m_document.adopt(result.from, *result.adapted, result.outline.inference);
    // While the source is broken, the forms and the input stay as they were.
    if (result.outline.program && !hasErrors(result.outline.program->diagnostics) &&
        report.status != Status::Cancelled) {
        m_panes.arguments->setProgram(result.outline.program);
        m_panes.memory->showOutline(result.outline);
        if (!result.inputs.empty() || result.task == Engine::Task::Run)
            m_panes.input->setPictures(result.inputs);
    }
    showProblems(report.diagnostics);
    if (result.task != Engine::Task::Read)
        showOutcome(result);
    updateState();
}

void MainWindow::showOutcome(const Engine::Result& result)
{
    const Report& report = result.report;
    const Timings& ms = report.timings;
    if (!report.buildOptions.empty() || !report.buildLog.empty())
        m_panes.buildLog->showReport(report);
    QString status = report.status == Status::Cancelled ? tr("Stopped.") : tr("It failed: see Problems.");
    if (result.task == Engine::Task::Run) {
        m_panes.printed->setPlainText(toQt(report.printed));
        m_panes.output->setStale(true);
    }
    if (result.task == Engine::Task::Run && report.finished()) {
        m_panes.output->setPictures(result.outputs);
        m_panes.timing->addRun(report);
        status = tr("Ran in %L1 ms on %5: upload %L2 ms, kernel %L3 ms, download %L4 ms")
                     .arg(ms.totalMs, 0, 'f', 2)
                     .arg(ms.uploadMs, 0, 'f', 2)
                     .arg(ms.kernelMs, 0, 'f', 2)
                     .arg(ms.downloadMs, 0, 'f', 2)
                     .arg(toQt(report.device));
    } else if (report.status == Status::Ok) {
        status = tr("Built in %L1 ms for %2").arg(ms.buildMs, 0, 'f', 0).arg(toQt(report.device));
    }
    m_status->setText(status);
    if (hasErrors(report.diagnostics)) {
        Panes::dockOf(*m_panes.problems).show();
        Panes::dockOf(*m_panes.problems).raise();
    }
}

void MainWindow::showProblems(Diagnostics diagnostics)
{
    for (const Diagnostic& each : m_deviceProblems) {
        if (std::ranges::count(diagnostics, each.message, &Diagnostic::message) == 0)
            diagnostics.push_back(each);
    }
    m_panes.problems->setDiagnostics(diagnostics);
    m_panes.editors->showDiagnostics(diagnostics);
    const auto count =
        std::ranges::count_if(diagnostics, [](const Diagnostic& each) { return each.severity != Severity::Note; });
    Panes::dockOf(*m_panes.problems).setWindowTitle(count == 0 ? tr("Problems") : tr("Problems (%1)").arg(count));
}

void MainWindow::jumpTo(const Place& place)
{
    // The forms edit the project, so its text gets no editor beside them.
    if (place.file == m_document.project().path)
        Panes::dockOf(*m_panes.arguments).raise();
    else
        attempt([&] { m_panes.editors->open(place.file).jumpTo(place); });
}

void MainWindow::updateState()
{
    for (QAction* action : m_needDocument)
        action->setEnabled(m_document.isOpen());
    for (QAction* action : m_starters)
        action->setEnabled(m_document.isOpen() && !m_isBusy);
    m_stop->setEnabled(m_isBusy);
    m_saveOutput->setEnabled(m_panes.output->current() != nullptr);
    QString name = QFileInfo(toQt(m_document.project().path)).fileName().replace("[*]", "[*][*]");
    if (name.isEmpty() && m_document.isOpen())
        name = tr("Untitled");
    setWindowTitle(name.isEmpty() ? tr("Kernlathe[*]") : tr("%1[*] - Kernlathe").arg(name));
    setWindowModified(m_document.isModified() || m_panes.editors->isModified());
}

} // namespace kernlathe::ui
