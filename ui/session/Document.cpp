#include "ui/session/Document.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/project/edit/Adaptation.h"
#include "core/toml/Toml.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {
namespace {

/// Removes the key, and the tables that say nothing without it.
void eraseKey(Value& root, Path path)
{
    static const std::set<std::string> needless{key::workarounds, key::tune,   key::defines,
                                                key::expect,      key::params, key::data};
    root.erase(path);
    path.pop_back();
    if (const Value* table = root.find(path); !path.empty() && table && table->items.empty() &&
                                              needless.contains(path.back()) &&
                                              (path.size() == 1 || path[0] == key::program))
        root.erase(path);
}

/// TOML is UTF-8. In a backup, a path that is not has this in front, and its bytes in hexadecimal.
constexpr char hexMark = '\0';

void changeTexts(Value& value, const std::function<void(std::string&)>& change)
{
    if (value.isText())
        change(value.text);
    for (Value& item : value.items)
        changeTexts(item, change);
}

} // namespace

void Document::open(Project project, std::string text)
{
    m_revisionBeforeOpening = m_revision;
    m_savedId = m_revision + 1;
    m_now = {std::move(project), {}, "", m_savedId};
    m_earlier.clear();
    m_later.clear();
    m_mergeKey.clear();
    rememberText(text);
    setText(std::move(text), m_now.project);
}

void Document::setText(std::string text, const Project& project)
{
    m_text = std::move(text);
    const std::vector<std::string> names = namesOf(project.root.membersOf(key::data));
    m_writtenData = {names.begin(), names.end()};
}

std::string Document::read() const
{
    return readFile(path(), {limits::projectBytes});
}

void Document::take(const std::string& text)
{
    State next{parseProject(text, path())};
    setText(text, next.project);
    m_savedId = m_revision + 1;
    Q_EMIT jumped();
    moveOn(std::move(next), "");
    Q_EMIT reloaded();
}

std::vector<std::string> Document::namedFiles() const
{
    std::vector<std::string> paths;
    const auto add = [&](const Path& key) {
        const Value* files = project().root.find(key);
        for (const Value& file : files ? files->asList() : std::span<const Value>()) {
            if (file.isText())
                paths.push_back(project().resolve(file));
        }
    };
    for (const char* key : {key::sources, key::binaries})
        add({key::program, key});
    for (const char* table : {key::data, key::expect}) {
        for (const Value& member : project().root.membersOf(table))
            add({table, member.name, key::file});
    }
    if (!path().empty())
        paths.push_back(path());
    return paths;
}

void Document::openProject(const std::string& path)
{
    const std::string text = readFile(path, {limits::projectBytes});
    open(parseProject(text, path), text);
    announce();
}

void Document::openSource(const std::string& path)
{
    open(bareProject(path), "");
    m_now.pendingPicture = m_lastPicture;
    announce();
}

void Document::openPicture(const std::string& path)
{
    m_lastPicture = path;
    State next = m_now;
    next.pendingPicture = path;
    // A kernel and a picture are no project to lose.
    const bool staysUnsaved = !isModified() && project().path.empty();
    if (staysUnsaved)
        m_savedId = m_revision + 1;
    moveOn(std::move(next), "");
}

void Document::close()
{
    open({}, "");
    m_lastPicture.clear();
    announce();
}

std::string Document::contents() const
{
    Value root = project().root;
    changeTexts(root, [](std::string& text) {
        if (!isUtf8(text))
            text = hexMark + QByteArray::fromStdString(text).toHex().toStdString();
    });
    return patchToml(m_text, root);
}

void Document::restore(const std::string& path, const std::string& savedText, const std::string& text)
{
    // A project that is being edited need not be a sound one.
    Value root = parseToml(text, "");
    changeTexts(root, [](std::string& each) {
        if (each.starts_with(hexMark))
            each = QByteArray::fromHex(each.substr(1).c_str()).toStdString();
    });
    open({path, std::move(root)}, savedText);
    m_savedId = text == savedText ? m_savedId : 0;
    announce();
}

Document::Saving Document::prepareSaving(const std::string& path) const
{
    Project moved = project();
    moveProject(moved, path);
    changeTexts(moved.root, [](const std::string& text) {
        if (!isUtf8(text))
            refuse({}, "a project file is UTF-8, so it cannot name '{}', which is not. Rename that file or folder.",
                   text);
    });
    std::string text = patchToml(m_text, moved.root);
    // Read again, so that messages point to the lines as they now are.
    return {parseProject(text, path), text};
}

void Document::markSaved(Saving saving)
{
    for (std::vector<State>* states : {&m_earlier, &m_later}) {
        for (State& state : *states)
            moveProject(state.project, saving.project.path);
    }
    saving.project.replaced = project().replaced;
    m_now.project = std::move(saving.project);
    rememberText(saving.text);
    m_text = std::move(saving.text);
    m_savedId = m_now.id;
    m_mergeKey.clear();
    announce();
}

void Document::set(const Path& path, const std::optional<Value>& value)
{
    change([&](Project& project) { value ? project.root.set(path, *value) : eraseKey(project.root, path); },
           joined(path, "."));
}

void Document::change(const std::function<void(Project&)>& edit, const std::string& mergeKey)
{
    State next = m_now;
    edit(next.project);
    if (next.project.root != project().root)
        moveOn(std::move(next), mergeKey);
}

void Document::rebuild(const std::function<void(Project&)>& edit)
{
    State next{project(), {}, m_now.pendingPicture};
    edit(next.project);
    if (next.project.root != project().root)
        moveOn(std::move(next), "");
}

void Document::bindFile(const Path& argument, const std::string& file)
{
    State next = m_now;
    kernlathe::bindFile(next.project, argument, file);
    // The binding is now the user's own.
    std::erase_if(next.inference.additions,
                  [&](const Inference::Addition& addition) { return addition.path == argument; });
    moveOn(std::move(next), "");
}

void Document::apply(const Fix& fix)
{
    if (fix.key.empty())
        return;
    Q_EMIT jumped();
    change([&](Project& project) { project.root.set(fix.key, Value::typed(fix.text)); });
}

void Document::moveOn(State next, const std::string& mergeKey)
{
    constexpr size_t mostUndos = 500;
    if (mergeKey.empty() || mergeKey != m_mergeKey)
        m_earlier.push_back(std::move(m_now));
    if (m_earlier.size() > mostUndos)
        m_earlier.erase(m_earlier.begin());
    m_mergeKey = mergeKey;
    m_later.clear();
    m_now = std::move(next);
    m_now.id = m_revision + 1;
    announce();
}

void Document::travel(std::vector<State>& from, std::vector<State>& to)
{
    if (from.empty())
        return;
    to.push_back(std::exchange(m_now, std::move(from.back())));
    from.pop_back();
    m_mergeKey.clear();
    Q_EMIT jumped();
    announce();
}

Document::Snapshot Document::snapshot() const
{
    Snapshot snapshot{project(), m_now.pendingPicture, m_writtenData, m_revision};
    retract(snapshot.project, m_now.inference);
    return snapshot;
}

void Document::adopt(const Snapshot& from, Project project, Inference inference)
{
    if (from.revision != m_revision)
        return;
    project.unsaved.clear();
    m_now = {std::move(project), std::move(inference), "", m_now.id};
}

void Document::announce()
{
    ++m_revision;
    Q_EMIT edited();
}

} // namespace kernlathe::ui
