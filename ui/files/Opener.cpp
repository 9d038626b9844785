// What the window does with files: making, opening and closing them.

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/project/edit/Editing.h"
#include "core/toml/Toml.h"
#include "ui/MainWindow.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/panes/memory/MemoryPane.h"
#include "ui/start/StartPage.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QCloseEvent>
#include <QFileDialog>
#include <QMessageBox>
#include <QMimeData>

#include <filesystem>

namespace kernlathe::ui {
namespace {

bool isProgramFile(const std::string& path)
{
    return endingOf(path) == ".cl" || endingOf(path) == ".klathe";
}

std::string templateText(const QString& name)
{
    QFile file(":/templates/" + name);
    file.open(QIODevice::ReadOnly);
    return file.readAll().toStdString();
}

} // namespace

bool MainWindow::attempt(const std::function<void()>& work)
{
    try {
        work();
        return true;
    } catch (const Error& error) {
        ask(this, toQt(toString(error.diagnostic())), QMessageBox::Ok);
        return false;
    }
}

void MainWindow::chooseFilesToOpen()
{
    openFiles(QFileDialog::getOpenFileNames(this, tr("Open"), m_folder,
                                            tr("Sources, projects and pictures (*.cl *.h *.klathe *.png *.jpg *.jpeg "
                                               "*.bmp *.tif *.tiff *.webp *.p?m);;All files (*)")));
}

void MainWindow::openFiles(const QStringList& paths)
{
    std::vector<std::string> files;
    if (attempt([&] { std::ranges::transform(paths, std::back_inserter(files), pathFromQt); }))
        openPaths(std::move(files));
}

void MainWindow::openPaths(std::vector<std::string> paths)
{
    std::error_code ignored; // Opening says what is wrong with the path.
    for (std::string& path : paths)
        path = std::filesystem::absolute(path, ignored).string();
    // A picture goes to the program that comes with it, whatever their order.
    std::ranges::stable_sort(paths, std::greater{}, isProgramFile);
    for (const std::string& path : paths) {
        if (attempt([&] { openFile(path, &path != paths.data()); }) && !isReadOnly(path) && isUtf8(folderOf(path)))
            m_folder = toQt(folderOf(path));
    }
}

void MainWindow::openFile(const std::string& path, bool isFurtherSource)
{
    const bool isProject = endingOf(path) == ".klathe";
    const FileKind kind = isProgramFile(path) ? FileKind::Raw : kindOfFile(path);
    if (kind != FileKind::Raw) {
        m_document.openPicture(path);
        m_status->setText(m_document.isOpen() ? QString() : tr("Now open a kernel to run on it."));
        return;
    }
    const bool isHeader = !isProgramFile(path) && m_document.isOpen();
    if (!isProject && (isHeader || isFurtherSource)) {
        m_panes.editors->open(path);
        return;
    }
    // What is open stays open if the file turns out to be unreadable.
    if (isProject)
        loadProject(path);
    else
        readSource(path);
    if (closeProject())
        openProgram(path);
}

void MainWindow::openProgram(const std::string& path)
{
    if (endingOf(path) == ".klathe")
        m_document.openProject(path);
    else
        m_document.openSource(path);
    addRecentFile(path);
    showSources();
}

void MainWindow::addRecentFile(const std::string& path) const
{
    if (isUtf8(path))
        m_panes.start->addRecentFile(toQt(path));
}

void MainWindow::createProject(const QString& templateName)
{
    attempt([&] {
        const std::string path =
            askWhereToSave(this, tr("New Project"), QDir(m_folder).filePath(templateName + ".klathe"),
                           tr("Kernlathe projects (*.klathe)"));
        if (path.empty())
            return;
        const std::filesystem::path source = std::filesystem::path(path).replace_extension(".cl");
        if (std::error_code ignored; std::filesystem::exists(source, ignored))
            refuse({}, "{}",
                   tr("'%1' exists already. Open it, or give the project another name.")
                       .arg(toQt(source.string()))
                       .toStdString());
        OutputCheck check = outputCheck();
        check.addOutput(source);
        check.addOutput(path);
        if (!mayDiscard())
            return;
        const std::string text = templateText(templateName + ".klathe");
        Value root = parseToml(text, "");
        root.set({key::program, key::sources, "0"}, Value::ofText(source.filename()));
        FileWriter writer(Durability::Work);
        writer.add(source, templateText(templateName + ".cl"));
        writer.add(path, patchToml(text, root));
        writer.commit();
        clearWorkbench();
        m_folder = toQt(folderOf(path));
        m_document.openProject(path);
        addRecentFile(path);
        showSources();
    });
}

void MainWindow::createSource()
{
    attempt([&] {
        const std::string path = askWhereToSave(this, tr("New Source File"), QDir(m_folder).filePath("more.cl"),
                                                tr("Sources and headers (*.cl *.h)"));
        if (path.empty())
            return;
        outputCheck().addOutput(path);
        writeFile(path, "", Durability::Work);
        m_panes.editors->open(path).setFocus();
        if (endingOf(path) == ".cl")
            m_document.change([&](Project& project) {
                appendTo(project.root, {key::program, key::sources}, Value::ofText(pathWithin(project, path)));
            });
    });
}

bool MainWindow::closeProject()
{
    if (!mayDiscard())
        return false;
    clearWorkbench();
    return true;
}

void MainWindow::clearWorkbench()
{
    m_engine.stop();
    m_waitsForDevices.reset();
    m_sources.reset();
    m_program.reset();
    m_hasRunByHand = false;
    m_panes.editors->closeAll();
    m_panes.arguments->showOutline({}, {});
    m_panes.memory->showOutline({}, {});
    clearResults();
}

void MainWindow::showSources()
{
    m_panes.showWorkbench(m_document.isOpen());
    start(Engine::Task::Outline);
    showDisk();
    const Project& project = m_document.project();
    for (const Path& source : itemsIn(project.root, {key::program, key::sources}))
        m_panes.editors->open(project.resolve(*project.root.find(source))).setFocus();
}

void MainWindow::chooseFileFor(const Path& path)
{
    const QString chosen = QFileDialog::getOpenFileName(this, tr("Data for %1").arg(toQt(path.back())), m_folder);
    if (chosen.isEmpty())
        return;
    attempt([&] {
        const std::string file = pathFromQt(chosen);
        if (path[0] == key::step)
            m_document.bindFile(path, file);
        else
            m_document.change([&](Project& project) {
                if (path[0] == key::data)
                    return replaceFile(project, path[1], file);
                setFile(project, path, file);
            });
    });
}

void MainWindow::addPath(const std::string& key)
{
    const QString chosen = key == key::include ? QFileDialog::getExistingDirectory(this, tr("Add a Folder"), m_folder)
                                               : QFileDialog::getOpenFileName(this, tr("Add a File"), m_folder);
    if (chosen.isEmpty())
        return;
    attempt([&] {
        const std::string path = pathFromQt(chosen);
        if (key == key::sources)
            m_panes.editors->open(path);
        m_document.change([&](Project& project) {
            appendTo(project.root, {key::program, key}, Value::ofText(pathWithin(project, path)));
        });
    });
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(mayDiscard());
    m_panes.remember();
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
    // After the drop is over, since opening may ask a question.
    QTimer::singleShot(0, this, [this, paths] { openPaths(paths); });
}

} // namespace kernlathe::ui
