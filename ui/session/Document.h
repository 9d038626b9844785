#pragma once

#include "core/project/edit/Inference.h"
#include "core/tasks/export/Export.h"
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
        bool isByHand = false; ///< Only then is the driver asked about a source in which Clang finds errors.
        double tuningSeconds = 0;
        std::vector<Device> compared; ///< The reference first.
        ExportRequest exported;
    };

    /// The project as its file is to have it.
    struct Saving {
        Project project;
        std::string text;
    };

    using QObject::QObject;

    bool isOpen() const { return project().root.find(key::program) != nullptr; }
    const Project& project() const { return m_now.project; }
    bool isModified() const { return m_now.id != m_savedId; }
    const std::string& path() const override { return project().path; }

    /// Its own file, and all files that it names.
    std::vector<std::string> namedFiles() const;

    void openProject(const std::string& path);

    /// Starts a project without a file. The picture that was opened last stays.
    void openSource(const std::string& path);
    void openPicture(const std::string& path);
    void close();

    /// What the project's file had when it was last read or written, and what saving would write.
    const std::string& savedText() const { return m_text; }
    std::string contents() const override;

    /// Opens the project as savedText() and contents() once gave it.
    void restore(const std::string& path, const std::string& savedText, const std::string& text);

    /// Keeps the comments and the order of the file that was opened. Call markSaved() once the text is written.
    Saving prepareSaving(const std::string& path) const;
    void markSaved(Saving saving);

    /// Without a value, the key is removed. Changes in a row to one key are undone together.
    void set(const Path& path, const std::optional<Value>& value);

    /// Any other change. Those in a row with the same `mergeKey`, if there is one, are undone together.
    void change(const std::function<void(Project&)>& edit, const std::string& mergeKey = "");

    /// A change to the project's build, before which all that was inferred becomes the user's own.
    void rebuild(const std::function<void(Project&)>& edit);

    void bindFile(const Path& argument, const std::string& file);

    /// One that has a key.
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
    /// Comes before edited() where the change was not made in a field.
    void jumped();
    /// The project has become what its file now says.
    void reloaded();

protected:
    bool isEdited() const override { return isModified(); }
    std::string read() const override;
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
