#include "ui/MainWindow.h"

#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/project/edit/Editing.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/panes/device/DevicePane.h"
#include "ui/panes/memory/MemoryPane.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/panes/problems/ProblemsPane.h"
#include "ui/panes/program/ProgramPane.h"
#include "ui/panes/timing/BenchmarkView.h"
#include "ui/panes/timing/ComparisonView.h"
#include "ui/panes/timing/RunsView.h"
#include "ui/panes/timing/TimingPane.h"
#include "ui/panes/timing/TuningView.h"
#include "ui/session/Settings.h"
#include "ui/start/StartPage.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/TextPane.h"

#include <QDockWidget>
#include <QSettings>
#include <QStatusBar>

namespace kernlathe::ui {
namespace {

using Task = Engine::Task;

QString titleOf(const Device& device)
{
    return toQt(device.name + " (" + device.platform + ")");
}

} // namespace

MainWindow::MainWindow()
    : m_panes(*this, m_document), m_devices(comboBox(this, "devices", tr("Device"))),
      m_status(plainLabel(this, "status"))
{
    setAcceptDrops(true);
    setWindowIcon(iconNamed("kernlathe"));
    m_devices->setPlaceholderText(tr("Looking for devices…"));
    m_devices->setMinimumContentsLength(34);
    m_devices->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    statusBar()->addWidget(m_status, 1);
    addFileMenu();
    addEditMenu();
    addRunMenu();
    addViewMenu();
    addHelpMenu();
    addMainToolBar();

    for (const auto& [timer, ms, act] : {std::tuple(&m_readSoon, 100, &MainWindow::readSources),
                                         std::tuple(&m_followSoon, 200, &MainWindow::followChange),
                                         std::tuple(&m_backUpSoon, 500, &MainWindow::keepBackup)}) {
        timer->setSingleShot(true);
        timer->setInterval(ms);
        connect(timer, &QTimer::timeout, this, act);
    }
    connectPanes();
    connectDisk();
    connect(&m_document, &Document::edited, this, &MainWindow::changed);
    connect(m_devices, &QComboBox::activated, this, [this] {
        keepSetting(*this, "device", m_devices->currentText());
        m_panes.device->showDevice(device());
        changed();
    });
    connect(&m_engine, &Engine::devicesListed, this, &MainWindow::showDevices);
    connect(&m_engine, &Engine::triedChoice, this, [this](const TuneResult& soFar) {
        m_status->setText(tr("Tuning: %n tried…", nullptr, static_cast<int>(soFar.trials.size())));
        m_panes.timing->tuning->showTuning(soFar, m_status->text());
    });
    connect(&m_engine, &Engine::finished, this, &MainWindow::showResult);
    connect(&m_engine, &Engine::sourcesRead, this, [this](const auto& program, const auto& unsaved) {
        if (!m_sources || program->sources.files != m_sources->files)
            return;
        m_program = program;
        watchFiles();
        showSourceProblems(*program, unsaved);
    });
    connect(&m_engine, &Engine::progressed, this, [this](const QString& activity, bool replacesPreview) {
        if (!m_engine.isBusy())
            return;
        m_status->setText(tr("Now %1…").arg(activity));
        if (replacesPreview)
            m_panes.preview->setStale(true);
    });
    connect(&m_engine, &Engine::saved, this, [this](const QString& path, const Diagnostics& diagnostics) {
        m_status->setText(hasErrors(diagnostics) ? tr("The data was not saved.") : tr("Saved %1").arg(path));
        if (!diagnostics.empty()) {
            showProblems(diagnostics);
            Panes::bringForward(*m_panes.problems);
        }
    });
    m_engine.listDevices();
    offerRecovery();
    updateState();
}

MainWindow::~MainWindow()
{
    // The panes refer to the document, so they go before it does.
    for (QObject* part : findChildren<QObject*>())
        part->disconnect(this);
    qDeleteAll(m_panes.docks);
    delete centralWidget();
}

void MainWindow::connectPanes()
{
    connect(m_panes.start, &StartPage::openWanted, this, &MainWindow::chooseFilesToOpen);
    connect(m_panes.start, &StartPage::templateChosen, this, &MainWindow::createProject);
    connect(
        m_panes.start, &StartPage::fileChosen, this, [this](const QString& path) { openFiles({path}); },
        Qt::QueuedConnection);
    connect(m_panes.editors, &EditorTabs::edited, this, [this] {
        m_readSoon.start();
        changed();
    });
    connect(m_panes.editors, &EditorTabs::modificationChanged, this, &MainWindow::showDisk);
    connect(m_panes.editors, &EditorTabs::closeWanted, this, &MainWindow::closeSource);
    connect(m_panes.timing->runs, &RunsView::saveWanted, this, &MainWindow::saveText);
    connect(m_panes.editors, &EditorTabs::remarked, m_status, &QLabel::setText);
    for (const ValueForm* form : QList<ValueForm*>{m_panes.arguments, m_panes.memory, m_panes.program})
        connect(form, &ValueForm::refused, m_status, &QLabel::setText);
    connect(m_panes.arguments, &ArgumentsPane::slid, this, &MainWindow::followChange);
    connect(m_panes.arguments, &ArgumentsPane::fileWanted, this, &MainWindow::chooseFileFor, Qt::QueuedConnection);
    connect(m_panes.memory, &MemoryPane::fileWanted, this, &MainWindow::chooseFileFor, Qt::QueuedConnection);
    connect(m_panes.program, &ProgramPane::pathWanted, this, &MainWindow::addPath, Qt::QueuedConnection);
    connect(m_panes.program, &ProgramPane::sourceChosen, this, [this](const std::string& path) { jumpTo({path, 1}); });
    connect(m_panes.preview, &PreviewPane::currentChanged, this, &MainWindow::updateState);
    connect(m_panes.timing->devices, &ComparisonView::differenceChosen, m_panes.preview, &PreviewPane::showDifference);
    connect(m_panes.problems, &ProblemsPane::placeChosen, this, &MainWindow::jumpTo);
    connect(m_panes.problems, &ProblemsPane::fixChosen, this, &MainWindow::applyFix);
    connect(m_panes.buildLog, &BuildLogPane::placeChosen, this, &MainWindow::jumpTo);
}

void MainWindow::changed()
{
    m_followSoon.start();
    if (!m_backUpSoon.isActive())
        m_backUpSoon.start();
    // A live result is only a moment away.
    if (!isLive())
        m_panes.preview->setStale(true);
    updateState();
}

bool MainWindow::isLive() const
{
    return m_hasRunByHand && m_live->isChecked();
}

void MainWindow::followChange()
{
    // A live run that takes long may never end, and the change may be what mends it.
    constexpr double patienceMs = 3000;
    if (isLive() && m_engine.isBusy() && !m_showsFailure && m_sinceAnswer.ms() > patienceMs)
        m_engine.stop();
    start(isLive() ? Task::Run : Task::Outline);
}

void MainWindow::readSources()
{
    if (!m_sources)
        return;
    m_sources->unsaved = m_panes.editors->unsaved();
    m_engine.read(*m_sources, device());
}

void MainWindow::runByHand()
{
    m_hasRunByHand = m_showsFailure = true;
    start(Task::Run);
}

std::optional<Device> MainWindow::device() const
{
    const int index = m_devices->currentIndex();
    return m_deviceList && index >= 0 ? std::optional(m_deviceList->devices.at(static_cast<size_t>(index)))
                                      : std::nullopt;
}

void MainWindow::start(Task task)
{
    // What runs is what is shown.
    catchUpWithDisk();
    watchFiles();
    m_watch.catchUp();
    m_followSoon.stop();
    if (task != Task::Outline && !device()) {
        m_waitsForDevices = m_deviceList ? std::nullopt : std::optional(task);
        m_status->setText(m_deviceList ? tr("There is no device to run on: see Problems.")
                                       : tr("Looking for devices…"));
        task = Task::Outline;
    }
    if (task != Task::Outline && !m_engine.isBusy())
        m_sinceAnswer = {};
    if (task != Task::Outline && m_showsFailure)
        m_status->setText(tr("Starting…"));
    Document::Snapshot snapshot = m_document.snapshot();
    snapshot.project.unsaved = m_panes.editors->unsaved();
    snapshot.isByHand = m_showsFailure;
    snapshot.tuningSeconds = m_panes.timing->tuning->budgetSeconds();
    snapshot.exported = m_export;
    if (task == Task::Compare) {
        snapshot.compared = m_deviceList.value_or(DeviceList{}).devices;
        const auto chosen = snapshot.compared.begin() + m_devices->currentIndex();
        std::rotate(snapshot.compared.begin(), chosen, chosen + 1);
    }
    TimingPane& timing = *m_panes.timing;
    if (const std::map<Task, QWidget*> views{
            {Task::Benchmark, timing.benchmark}, {Task::Tune, timing.tuning}, {Task::Compare, timing.devices}};
        views.contains(task)) {
        timing.showView(views.at(task));
        Panes::bringForward(timing);
    }
    m_engine.start(task, std::move(snapshot), device());
    updateState();
}

void MainWindow::showDevices(const DeviceList& list)
{
    m_deviceList = list;
    for (const Device& each : list.devices)
        m_devices->addItem(titleOf(each));
    m_devices->setPlaceholderText(tr("No device"));
    m_devices->setCurrentIndex(std::max(m_devices->findText(QSettings().value("device").toString()), 0));
    if (list.devices.empty()) {
        m_deviceList->failures.push_back(noDevice(list).diagnostic());
        m_panes.start->setAdvice(tr("Kernels cannot run yet: %1").arg(toQt(noDevice(list).what())));
    }
    m_panes.device->showDevice(device());
    showProblems(m_panes.problems->diagnostics());
    start(std::exchange(m_waitsForDevices, std::nullopt).value_or(Task::Outline));
}

void MainWindow::showSourceProblems(const Program& program, const std::map<std::string, std::string>& unsaved)
{
    if (unsaved != m_panes.editors->unsaved())
        return;
    m_panes.editors->setProgram(program);
    // A run of this very text knows more than Clang alone.
    if (std::exchange(m_problemsAreOf, unsaved) != unsaved)
        showProblems(program.diagnostics);
    if (hasErrors(program.diagnostics))
        m_panes.preview->setStale(true);
}

void MainWindow::jumpTo(const Place& place)
{
    // The forms edit the project, so its text gets no editor beside them.
    if (place.file != m_document.project().path) {
        attempt([&] { m_panes.editors->open(place.file).jumpTo(place); });
        return;
    }
    const Path path = pathAt(m_document.project().root, place.line);
    ValueForm* form = m_panes.arguments;
    if (!path.empty() && path[0] != key::step && path[0] != key::params)
        form =
            path[0] == key::data || path[0] == key::expect ? static_cast<ValueForm*>(m_panes.memory) : m_panes.program;
    Panes::bringForward(*form);
    form->focusOn(path);
}

void MainWindow::applyFix(const Fix& fix)
{
    if (!fix.key.empty())
        m_document.apply(fix);
    else if (m_problemsAreOf == m_panes.editors->unsaved())
        attempt([&] { m_panes.editors->open(fix.place.file).apply(fix); });
}

void MainWindow::updateState()
{
    for (const auto& [action, isEnabled] : m_conditions)
        action->setEnabled(isEnabled());
    QString name = nameOfFile(m_document.path()).replace("[*]", "[*][*]");
    if (name.isEmpty() && m_document.isOpen())
        name = tr("Untitled");
    setWindowTitle(name.isEmpty() ? tr("Kernlathe[*]") : tr("%1[*] - Kernlathe").arg(name));
    setWindowModified(isUnsaved());
}

} // namespace kernlathe::ui
