// What the window does with files: making, opening and saving them, and seeing that nothing is lost.

#include "core/export/ProjectCopy.h"
#include "core/model/FileWriter.h"
#include "core/model/Files.h"
#include "core/model/Refuse.h"
#include "core/project/Editing.h"
#include "core/toml/Toml.h"
#include "ui/Controls.h"
#include "ui/MainWindow.h"
#include "ui/Text.h"
#include "ui/arguments/ArgumentsPane.h"
#include "ui/arguments/MemoryPane.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/preview/PreviewPane.h"
#include "ui/results/WorkaroundsPane.h"
#include "ui/start/Banner.h"
#include "ui/start/StartPage.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QFileDialog>
#include <QMessageBox>
#include <QMimeData>

namespace kernlathe::ui {
namespace {

bool isProgramFile(const std::string& path)
{
    return endingOf(path) == ".cl" || endingOf(path) == ".klathe";
}

bool isReadOnly(const std::string& path)
{
    const QFileInfo file(toQt(path));
    return file.exists() && !(file.isWritable() && file.permission(QFile::WriteOwner));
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
    // A picture goes to the program that comes with it, whatever their order.
    std::vector<std::string> files;
    for (const QString& path : paths)
        files.push_back(QFileInfo(path).absoluteFilePath().toStdString());
    std::ranges::stable_sort(files, std::greater{}, isProgramFile);
    for (const std::string& file : files) {
        if (attempt([&] { openFile(file, &file != files.data()); }) && !isReadOnly(file))
            m_folder = toQt(folderOf(file));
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
    StartPage::addRecentFile(toQt(path));
    showSources();
}

void MainWindow::createProject(const QString& templateName)
{
    const QString path = askWhereToSave(this, tr("New Project"), QDir(m_folder).filePath(templateName + ".klathe"),
                                        tr("Kernlathe projects (*.klathe)"));
    const QFileInfo source(QFileInfo(path).dir().filePath(QFileInfo(path).completeBaseName() + ".cl"));
    if (path.isEmpty() || !closeProject())
        return;
    attempt([&] {
        if (source.exists())
            refuse({}, "{}",
                   tr("'%1' exists already. Open it, or give the project another name.")
                       .arg(source.filePath())
                       .toStdString());
        const std::string text = templateText(templateName + ".klathe");
        Value root = parseToml(text, "");
        root.set({"program", "sources", "0"}, Value::ofText(source.fileName().toStdString()));
        writeFile(source.filePath().toStdString(), templateText(templateName + ".cl"));
        writeFile(path.toStdString(), patchToml(text, root));
        m_document.openProject(path.toStdString());
        StartPage::addRecentFile(path);
        m_folder = source.path();
    });
    attempt([&] { showSources(); });
}

void MainWindow::createSource()
{
    const std::string path = askWhereToSave(this, tr("New Source File"), QDir(m_folder).filePath("more.cl"),
                                            tr("Sources and headers (*.cl *.h)"))
                                 .toStdString();
    if (path.empty())
        return;
    attempt([&] {
        writeFile(path, "");
        m_panes.editors->open(path).setFocus();
        if (endingOf(path) == ".cl")
            m_document.change([&](Project& project) {
                appendTo(project.root, {"program", "sources"}, Value::ofText(pathWithin(project, path)));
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
    const Project& project = m_document.project();
    for (const Path& source : itemsIn(project.root, {"program", "sources"}))
        m_panes.editors->open(project.resolve(*project.root.find(source))).setFocus();
}

bool MainWindow::mayDiscard()
{
    if (!m_document.isModified() && !m_panes.editors->isModified())
        return true;
    const int answer = ask(this, tr("There are unsaved changes. Save them first?"),
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

bool MainWindow::hasReadOnlySources() const
{
    return std::ranges::any_of(m_panes.editors->unsaved(), [](const auto& source) { return isReadOnly(source.first); });
}

bool MainWindow::save()
{
    if (hasReadOnlySources() || (m_document.isModified() && isReadOnly(m_document.project().path)))
        return saveCopy(tr("The Original Is Read-Only: Save a Copy in a New Folder"));
    bool isSaved = false;
    attempt([&] { isSaved = m_panes.editors->saveAll(); });
    const std::string path = m_document.project().path;
    if (isSaved && path.empty())
        isSaved = !m_document.isModified() || saveProjectAs();
    else if (isSaved && !isReadOnly(path))
        isSaved = attempt([&] { m_document.saveAs(path); });
    keepBackup();
    return isSaved;
}

bool MainWindow::saveCopy(const QString& title)
{
    Project project = m_document.project();
    project.unsaved = m_panes.editors->unsaved();
    const QString name = project.path.empty() ? tr("copy") : QFileInfo(toQt(project.path)).baseName();
    const QString folder = askWhereToSave(this, title, QDir(m_folder).filePath(name), {});
    return !folder.isEmpty() && attempt([&] {
        Runner runner;
        const std::string path = copyProject(project, m_document.savedText(), folder.toStdString(), runner);
        clearWorkbench();
        m_folder = toQt(folderOf(path));
        openProgram(path);
        keepBackup();
        m_status->setText(tr("Saved a copy as %1").arg(toQt(path)));
    });
}

bool MainWindow::saveProjectAs()
{
    // A project elsewhere would still have sources that cannot be saved.
    if (hasReadOnlySources() || isReadOnly(m_document.project().path))
        return saveCopy(tr("The Original Is Read-Only: Save a Copy in a New Folder"));
    const SourceEditor* editor = m_panes.editors->current();
    const QFileInfo model(
        toQt(m_document.project().path.empty() && editor ? editor->path() : m_document.project().path));
    const QString path =
        askWhereToSave(this, tr("Save Project"), model.dir().filePath(model.completeBaseName() + ".klathe"),
                       tr("Kernlathe projects (*.klathe)"));
    bool isSaved = false;
    attempt([&] {
        if (path.isEmpty() || !m_panes.editors->saveAll())
            return;
        m_document.saveAs(path.toStdString());
        StartPage::addRecentFile(path);
        m_status->setText(tr("Saved %1").arg(path));
        isSaved = true;
    });
    return isSaved;
}

void MainWindow::exportHost(HostLanguage language)
{
    const QString folder = askWhereToSave(this, tr("Export to a New Folder"), QDir(m_folder).filePath("host"), {});
    if (folder.isEmpty())
        return;
    m_export = {language, folder.toStdString()};
    m_showsFailure = true;
    start(Engine::Task::Export);
}

void MainWindow::saveOutput()
{
    const Exhibit shown = m_panes.preview->current().value_or(Exhibit{});
    const Shape& shape = shown.array.shape;
    const Scalar sample = commonScalar(shape.element).value_or(Scalar::Bool);
    const bool suitsPng = shape.extent.size() == 2 && channelsOf(shape.element) != Channels::None &&
                          (sample == Scalar::UChar || sample == Scalar::UShort);
    const QString path =
        askWhereToSave(this, tr("Save Data"), QDir(m_folder).filePath(toQt(shown.name) + (suitsPng ? ".png" : ".npy")),
                       tr("Pictures and data (*.png *.jpg *.bmp *.tiff *.webp *.pnm *.npy *.csv *.raw)"));
    if (!path.isEmpty())
        m_engine.save({path.toStdString(), shown.array});
}

void MainWindow::chooseFileFor(const Path& path)
{
    const std::string file =
        QFileDialog::getOpenFileName(this, tr("Data for %1").arg(toQt(path.back())), m_folder).toStdString();
    if (file.empty())
        return;
    attempt([&] {
        if (path[0] == "step")
            m_document.bindFile(path, file);
        else
            m_document.change([&](Project& project) {
                if (path[0] == "data")
                    return replaceFile(project, path[1], file);
                setFile(project, path, file);
            });
    });
}

void MainWindow::addPath(const std::string& key)
{
    const std::string path = (key == "include" ? QFileDialog::getExistingDirectory(this, tr("Add a Folder"), m_folder)
                                               : QFileDialog::getOpenFileName(this, tr("Add a File"), m_folder))
                                 .toStdString();
    if (path.empty())
        return;
    attempt([&] {
        if (key == "sources")
            m_panes.editors->open(path);
        m_document.change([&](Project& project) {
            appendTo(project.root, {"program", key}, Value::ofText(pathWithin(project, path)));
        });
    });
}

void MainWindow::keepBackup()
{
    if (!m_document.isOpen() || !isWindowModified()) {
        m_backup.keep(std::nullopt);
        return;
    }
    try {
        const auto bytes = QByteArray::fromStdString;
        Backup::Work work{bytes(m_document.project().path), bytes(m_document.savedText()), bytes(m_document.text())};
        for (const auto& [path, text] : m_panes.editors->unsaved())
            work.sources[bytes(path)] = bytes(text);
        m_backup.keep(work);
    } catch (const Error& error) {
        m_status->setText(tr("Unsaved work is not backed up: %1").arg(toQt(error.what())));
    }
}

void MainWindow::offerRecovery()
{
    const auto offerNext = [this] {
        const QStringList abandoned = Backup::abandoned();
        m_panes.recovery->say(abandoned.isEmpty() ? QString()
                                                  : tr("Kernlathe ended on %1 with unsaved work.")
                                                        .arg(QLocale().toString(QFileInfo(abandoned[0]).lastModified(),
                                                                                QLocale::ShortFormat)));
    };
    m_panes.recovery->addButton("restore", tr("Restore It"), [this, offerNext] {
        attempt([this] { recover(Backup::abandoned().value(0)); });
        offerNext();
    });
    m_panes.recovery->addButton("discard", tr("Discard It"), [offerNext] {
        QFile::remove(Backup::abandoned().value(0));
        offerNext();
    });
    offerNext();
}

void MainWindow::recover(const QString& path)
{
    const Backup::Work work = Backup::read(path);
    if (!closeProject())
        return;
    m_document.restore(work.projectPath.toStdString(), work.savedText.toStdString(), work.text.toStdString());
    for (const auto& [source, text] : work.sources.asKeyValueRange())
        m_panes.editors->open(source.toStdString(), text.toStdString());
    attempt([this] { showSources(); });
    // It is this window's own now, with no moment at which a kill would lose it.
    m_backup.takeOver(path);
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
    QStringList paths;
    for (const QUrl& url : event->mimeData()->urls())
        paths << url.toLocalFile();
    // After the drop is over, since opening may ask a question.
    QTimer::singleShot(0, this, [this, paths] { openFiles(paths); });
}

} // namespace kernlathe::ui
