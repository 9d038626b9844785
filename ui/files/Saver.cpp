// What the window writes: the project and its sources, copies, data and exports.

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/tasks/export/ProjectCopy.h"
#include "ui/MainWindow.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/files/Conflicts.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QDir>
#include <QMessageBox>

#include <filesystem>

namespace kernlathe::ui {

bool MainWindow::isUnsaved() const
{
    return m_document.isUnsaved() || m_panes.editors->isUnsaved();
}

bool MainWindow::mayDiscard()
{
    catchUpWithDisk();
    if (!isUnsaved())
        return true;
    const int answer = ask(this, tr("There are unsaved changes. Save them first?"),
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save() && !isUnsaved());
}

void MainWindow::closeSource(SourceEditor& editor)
{
    catchUpWithDisk();
    const int answer = !editor.isUnsaved()
                           ? QMessageBox::Discard
                           : ask(this, tr("'%1' has unsaved changes. Save them first?").arg(nameOfFile(editor.path())),
                                 QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    if (answer == QMessageBox::Discard || (answer == QMessageBox::Save && write({&editor})))
        m_panes.editors->close(editor);
}

bool MainWindow::hasReadOnlySources() const
{
    return std::ranges::any_of(m_panes.editors->unsaved(), [](const auto& source) { return isReadOnly(source.first); });
}

OutputCheck MainWindow::outputCheck() const
{
    OutputCheck check = outputCheckOf(m_document.project(), m_program.get());
    for (const SourceEditor* editor : m_panes.editors->editors())
        check.addInput(editor->path(), tr("a file that is open in the editor").toStdString());
    return check;
}

bool MainWindow::write(std::vector<OpenFile*> files, const std::string& newProjectPath)
{
    bool isWritten = false;
    attempt([&] {
        if (!settleConflicts(this, files))
            return;
        const bool hasProject = std::erase(files, &m_document) > 0;
        const std::string projectPath = hasProject ? m_document.path() : newProjectPath;
        // A mistake in the project does not keep the sources from being saved.
        std::optional<Document::Saving> project;
        std::exception_ptr mistake;
        try {
            if (!projectPath.empty())
                project = m_document.prepareSaving(projectPath);
        } catch (const Error&) {
            mistake = std::current_exception();
        }
        FileWriter writer(Durability::Work);
        for (const OpenFile* file : files) {
            writer.makeFolder(folderOf(file->path()));
            writer.add(file->path(), file->contents());
        }
        if (project && (!hasProject || m_document.lastSight() != OpenFile::Sight{true, project->text})) {
            writer.makeFolder(folderOf(projectPath));
            writer.add(projectPath, project->text);
        }
        writer.commit();
        for (OpenFile* file : files)
            dynamic_cast<SourceEditor&>(*file).markSaved();
        if (project)
            m_document.markSaved(std::move(*project));
        if (mistake)
            std::rethrow_exception(mistake);
        isWritten = true;
    });
    showDisk();
    // The watch must know of a file that was made again, or it would miss its next deletion.
    m_watch.catchUp();
    keepBackup();
    return isWritten;
}

bool MainWindow::save()
{
    catchUpWithDisk();
    const std::string path = m_document.path();
    if (hasReadOnlySources() || (m_document.isModified() && isReadOnly(path)))
        return saveCopy(tr("The Original Is Read-Only: Save a Copy in a New Folder"));
    std::vector<OpenFile*> files = m_panes.editors->unsavedFiles();
    if (!path.empty() && !isReadOnly(path))
        files.push_back(&m_document);
    return write(files) && (!path.empty() || !m_document.isModified() || saveProjectAs());
}

bool MainWindow::saveProjectAs()
{
    // A project elsewhere would still have sources that cannot be saved.
    if (hasReadOnlySources() || isReadOnly(m_document.path()))
        return saveCopy(tr("The Original Is Read-Only: Save a Copy in a New Folder"));
    const SourceEditor* editor = m_panes.editors->current();
    std::filesystem::path model = m_document.path().empty() && editor ? editor->path() : m_document.path();
    std::string path;
    bool isOwnFile = false;
    const bool isChosen = attempt([&] {
        path = askWhereToSave(this, tr("Save Project"), toQt(model.replace_extension(".klathe").string()),
                              tr("Kernlathe projects (*.klathe)"));
        isOwnFile = !m_document.path().empty() && canonicalPath(path) == canonicalPath(m_document.path());
        if (!path.empty() && !isOwnFile)
            outputCheck().addOutput(path);
    });
    if (!isChosen || path.empty())
        return false;
    catchUpWithDisk();
    std::vector<OpenFile*> files = m_panes.editors->unsavedFiles();
    if (isOwnFile)
        files.push_back(&m_document);
    if (!write(files, isOwnFile ? "" : path) || m_document.isUnsaved())
        return false;
    m_status->setText(tr("Saved %1").arg(toQt(path)));
    addRecentFile(path);
    return true;
}

bool MainWindow::saveCopy(const QString& title)
{
    bool isSaved = false;
    attempt([&] {
        const QString name = m_document.path().empty() ? tr("copy") : QFileInfo(toQt(m_document.path())).baseName();
        const std::string folder = askWhereToSave(this, title, QDir(m_folder).filePath(name), {});
        if (folder.empty())
            return;
        catchUpWithDisk();
        Project project = m_document.project();
        project.unsaved = m_panes.editors->unsaved();
        Runner runner;
        ProjectRunner projects(runner);
        const std::string path = copyProject(project, m_document.savedText(), folder, projects);
        clearWorkbench();
        m_folder = toQt(folderOf(path));
        openProgram(path);
        keepBackup();
        m_status->setText(tr("Saved a copy as %1").arg(toQt(path)));
        isSaved = true;
    });
    return isSaved;
}

void MainWindow::exportHost(HostLanguage language)
{
    attempt([&] {
        const std::string folder =
            askWhereToSave(this, tr("Export to a New Folder"), QDir(m_folder).filePath("host"), {});
        if (folder.empty())
            return;
        m_export = {.language = language, .folder = folder};
        m_showsFailure = true;
        start(Engine::Task::Export);
    });
}

void MainWindow::saveOutput()
{
    const Exhibit shown = m_panes.preview->current().value_or(Exhibit{});
    const Shape& shape = shown.array.shape;
    const Scalar sample = commonScalar(shape.element).value_or(Scalar::Bool);
    const bool suitsPng = shape.extent.size() == 2 && channelsOf(shape.element) != Channels::None &&
                          (sample == Scalar::UChar || sample == Scalar::UShort);
    attempt([&] {
        const std::string path = askWhereToSave(
            this, tr("Save Data"), QDir(m_folder).filePath(toQt(shown.name) + (suitsPng ? ".png" : ".npy")),
            tr("Pictures and data (*.png *.jpg *.bmp *.tiff *.webp *.pnm *.npy *.csv *.raw)"));
        if (path.empty())
            return;
        outputCheck().addOutput(path, shown.name);
        m_engine.save({path, shown.array});
    });
}

void MainWindow::saveText(const QString& title, const QString& name, const QString& filter, const std::string& text)
{
    attempt([&] {
        const std::string path = askWhereToSave(this, title, QDir(m_folder).filePath(name), filter);
        if (path.empty())
            return;
        outputCheck().addOutput(path);
        writeFile(path, text);
        m_status->setText(tr("Saved %1").arg(toQt(path)));
    });
}

} // namespace kernlathe::ui
