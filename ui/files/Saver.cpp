#include "ui/files/Saver.h"

#include "core/base/FileWriter.h"
#include "core/tasks/export/ProjectCopy.h"
#include "ui/files/Conflicts.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QFileInfo>
#include <QMessageBox>

#include <filesystem>

namespace kernlathe::ui {
namespace {

constexpr int saveOrDiscard = QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel;

} // namespace

bool Saver::mayDiscard()
{
    m_session.files.catchUp();
    if (!m_session.isUnsaved())
        return true;
    QStringList names;
    for (const OpenFile* file : m_session.editors().unsavedFiles())
        names << "'" + nameOfFile(file->path()) + "'";
    if (m_document.isUnsaved())
        names << (m_document.path().empty() ? tr("the new project") : "'" + nameOfFile(m_document.path()) + "'");
    const int answer =
        ask(&m_dialogs.window(),
            tr("There are unsaved changes to %1. Save them first?").arg(QLocale().createSeparatedList(names)),
            saveOrDiscard);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save() && !m_session.isUnsaved());
}

bool Saver::mayDiscardAfter(const std::function<void()>& prepare)
{
    if (!mayDiscard())
        return false;
    const uint64_t edits = m_session.editCount();
    prepare();
    return edits == m_session.editCount() || mayDiscard();
}

void Saver::closeSource(OpenSource& source)
{
    m_session.files.catchUp();
    const int answer =
        !source.isUnsaved()
            ? QMessageBox::Discard
            : ask(&m_dialogs.window(), tr("'%1' has unsaved changes. Save them first?").arg(nameOfFile(source.path())),
                  saveOrDiscard);
    if (answer == QMessageBox::Discard || (answer == QMessageBox::Save && write({&source}) && !source.isUnsaved()))
        m_session.editors().close(source);
}

void Saver::writeSettled(std::vector<OpenFile*> files, const std::string& newProjectPath)
{
    const bool hasProject = std::erase(files, &m_document) > 0;
    const std::string projectPath = hasProject ? m_document.path() : newProjectPath;
    const Document::Draft draft = m_document.draft();
    const OpenFile::DiskCopy projectOnDisk = m_document.diskCopy();
    std::map<std::string, std::string> texts;
    for (const OpenFile* file : files)
        texts[file->path()] = file->contents();

    std::optional<Document::Draft> saved;
    std::exception_ptr mistake;
    m_session.disk.waitFor([&] {
        // A mistake in the project does not keep the sources from being saved.
        try {
            if (!projectPath.empty())
                saved = draft.movedTo(projectPath);
        } catch (const Error&) {
            mistake = std::current_exception();
        }
        FileWriter writer(Durability::Work);
        const auto add = [&](const std::string& path, const std::string& text) {
            writer.makeFolder(folderOf(path));
            writer.add(path, text);
        };
        for (const auto& [path, text] : texts)
            add(path, text);
        if (saved && (!hasProject || projectOnDisk != OpenFile::DiskCopy{true, saved->text}))
            add(projectPath, saved->text);
        writer.commit();
    });

    for (OpenFile* file : files)
        dynamic_cast<OpenSource&>(*file).markSaved(texts.at(file->path()));
    if (saved)
        m_document.markSaved(draft, std::move(*saved));
    if (mistake)
        std::rethrow_exception(mistake);
}

bool Saver::write(std::vector<OpenFile*> files, const std::string& newProjectPath)
{
    bool isWritten = false;
    m_dialogs.attempt([&] {
        if (!settleConflicts(&m_dialogs.window(), m_session.files, files))
            return;
        writeSettled(files, newProjectPath);
        isWritten = true;
    });
    m_session.files.refresh();
    Q_EMIT m_session.saved();
    // The watch must learn of a file that was made again, or it would miss its next deletion.
    m_session.files.catchUp();
    return isWritten;
}

bool Saver::isAnyReadOnly(const std::vector<OpenFile*>& files)
{
    std::vector<std::string> paths;
    std::ranges::transform(files, std::back_inserter(paths), &OpenFile::path);
    return m_session.disk.waitFor([&] { return std::ranges::any_of(paths, isReadOnly); });
}

bool Saver::saveCopyOfReadOnly()
{
    return saveCopy(tr("The Original Is Read-Only: Save a Copy in a New Folder"));
}

bool Saver::save()
{
    m_session.files.catchUp();
    const bool hasFile = !m_document.path().empty();
    const bool isProjectReadOnly = isAnyReadOnly({&m_document});
    std::vector<OpenFile*> files = m_session.editors().unsavedFiles();
    if (isAnyReadOnly(files) || (m_document.isModified() && isProjectReadOnly))
        return saveCopyOfReadOnly();
    if (hasFile && !isProjectReadOnly)
        files.push_back(&m_document);
    return write(files) && (hasFile || !m_document.isModified() || saveProjectAs());
}

bool Saver::saveProjectAs()
{
    // A project elsewhere would still have sources that cannot be saved.
    if (isAnyReadOnly(m_session.editors().unsavedFiles()) || isAnyReadOnly({&m_document}))
        return saveCopyOfReadOnly();
    const std::string own = m_document.path();
    const OpenSource* source = m_session.editors().current();
    std::filesystem::path model = own.empty() && source ? source->path() : own;
    std::string path;
    bool isOwnFile = false;
    const bool isChosen = m_dialogs.attempt([&] {
        path = m_dialogs.askWhereToSave(tr("Save Project"), toQt(model.replace_extension(".klathe").string()),
                                        tr("Kernlathe projects (*.klathe)"));
        isOwnFile = !own.empty() && m_session.disk.waitFor([&] { return canonicalPath(path) == canonicalPath(own); });
        if (!path.empty() && !isOwnFile)
            m_dialogs.checkOutputs({path});
    });
    if (!isChosen || path.empty())
        return false;
    m_session.files.catchUp();
    std::vector<OpenFile*> files = m_session.editors().unsavedFiles();
    if (isOwnFile)
        files.push_back(&m_document);
    if (!write(files, isOwnFile ? "" : path) || m_document.isUnsaved())
        return false;
    m_session.setStatus(tr("Saved %1").arg(toQt(path)));
    m_session.settings.addRecentFile(path);
    return true;
}

bool Saver::saveCopy(const QString& title)
{
    bool isSaved = false;
    m_dialogs.attempt([&] {
        const QString name = m_document.path().empty() ? tr("copy") : QFileInfo(toQt(m_document.path())).baseName();
        const std::string folder = m_dialogs.askForNewFolder(title, name);
        if (folder.empty())
            return;
        m_session.files.catchUp();
        const uint64_t edits = m_session.editCount();
        Document::Draft draft = m_document.draft();
        draft.project.unsaved = m_session.editors().unsaved();
        const std::string path = m_session.disk.waitFor([&] {
            Runner runner;
            ProjectRunner projects(runner);
            return copyProject(draft.project, draft.text, folder, projects);
        });
        ProgramFile copy = m_session.files.read(path);
        if (edits != m_session.editCount()) {
            m_session.setStatus(
                tr("Saved a copy as %1. It lacks your latest changes, so the original stays open.").arg(toQt(path)));
            return;
        }
        m_dialogs.startBeside(path);
        m_session.files.show(std::move(copy));
        Q_EMIT m_session.saved();
        m_session.setStatus(tr("Saved a copy as %1").arg(toQt(path)));
        isSaved = true;
    });
    return isSaved;
}

} // namespace kernlathe::ui
