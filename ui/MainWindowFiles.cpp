// What the window does with files: opening, saving, and asking before anything is lost.

#include "core/model/Files.h"
#include "ui/MainWindow.h"
#include "ui/Text.h"
#include "ui/arguments/ArgumentsPane.h"
#include "ui/arguments/MemoryPane.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/preview/DataView.h"

#include <QtWidgets>

namespace kernlathe::ui {
namespace {

int ask(QWidget* parent, QMessageBox::Icon icon, const QString& text, QMessageBox::StandardButtons buttons)
{
    QMessageBox box(icon, QCoreApplication::applicationName(), text, buttons, parent);
    box.setTextFormat(Qt::PlainText);
    return box.exec();
}

QString askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion, const QString& filter)
{
    QFileDialog dialog(parent, title, suggestion, filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(QFileInfo(suggestion).suffix());
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

bool isProgramFile(const std::string& path)
{
    return endingOf(path) == ".cl" || endingOf(path) == ".klathe";
}

} // namespace

bool MainWindow::attempt(const std::function<void()>& work)
{
    try {
        work();
        return true;
    } catch (const Error& error) {
        ask(this, QMessageBox::Warning, toQt(toString(error.diagnostic())), QMessageBox::Ok);
        return false;
    }
}

void MainWindow::openFiles(const QStringList& paths)
{
    // A picture goes to the program that comes with it, whatever their order.
    std::vector<std::string> files;
    for (const QString& path : paths)
        files.push_back(QFileInfo(path).absoluteFilePath().toStdString());
    std::ranges::stable_sort(files, std::greater{}, isProgramFile);
    for (const std::string& file : files) {
        if (attempt([&] { openFile(file, &file != files.data()); }))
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
        m_panes.showEditors();
        return;
    }
    // What is open stays open if the file turns out to be unreadable.
    if (isProject)
        loadProject(path);
    else
        readSource(path);
    if (!mayDiscard())
        return;
    m_engine.stop();
    m_panes.editors->closeAll();
    if (isProject)
        m_document.openProject(path);
    else
        m_document.openSource(path);
    showSources();
}

void MainWindow::showSources()
{
    m_panes.arguments->setProgram(nullptr);
    m_panes.memory->showOutline({});
    m_panes.input->setPictures({});
    m_panes.output->setPictures({});
    m_panes.showEditors();
    m_status->clear();
    updateState();
    const Project& project = m_document.project();
    if (const Value* sources = project.root.find(Path{"program", "sources"})) {
        for (const Value& source : sources->asList())
            m_panes.editors->open(project.resolve(source)).setFocus();
    }
}

bool MainWindow::mayDiscard()
{
    if (!m_document.isModified() && !m_panes.editors->isModified())
        return true;
    const int answer = ask(this, QMessageBox::Question, tr("There are unsaved changes. Save them first?"),
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

bool MainWindow::save()
{
    if (!attempt([&] { m_panes.editors->saveAll(); }))
        return false;
    const std::string path = m_document.project().path;
    if (path.empty())
        return !m_document.isModified() || saveProjectAs();
    return attempt([&] { m_document.saveAs(path); });
}

bool MainWindow::saveProjectAs()
{
    const SourceEditor* editor = m_panes.editors->current();
    const QFileInfo model(
        toQt(m_document.project().path.empty() && editor ? editor->path() : m_document.project().path));
    const QString path =
        askWhereToSave(this, tr("Save Project"), model.dir().filePath(model.completeBaseName() + ".klathe"),
                       tr("Kernlathe projects (*.klathe)"));
    return !path.isEmpty() && attempt([&] {
        m_panes.editors->saveAll();
        m_document.saveAs(path.toStdString());
        m_status->setText(tr("Saved %1").arg(path));
    });
}

void MainWindow::saveOutput()
{
    const PicturePtr picture = m_panes.output->current();
    const QString path = askWhereToSave(
        this, tr("Save Output"), QDir(m_folder).filePath(picture->image.isNull() ? "output.npy" : "output.png"),
        tr("Pictures and data (*.png *.jpg *.bmp *.tiff *.webp *.pnm *.npy *.csv *.raw)"));
    if (!path.isEmpty())
        m_engine.save({path.toStdString(), picture->array});
}

void MainWindow::chooseFileFor(const Path& argument)
{
    const QString path = QFileDialog::getOpenFileName(this, tr("Data for %1").arg(toQt(argument.back())), m_folder);
    if (!path.isEmpty())
        attempt([&] { m_document.bindFile(argument, path.toStdString()); });
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(mayDiscard());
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
