#include "ui/capture/CaptureWindow.h"

#include "core/base/Refuse.h"
#include "core/tasks/import/Import.h"
#include "ui/capture/CaptureListing.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/TextPane.h"

#include <QCheckBox>
#include <QDir>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>
#include <QTabWidget>

namespace kernlathe::ui {
namespace {

QDoubleSpinBox* amountBox(QWidget* parent, const QString& name, const QString& title, const QString& unit, double value)
{
    auto* box = new QDoubleSpinBox(parent);
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setRange(0.1, 100'000);
    box->setDecimals(1);
    box->setValue(value);
    box->setPrefix(title + ": ");
    box->setSuffix(unit);
    return box;
}

QCheckBox* switchBox(QWidget* parent, const QString& name, const QString& title, const QString& tip)
{
    auto* box = new QCheckBox(title, parent);
    box->setObjectName(name);
    box->setToolTip(plainTip(tip));
    return box;
}

} // namespace

CaptureWindow::CaptureWindow(const Workbench& workbench, Opener& opener)
    : QDialog(&workbench.dialogs.window()), m_session(workbench.session), m_dialogs(workbench.dialogs),
      m_opener(opener),
      m_timeout(amountBox(this, "capture.timeout", tr("Longest launch"), tr(" s"), RunOptions{}.timeoutSeconds)),
      m_limit(amountBox(this, "capture.limit", tr("Most data"), tr(" GiB"),
                        static_cast<double>(CaptureRequest{}.limit.count) / limits::GiB)),
      m_standsBy(switchBox(this, "capture.standby", tr("Keep a launch that crashes"),
                           tr("The data of every launch is copied first, which slows the program down."))),
      m_refusesBinaries(switchBox(this, "capture.refuse", tr("Refuse binaries"),
                                  tr("A program with a cache of kernels may then build their sources, or fail."))),
      m_asDriver(switchBox(this, "capture.asDriver", tr("Attach as a driver"),
                           tr("For an old OpenCL loader that has no layers."))),
      m_listing(new CaptureListing(this)), m_output(new TextPane(tr("What the program prints appears here."), this)),
      m_remarks(new TextPane(tr("What could not be captured, and why, appears here."), this)),
      m_tabs(new QTabWidget(this)), m_status(plainLabel(this, "capture.status"))
{
    setObjectName("captureWindow");
    setWindowTitle(tr("Capture"));
    resize(940, 640);
    m_standsBy->setChecked(true);
    m_output->setObjectName("capture.output");
    m_output->setMaximumBlockCount(5000);
    m_remarks->setObjectName("capture.remarks");
    m_remarks->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    m_tabs->addTab(m_listing, tr("Launches"));
    m_tabs->addTab(m_output, tr("Program's Output"));
    m_tabs->addTab(m_remarks, tr("Remarks"));
    m_status->setText(
        tr("Capture makes a project of each kernel's first launch. The projects hold the program's sources and data."));

    auto* form = new QFormLayout;
    form->addRow(tr("Command:"), pathField(m_command, "capture.command", tr("the program and its arguments"), false));
    form->addRow(tr("Run in:"), pathField(m_workingFolder, "capture.workingFolder", tr("the current folder"), true));
    form->addRow(tr("Write to:"), pathField(m_folder, "capture.folder", tr("a folder for the projects"), true));
    form->addRow(sideBySide(this, {m_timeout, m_limit, m_standsBy, m_refusesBinaries, m_asDriver}));
    if (m_folder->text().isEmpty())
        m_folder->setText(QDir::homePath() + "/kernlathe-captures");
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(addButton("capture.start", tr("&Capture"), [this] { capture(true); }));
    buttons->addWidget(addButton("capture.list", tr("Only &List"), [this] { capture(false); }));
    buttons->addWidget(addButton("capture.stop", tr("&Stop"), [this] { m_thread.cancel("capture"); }));
    buttons->addStretch();
    buttons->addWidget(addButton("capture.open", {}, [this] { openSelected(); }));
    buttons->addWidget(addButton("capture.replace", tr("Run with My &Edits"), [this] { runWithEdits(); }));
    m_buttons["capture.start"]->setDefault(true);
    m_buttons["capture.replace"]->setToolTip(
        tr("Runs the program with the sources of the open project in the place of its own."));
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(form);
    layout->addLayout(buttons);
    layout->addWidget(m_tabs, 1);
    layout->addWidget(m_status);

    QWidget* previous = nullptr;
    for (QWidget* each :
         QList<QWidget*>{m_command, m_workingFolder, m_folder, m_timeout, m_limit, m_standsBy, m_refusesBinaries,
                         m_asDriver, m_buttons["capture.start"], m_buttons["capture.list"], m_buttons["capture.stop"],
                         m_buttons["capture.open"], m_buttons["capture.replace"], m_tabs}) {
        if (previous)
            setTabOrder(previous, each);
        previous = each;
    }
    m_command->setFocus();

    connect(m_command, &QLineEdit::textChanged, this, &CaptureWindow::refresh);
    connect(m_listing, &CaptureListing::selectionChanged, this, &CaptureWindow::refresh);
    connect(m_listing, &CaptureListing::activated, m_buttons["capture.open"], &QPushButton::click);
    connect(&m_session, &Session::openedOrClosed, this, &CaptureWindow::refresh);
    Commands& commands = workbench.commands;
    commands.add({Menu::File, 50}, "capture", tr("Cap&ture…"), tr("Ctrl+Shift+K"), [this] { appear(); });
    commands.add({Menu::File, 60}, "importCapture", tr("&Import an Intercept Layer Capture…"), {},
                 [this] { import(); });
    commands.add(
        {Menu::Run, 290}, "runWithEdits", tr("Run the Captured Program &with My Edits"), {},
        [this] {
            appear();
            m_buttons["capture.replace"]->click();
        },
        [this] { return m_session.document.project().root.find(Path{key::program, key::captured}) != nullptr; });
    refresh();
}

QWidget* CaptureWindow::pathField(QLineEdit*& field, const QString& name, const QString& placeholder, bool isFolder)
{
    field = new QLineEdit(m_session.settings.value(name).toString(), this);
    field->setObjectName(name);
    field->setAccessibleName(placeholder);
    field->setPlaceholderText(placeholder);
    const auto choose = [this, own = field, isFolder] {
        m_session.disk.run([this, own, isFolder] {
            QString path = toQt(isFolder ? m_dialogs.askForFolder(tr("Choose a Folder"))
                                         : m_dialogs.askForFile(tr("Choose a Program")));
            if (!path.isEmpty())
                own->setText(isFolder ? path : '"' + path.replace('"', QString(3, '"')) + '"');
        });
    };
    return sideBySide(this, {field, toolButton(this, name + ".choose", tr("Choose…"), choose, "open")});
}

QPushButton* CaptureWindow::addButton(const QString& name, const QString& title, const std::function<void()>& act)
{
    auto* button = m_buttons[name] = new QPushButton(title, this);
    button->setObjectName(name);
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, [this, act] {
        try {
            act();
        } catch (const Error& error) {
            m_status->setText(toQt(error.what()));
        }
    });
    return button;
}

void CaptureWindow::appear()
{
    refresh();
    show();
    raise();
    activateWindow();
}

void CaptureWindow::refresh()
{
    const bool canStart = !m_isBusy && !m_command->text().trimmed().isEmpty();
    const bool isThere = !m_listing->selectedProject().empty();
    m_buttons["capture.start"]->setEnabled(canStart);
    m_buttons["capture.list"]->setEnabled(canStart);
    m_buttons["capture.stop"]->setEnabled(m_isBusy);
    m_buttons["capture.open"]->setEnabled(isThere || (canStart && !m_listing->selectedLaunches().empty()));
    m_buttons["capture.open"]->setText(
        isThere || m_listing->selectedLaunches().empty() ? tr("&Open Selected") : tr("Run Again and &Open Selected"));
    m_buttons["capture.replace"]->setEnabled(canStart &&
                                             m_session.document.project().root.find(Path{key::program, key::captured}));
}

CaptureRequest CaptureWindow::requestOfFields() const
{
    CaptureRequest request{.workingFolder = pathFromQt(m_workingFolder->text().trimmed()),
                           .folder = pathFromQt(m_folder->text().trimmed()),
                           .limit = {static_cast<uint64_t>(m_limit->value() * limits::GiB)},
                           .standsBy = m_standsBy->isChecked(),
                           .refusesBinaries = m_refusesBinaries->isChecked(),
                           .attachesAsDriver = m_asDriver->isChecked()};
    for (const QString& word : QProcess::splitCommand(m_command->text()))
        request.command.push_back(word.toStdString());
    if (request.folder.empty())
        refuse({}, "{}", tr("Choose a folder to write the projects to.").toStdString());
    for (const QLineEdit* field : {m_command, m_workingFolder, m_folder})
        m_session.settings.set(field->objectName(), field->text());
    return request;
}

void CaptureWindow::capture(bool keepsLaunches)
{
    CaptureRequest request = requestOfFields();
    if (!keepsLaunches)
        request.folder.clear();
    m_listing->clear();
    startCapture(std::move(request), false);
}

void CaptureWindow::openProject(const std::string& path, bool staysOnShow)
{
    m_opener.open({path});
    if (staysOnShow)
        return;
    hide();
    m_dialogs.window().activateWindow();
}

void CaptureWindow::openSelected()
{
    if (const std::string project = m_listing->selectedProject(); !project.empty()) {
        openProject(project, false);
        return;
    }
    CaptureRequest request = requestOfFields();
    request.launches = m_listing->selectedLaunches();
    request.isTogether = request.launches.size() > 1 || request.launches.at(0).first != request.launches[0].last;
    startCapture(std::move(request), true);
}

void CaptureWindow::runWithEdits()
{
    CaptureRequest request = requestOfFields();
    request.folder.clear();
    Project& project = request.replacement.emplace(m_session.document.project());
    project.unsaved = m_session.editors().unsaved();
    m_tabs->setCurrentWidget(m_output);
    startCapture(std::move(request), false);
}

void CaptureWindow::import()
{
    m_session.disk.run([this] {
        if (m_isBusy)
            refuse({}, "{}", tr("A capture is under way. Wait for its end, or stop it.").toStdString());
        ImportRequest request{m_dialogs.askForFolder(tr("Import an Intercept Layer Capture"))};
        request.folder =
            request.path.empty() ? "" : m_dialogs.askForNewFolder(tr("Import to a New Folder"), "imported");
        if (request.folder.empty())
            return;
        start([this, request](const TaskContext& context) {
            return [this, result = runTask(request, context)] {
                const CapturedProjects& projects = result.projects;
                showRemarks(result.report, projects, tr("Projects imported: %1.").arg(projects.paths.size()));
                if (!projects.paths.empty())
                    m_opener.open({projects.paths[0]});
                if (projects.paths.size() != 1 || !projects.skipped.empty()) {
                    m_tabs->setCurrentWidget(m_remarks);
                    appear();
                }
            };
        });
    });
}

void CaptureWindow::start(const Work& work)
{
    m_isBusy = true;
    m_status->setText(tr("Starting…"));
    refresh();
    const auto perform = [this, work, timeout = m_timeout->value()](const std::stop_token& stop) {
        Runner runner;
        ProjectRunner projects(runner);
        Throttle throttle;
        const auto onStage = [&](const std::string& stage) {
            if (throttle.passes())
                m_thread.deliver(
                    [this, text = toQt(stage)] { m_status->setText(text.left(1).toUpper() + text.mid(1) + "…"); });
        };
        return [this, showIt = work({projects, {.timeoutSeconds = timeout, .stop = stop}, onStage})] {
            m_isBusy = false;
            showIt();
            refresh();
        };
    };
    m_thread.post(perform, "capture");
}

void CaptureWindow::startCapture(CaptureRequest request, bool opensProject)
{
    m_output->clear();
    start([this, request = std::move(request), opensProject](const TaskContext& context) {
        // A program may print faster than the window can show it, so only the end of each burst is kept.
        constexpr size_t keptBytes = 64 * limits::KiB;
        std::string printed;
        Throttle throttle;
        const auto flush = [&](bool isLast) {
            const size_t end = isLast || printed.size() == keptBytes ? printed.size() : printed.rfind('\n') + 1;
            if (end > 0 && throttle.passes(isLast)) {
                m_thread.deliver([this, text = toQt(printed.substr(0, end))] {
                    m_output->appendPlainText(text.endsWith('\n') ? text.chopped(1) : text);
                });
                printed.erase(0, end);
            }
        };
        CaptureRequest own = request;
        own.onOutput = [&](std::string_view text) {
            printed += text;
            printed.erase(0, printed.size() - std::min(printed.size(), keptBytes));
        };
        TaskContext telling = context;
        telling.onStage = [&](const std::string& stage) {
            flush(false);
            context.onStage(stage);
        };
        const auto result = std::make_shared<const CaptureResult>(runTask(own, telling));
        flush(true);
        return [this, result, opensProject] { showResult(*result, opensProject); };
    });
}

void CaptureWindow::showResult(const CaptureResult& result, bool opensProject)
{
    const CapturedProjects& projects = result.projects;
    m_listing->showResult(result);
    QString summary = tr("Launches: %L1. Projects: %2. Skipped: %3.")
                          .arg(result.listing.launchCount)
                          .arg(projects.paths.size())
                          .arg(projects.skipped.size());
    if (result.replaced > 0)
        summary =
            tr("%L1 of the %L2 launches ran your edited source.").arg(result.replaced).arg(result.listing.launchCount);
    showRemarks(result.report, projects, summary);
    if (result.listing.launches.empty() || result.report.status == Status::BuildFailed)
        m_tabs->setCurrentWidget(m_remarks);
    else if (result.replaced == 0)
        m_tabs->setCurrentWidget(m_listing);
    if (opensProject && !projects.paths.empty()) {
        openProject(projects.paths[0], !projects.skipped.empty() || result.report.status != Status::Ok);
    }
}

void CaptureWindow::showRemarks(const Report& report, const CapturedProjects& projects, const QString& summary)
{
    QStringList lines;
    for (const Diagnostic& each : report.diagnostics)
        lines << toQt(toString(each));
    for (const std::string& path : projects.paths)
        lines << tr("Wrote %1").arg(toQt(path));
    for (const SkippedLaunch& each : std::span(projects.skipped).first(std::min<size_t>(projects.skipped.size(), 1000)))
        lines << tr("Skipped launch %1, of kernel '%2': %3")
                     .arg(QString::number(each.index), toQt(each.kernel), toQt(each.reason));
    m_remarks->setPlainText(lines.join('\n'));
    const auto worst = std::ranges::max_element(report.diagnostics, {}, &Diagnostic::severity);
    const bool isWorthSaying = worst != report.diagnostics.end() && worst->severity != Severity::Note;
    const QString remark = isWorthSaying ? toQt(worst->message).section('\n', 0, 0) : QString();
    m_status->setText(summary + " " + remark.left(1).toUpper() + remark.mid(1));
}

} // namespace kernlathe::ui
