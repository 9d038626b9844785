#include "ui/document/Document.h"

#include "core/formats/DataFile.h"
#include "core/model/Files.h"
#include "core/model/Limits.h"
#include "core/model/Refuse.h"
#include "core/project/Adaptation.h"
#include "core/toml/Toml.h"

#include <filesystem>

namespace kernlathe::ui {

void Document::openProject(const std::string& path)
{
    std::string text = readFile(path, {limits::projectBytes});
    m_project = parseProject(text, path);
    m_text = std::move(text);
    m_inference = {};
    m_pendingPicture.clear();
    m_revisionBeforeOpening = m_revision;
    markEdited(false);
}

void Document::openSource(const std::string& path)
{
    m_project = bareProject(path);
    m_text = "";
    m_inference = {};
    m_pendingPicture = m_lastPicture;
    m_revisionBeforeOpening = m_revision;
    markEdited(false);
}

void Document::openPicture(const std::string& path)
{
    m_lastPicture = m_pendingPicture = path;
    markEdited(m_isModified || !m_project.path.empty());
}

void Document::saveAs(const std::string& path)
{
    Project moved = m_project;
    moveProject(moved, path);
    std::string text = patchToml(m_text, moved.root);
    // Read again, so that messages point to the lines as they now are.
    Project saved = parseProject(text, path);
    std::error_code ignored; // Writing says what is wrong with the path.
    const bool isOwnFile = !m_project.path.empty() && canonicalPath(path) == canonicalPath(m_project.path) &&
                           std::filesystem::exists(path, ignored);
    if (isOwnFile && text != m_text && readFile(path, {limits::projectBytes}) != m_text)
        refuse(
            {},
            "'{}' has been changed by another program. Save this project under another name, or open that file again.",
            path);
    if (!isOwnFile || text != m_text)
        writeText(path, text);
    saved.replaced = m_project.replaced;
    m_project = std::move(saved);
    m_text = std::move(text);
    markEdited(false);
}

void Document::set(const Path& path, const std::optional<Value>& value)
{
    const Value* now = m_project.root.find(path);
    if (value ? now && *now == *value : !now)
        return;
    if (value)
        m_project.root.set(path, *value);
    else
        m_project.root.erase(path);
    markEdited(true);
}

void Document::bindFile(const Path& argument, const std::string& file)
{
    Project changed = m_project;
    kernlathe::bindFile(changed, argument, file);
    m_project = std::move(changed);
    // The binding is now the user's own.
    std::erase_if(m_inference.additions,
                  [&](const Inference::Addition& addition) { return addition.path == argument; });
    markEdited(true);
}

Document::Snapshot Document::snapshot() const
{
    Snapshot snapshot{m_project, m_pendingPicture, m_revision};
    retract(snapshot.project, m_inference);
    return snapshot;
}

void Document::adopt(const Snapshot& from, Project project, Inference inference)
{
    if (from.revision != m_revision)
        return;
    m_project = std::move(project);
    m_project.unsaved.clear();
    m_inference = std::move(inference);
    m_pendingPicture.clear();
}

void Document::markEdited(bool isModified)
{
    m_isModified = isModified;
    ++m_revision;
    Q_EMIT edited();
}

} // namespace kernlathe::ui
