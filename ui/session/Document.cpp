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
    static const std::set<std::string> needless{key::workarounds, key::tune, key::defines, key::expect,
                                                key::params,      key::data, key::play,    key::programs};
    root.erase(path);
    path.pop_back();
    if (const Value* carry = root.find(path); carry && path == Path{key::play, key::carry} && carry->items.empty()) {
        root.erase(path);
        path.pop_back();
    }
    if (const Value* table = root.find(path);
        !path.empty() && table && table->items.empty() && needless.contains(path.back()) &&
        (path.size() == 1 || path[0] == key::program || (path[0] == key::programs && path.size() == 3)))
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

OpenFile::Reader Document::reader() const
{
    return [](const std::string& file) { return readFile(file, {limits::projectBytes}); };
}

void Document::take(const std::string& text)
{
    State next{parseProject(text, path())};
    setText(text, next.project);
    m_savedId = m_revision + 1;
    Q_EMIT replaced();
    moveOn(std::move(next), "");
    Q_EMIT reloaded();
}

void Document::openProject(Project project, std::string text)
{
    open(std::move(project), std::move(text));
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
    // Opening a kernel and a picture is not yet work that the user must be asked to save.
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
    // The keys are not checked, since the backup may have been made in the middle of an edit.
    Value root = parseToml(text, "");
    changeTexts(root, [](std::string& each) {
        if (each.starts_with(hexMark))
            each = QByteArray::fromHex(each.substr(1).c_str()).toStdString();
    });
    open({path, std::move(root)}, savedText);
    m_savedId = text == savedText ? m_savedId : 0;
    announce();
}

Document::Draft Document::Draft::movedTo(const std::string& path) const
{
    Project moved = project;
    moveProject(moved, path);
    changeTexts(moved.root, [](const std::string& each) {
        if (!isUtf8(each))
            refuse({}, "a project file is UTF-8, so it cannot name '{}', which is not. Rename that file or folder.",
                   each);
    });
    const std::string patched = patchToml(text, moved.root);
    // Read again, so that messages point to the lines as they now are.
    return {parseProject(patched, path), patched, id};
}

void Document::markSaved(const Draft& draft, Draft saved)
{
    // The paths in all states must start from the new file's folder. If the user edits meanwhile, this starts over.
    Value expected = draft.project.root;
    while (path() != saved.project.path) {
        const uint64_t revision = m_revision;
        std::array states{m_earlier, std::vector{m_now}, m_later};
        const bool isAsDrafted = project().root == expected;
        m_disk.waitFor([&] {
            for (std::vector<State>& list : states) {
                for (State& state : list)
                    moveProject(state.project, saved.project.path);
            }
        });
        if (revision != m_revision)
            continue;
        m_earlier = std::move(states[0]);
        m_now = std::move(states[1][0]);
        m_later = std::move(states[2]);
        if (isAsDrafted)
            expected = project().root;
    }
    if (project().root == expected) {
        saved.project.replaced = project().replaced;
        m_now.project = std::move(saved.project);
    }
    rememberText(saved.text);
    m_text = std::move(saved.text);
    m_savedId = saved.id;
    m_mergeKey.clear();
    announce();
}

void Document::set(const Path& path, const std::optional<Value>& value)
{
    change([&](Project& project) { value ? project.root.set(path, *value) : eraseKey(project.root, path); },
           joined(path, "."));
}

void Document::setView(const std::string& data, const Value& view)
{
    {
        const QSignalBlocker quiet(this);
        set({key::view, data}, view);
    }
    Q_EMIT viewChanged();
}

void Document::change(const Edit& edit, const std::string& mergeKey)
{
    State next = m_now;
    edit(next.project);
    if (next.project.root != project().root)
        moveOn(std::move(next), mergeKey);
}

void Document::rebuild(const Edit& edit)
{
    State next{project(), {}, m_now.pendingPicture};
    edit(next.project);
    if (next.project.root != project().root)
        moveOn(std::move(next), "");
}

Document::Edit Document::prepared(const Edit& edit)
{
    while (true) {
        const Value before = project().root;
        Project result = project();
        m_disk.waitFor([&] { edit(result); });
        if (project().root == before)
            return [result = std::move(result)](Project& target) { target = result; };
    }
}

void Document::bindFile(const Path& argument, const std::string& file)
{
    const Edit bind = prepared([&](Project& project) { kernlathe::bindFile(project, argument, file); });
    State next = m_now;
    bind(next.project);
    // The binding is now the user's own.
    std::erase_if(next.inference.additions,
                  [&](const Inference::Addition& addition) { return addition.path == argument; });
    moveOn(std::move(next), "");
}

void Document::apply(const Fix& fix)
{
    if (fix.key.empty())
        return;
    Q_EMIT replaced();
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
    Q_EMIT replaced();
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
