// How the window keeps in step with the disk: other programs' changes, and the backup of unsaved work.

#include "core/base/Files.h"
#include "core/project/edit/Editing.h"
#include "ui/MainWindow.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/SourceEditor.h"
#include "ui/files/Conflicts.h"
#include "ui/widgets/Banner.h"
#include "ui/widgets/Text.h"

#include <QAbstractButton>

namespace kernlathe::ui {

void MainWindow::connectDisk()
{
    connect(&m_watch, &FileWatch::changed, this, &MainWindow::followDisk);
    connect(&m_document, &Document::reloaded, this, &MainWindow::openNewSources);
    connect(&m_backup, &Backup::kept, this, &MainWindow::showBackupProblem);
    const auto offer = [this](const QString& name, const QString& title, const std::function<void(OpenFile&)>& act) {
        m_panes.conflict->addButton(name, title, [this, act] {
            if (OpenFile* file = firstConflict())
                act(*file);
            showDisk();
        });
    };
    offer("conflictReload", tr("Reload"), [this](OpenFile& file) { attempt([&] { file.reload(); }); });
    // Each shows the differences before it writes anything.
    offer("conflictCompare", tr("Compare or Overwrite…"), [this](OpenFile& file) { write({&file}); });
    offer("conflictSave", tr("Save It Again"), [this](OpenFile& file) { write({&file}); });
}

void MainWindow::watchFiles()
{
    std::map<std::string, std::string> files = m_program ? m_program->stamps : std::map<std::string, std::string>();
    for (const std::string& path : m_document.namedFiles())
        files.emplace(path, "");
    for (const SourceEditor* editor : m_panes.editors->editors()) {
        files.emplace(editor->path(), "");
        files.emplace(editor->openedAs(), "");
    }
    m_watch.watch(files);
}

std::vector<OpenFile*> MainWindow::openFilesOnDisk()
{
    const std::vector<SourceEditor*> editors = m_panes.editors->editors();
    std::vector<OpenFile*> files(editors.begin(), editors.end());
    if (!m_document.path().empty())
        files.push_back(&m_document);
    return files;
}

OpenFile* MainWindow::firstConflict()
{
    const std::vector<OpenFile*> files = openFilesOnDisk();
    const auto found =
        std::ranges::find_if(files, [](const OpenFile* file) { return file->disk() != OpenFile::Disk::Same; });
    return found != files.end() ? *found : nullptr;
}

void MainWindow::followDisk(const std::vector<std::string>& paths)
{
    catchUpWithDisk();
    // Open files go by their contents, so that the window's own saving is no news.
    std::set<std::string> open;
    for (const OpenFile* file : openFilesOnDisk())
        open.insert(canonicalPath(file->path()));
    const auto other =
        std::ranges::find_if(paths, [&](const std::string& path) { return !open.contains(canonicalPath(path)); });
    if (other == paths.end())
        return;
    if (!m_engine.isBusy())
        m_status->setText(tr("'%1' has changed on the disk.").arg(nameOfFile(*other)));
    m_readSoon.start();
    changed();
}

void MainWindow::catchUpWithDisk()
{
    std::ranges::for_each(m_panes.editors->editors(), &SourceEditor::followLinks);
    bool isNews = false;
    for (OpenFile* file : openFilesOnDisk()) {
        const std::optional<std::string> before = file->knownText();
        isNews = file->catchUp() || isNews;
        if (file->knownText() != before)
            m_status->setText(
                tr("'%1' has been changed by another program, and was read again.").arg(nameOfFile(file->path())));
    }
    if (!isNews)
        return;
    showDisk();
    m_readSoon.start();
    changed();
}

void MainWindow::showDisk()
{
    const OpenFile* file = firstConflict();
    const bool isDeleted = file && file->disk() == OpenFile::Disk::Deleted;
    m_panes.conflict->findChild<QAbstractButton*>("conflictReload")->setVisible(!isDeleted);
    m_panes.conflict->findChild<QAbstractButton*>("conflictCompare")->setVisible(!isDeleted);
    m_panes.conflict->findChild<QAbstractButton*>("conflictSave")->setVisible(isDeleted);
    m_panes.conflict->say(file ? conflictText(*file) : QString());
    m_panes.editors->showStates();
    watchFiles();
    updateState();
}

void MainWindow::openNewSources()
{
    const SourceEditor* current = m_panes.editors->current();
    const Project& project = m_document.project();
    for (const Path& source : itemsIn(project.root, {key::program, key::sources})) {
        try {
            m_panes.editors->open(project.resolve(*project.root.find(source)));
        } catch (const Error& error) {
            m_status->setText(toQt(error.what()));
        }
    }
    if (current)
        m_panes.editors->open(current->path());
}

void MainWindow::keepBackup()
{
    if (!m_document.isOpen() || !isUnsaved()) {
        m_backup.keep(std::nullopt);
        return;
    }
    try {
        const auto bytes = QByteArray::fromStdString;
        Backup::Work work{bytes(m_document.path()), bytes(m_document.savedText()), bytes(m_document.contents())};
        for (const OpenFile* file : m_panes.editors->unsavedFiles()) {
            work.sources[bytes(file->path())] = bytes(file->contents());
            if (const std::optional<std::string>& known = file->knownText())
                work.savedSources[bytes(file->path())] = bytes(*known);
        }
        m_backup.keep(work);
    } catch (const Error& error) {
        showBackupProblem(toQt(error.what()));
    }
}

void MainWindow::showBackupProblem(const QString& problem)
{
    m_panes.backup->say(problem.isEmpty() ? problem : tr("Your unsaved work is not backed up: %1").arg(problem));
    if (!problem.isEmpty() && !m_backUpSoon.isActive())
        m_backUpSoon.start();
}

void MainWindow::offerRecovery()
{
    const auto offerNext = [this] {
        const std::vector<Backup::Abandoned> abandoned = Backup::abandoned();
        m_offeredBackup = abandoned.empty() ? "" : abandoned[0].path;
        m_panes.recovery->say(abandoned.empty()
                                  ? QString()
                                  : tr("Kernlathe ended on %1 with unsaved work.")
                                        .arg(QLocale().toString(abandoned[0].time, QLocale::ShortFormat)));
    };
    m_panes.recovery->addButton("restore", tr("Restore It"), [this, offerNext] {
        attempt([this] { recover(m_offeredBackup); });
        offerNext();
    });
    m_panes.recovery->addButton("discard", tr("Discard It"), [this, offerNext] {
        Backup::discard(m_offeredBackup);
        offerNext();
    });
    offerNext();
}

void MainWindow::recover(const std::string& path)
{
    const Backup::Work work = Backup::read(path);
    if (!closeProject())
        return;
    m_document.restore(work.projectPath.toStdString(), work.savedText.toStdString(), work.text.toStdString());
    for (const auto& [source, text] : work.sources.asKeyValueRange()) {
        SourceEditor::Restored restored{text.toStdString()};
        if (work.savedSources.contains(source))
            restored.savedText = work.savedSources[source].toStdString();
        m_panes.editors->open(source.toStdString(), restored);
    }
    // It is this window's own now, with no moment at which a kill would lose it.
    m_backup.takeOver(path);
    keepBackup();
    attempt([this] { showSources(); });
}

} // namespace kernlathe::ui
