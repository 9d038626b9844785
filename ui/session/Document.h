#pragma once

#include "core/project/edit/Inference.h"
#include "ui/session/Disk.h"
#include "ui/session/OpenFile.h"

#include <QObject>

namespace kernlathe::ui {

/// The open project: what the user has said, what was inferred from that, and how it was before. Its functions throw
/// Errors, and then change nothing.
class Document : public QObject, public OpenFile {
    Q_OBJECT

public:
    /// What to work on in the background.
    struct Snapshot {
        Project project;                   ///< With nothing inferred.
        std::string picture;               ///< Opened, and not yet bound to a parameter.
        std::set<std::string> writtenData; ///< That the project's file describes. Nothing is inferred for it.
        uint64_t revision = 0;
    };

    /// A copy of the project, to be saved on another thread.
    struct Draft {
        Project project;
        std::string text; ///< Of its file.
        uint64_t id = 0;

        /// The draft as a file at that path is to have it, with the comments and the order of the present file.
        /// Throws an Error if such a file could not be opened again. Not for the GUI thread.
        Draft movedTo(const std::string& path) const;
    };

    using Edit = std::function<void(Project&)>;

    explicit Document(Disk& disk) : m_disk(disk) {}

    bool isOpen() const { return project().root.find(key::program) != nullptr; }
    const Project& project() const { return m_now.project; }
    bool isModified() const { return m_now.id != m_savedId; }
    const std::string& path() const override { return project().path; }

    Reader reader() const override;

    void openProject(Project project, std::string text);
    /// Starts a project without a file. The picture that was opened last stays.
    void openSource(const std::string& path);
    void openPicture(const std::string& path);
    void close();

    /// What the project's file had when it was last read or written, and what saving would write.
    const std::string& savedText() const { return m_text; }
    std::string contents() const override;

    /// Opens the project as savedText() and contents() once gave it.
    void restore(const std::string& path, const std::string& savedText, const std::string& text);

    Draft draft() const { return {project(), m_text, m_now.id}; }
    /// `saved` is what movedTo() made of `draft`, and has been written. Edits that were made meanwhile stay, and are
    /// unsaved. Only for operations of the Disk.
    void markSaved(const Draft& draft, Draft saved);

    /// Without a value, the key is removed. Changes in a row to one key are undone together.
    void set(const Path& path, const std::optional<Value>& value);

    /// Sets the table [view.NAME]. No run depends on it, so viewChanged() comes instead of edited().
    void setView(const std::string& data, const Value& view);
    /// Any other change. Those in a row with the same `mergeKey`, if there is one, are undone together.
    void change(const Edit& edit, const std::string& mergeKey = "");

    /// A change to the project's structure. All that was inferred until then becomes the user's own.
    void rebuild(const Edit& edit);

    /// For an edit that reads files or looks at paths. This does its work on the disk's thread, and returns an edit to
    /// pass on to change() or rebuild() at once. Only for operations of the Disk.
    Edit prepared(const Edit& edit);
    /// Only for operations of the Disk.
    void bindFile(const Path& argument, const std::string& file);
    /// For a fix that has a key.
    void apply(const Fix& fix);

    void undo() { travel(m_earlier, m_later); }
    void redo() { travel(m_later, m_earlier); }

    /// The next change is undone by itself.
    void endMerging() { m_mergeKey.clear(); }

    Snapshot snapshot() const;

    /// Whether no other project has been opened since the snapshot.
    bool isSameProject(const Snapshot& snapshot) const { return snapshot.revision > m_revisionBeforeOpening; }

    /// Takes over what became of a snapshot, unless the document has changed since.
    void adopt(const Snapshot& from, Project project, Inference inference);

Q_SIGNALS:
    void edited();
    void viewChanged();
    /// Comes before edited() if the change was not typed in a field, so that even the field being edited must follow.
    void replaced();
    /// The project has become what its file now says.
    void reloaded();

protected:
    bool isEdited() const override { return isModified(); }
    void take(const std::string& text) override;

private:
    struct State {
        Project project;
        Inference inference;
        std::string pendingPicture;
        uint64_t id = 0;
    };

    void open(Project project, std::string text);
    void setText(std::string text, const Project& project);
    void moveOn(State next, const std::string& mergeKey);
    void travel(std::vector<State>& from, std::vector<State>& to);
    void announce();

    Disk& m_disk;
    State m_now;
    std::vector<State> m_earlier;
    std::vector<State> m_later;
    std::string m_mergeKey;
    std::string m_text;
    std::set<std::string> m_writtenData;
    std::string m_lastPicture;
    uint64_t m_savedId = 0;
    uint64_t m_revision = 0;
    uint64_t m_revisionBeforeOpening = 0;
};

} // namespace kernlathe::ui
