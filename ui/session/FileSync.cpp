#include "ui/session/FileSync.h"

#include "core/platform/System.h"
#include "ui/session/Session.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {

FileSync::FileSync(Session& session) : m_session(session), m_watch(session.disk)
{
    connect(&m_watch, &FileWatch::noticed, this, [this] {
        if (std::exchange(m_willCatchUp, true))
            return;
        m_session.disk.run([this] {
            m_willCatchUp = false;
            catchUp();
        });
    });
    connect(&session.document, &Document::reloaded, this, [this] { m_session.disk.run([this] { openNewSources(); }); });
}

std::vector<OpenFile*> FileSync::openFiles() const
{
    const std::vector<OpenSource*> sources = m_session.editors().all();
    std::vector<OpenFile*> files(sources.begin(), sources.end());
    if (!m_session.document.path().empty())
        files.push_back(&m_session.document);
    return files;
}

OpenFile* FileSync::firstConflict() const
{
    const std::vector<OpenFile*> files = openFiles();
    const auto found =
        std::ranges::find_if(files, [](const OpenFile* file) { return file->onDisk() != OpenFile::OnDisk::Same; });
    return found != files.end() ? *found : nullptr;
}

void FileSync::refresh()
{
    updateWatch();
    Q_EMIT changed();
    Q_EMIT m_session.stateChanged();
}

void FileSync::updateWatch()
{
    const Program* program = m_session.scheduler.program().get();
    FileWatch::Stamps files = program ? program->stamps : FileWatch::Stamps();
    for (const OpenSource* source : m_session.editors().all()) {
        files.emplace(source->path(), "");
        files.emplace(source->openedAs(), "");
    }
    m_watch.watch(m_session.document.project(), files);
}

void FileSync::catchUp()
{
    struct Reading {
        OpenFile* file;
        OpenFile::Reader reader;
        std::string path;
        OpenFile::DiskCopy copy;
    };
    std::vector<Reading> readings;
    for (OpenFile* file : openFiles()) {
        const auto* source = dynamic_cast<OpenSource*>(file);
        readings.push_back({file, file->reader(), source ? source->openedAs() : file->path()});
    }
    updateWatch();
    std::vector<std::string> others = m_session.disk.waitFor([&] {
        // The stamps come first, so that a change while the files are read is noticed again.
        std::vector<std::string> changes = m_watch.takeChanges();
        for (Reading& each : readings) {
            each.copy = OpenFile::read(each.path, each.reader);
            each.path = canonicalPath(each.path);
        }
        return changes;
    });

    bool hasChanged = false;
    for (const Reading& each : readings) {
        // Open files are compared by their contents, so that the window's own saving is not taken for a change.
        std::erase(others, each.path);
        if (auto* source = dynamic_cast<OpenSource*>(each.file))
            source->setPath(each.path);
        const std::optional<std::string> before = each.file->knownText();
        hasChanged = each.file->catchUp(each.copy) || hasChanged;
        if (each.file->knownText() != before)
            m_session.setStatus(
                tr("'%1' has been changed by another program, and was read again.").arg(nameOfFile(each.file->path())));
    }
    if (!others.empty() && !m_session.scheduler.isBusy())
        m_session.setStatus(tr("'%1' has changed on the disk.").arg(nameOfFile(others[0])));
    if (hasChanged)
        refresh();
    if (hasChanged || !others.empty())
        m_session.noteSourceEdit();
}

void FileSync::reload(OpenFile& file)
{
    file.reload(m_session.disk.waitFor([reader = file.reader(), path = file.path()] { return reader(path); }));
    refresh();
}

ProgramFile FileSync::read(const std::string& path)
{
    return m_session.disk.waitFor([&, reader = m_session.document.reader()] {
        if (endingOf(path) != ".klathe")
            return ProgramFile{path, readSource(path)};
        const std::string text = reader(path);
        const bool isExample =
            folderOf(folderOf(canonicalPath(path))) == canonicalPath(installedPath("share/kernlathe/kernels"));
        return ProgramFile{path, text, parseProject(text, path), isExample};
    });
}

void FileSync::show(ProgramFile file)
{
    m_session.clear();
    if (file.project)
        m_session.document.openProject(std::move(*file.project), std::move(file.text));
    else
        m_session.document.openSource(file.path);
    m_session.settings.addRecentFile(file.path);
    showSources();
    if (file.isExample)
        m_session.document.project().root.find(key::play) ? m_session.player.play() : m_session.scheduler.run();
}

std::vector<std::string> FileSync::sourcePaths()
{
    return m_session.disk.waitFor([project = m_session.document.project()] {
        std::vector<std::string> paths;
        for (const Path& program : programsIn(project.root))
            std::ranges::move(project.filesAt(extended(program, key::sources)), std::back_inserter(paths));
        return paths;
    });
}

void FileSync::showSources()
{
    Q_EMIT m_session.openedOrClosed();
    m_session.scheduler.followChange();
    refresh();
    for (const std::string& path : sourcePaths())
        m_session.editors().select(open(path), true);
}

void FileSync::openNewSources()
{
    OpenSource* current = m_session.editors().current();
    for (const std::string& path : sourcePaths()) {
        try {
            open(path);
        } catch (const Error& error) {
            m_session.setStatus(toQt(error.what()));
        }
    }
    if (current)
        m_session.editors().select(*current, false);
}

OpenSource& FileSync::open(const std::string& path)
{
    Editors& editors = m_session.editors();
    const std::string canonical = m_session.disk.waitFor([&] { return canonicalPath(path); });
    if (OpenSource* source = editors.find(canonical)) {
        editors.select(*source, false);
        return *source;
    }
    const std::string text = m_session.disk.waitFor([&] { return readSource(path); });
    return editors.add({path, canonical, text, text});
}

} // namespace kernlathe::ui
