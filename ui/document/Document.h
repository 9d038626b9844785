#pragma once

#include "core/project/Inference.h"

#include <QObject>

namespace kernlathe::ui {

/// The open project: what the user has said, and what was inferred from that. Its functions throw Errors, and then
/// change nothing.
class Document : public QObject {
    Q_OBJECT

public:
    /// What to work on in the background.
    struct Snapshot {
        Project project;     ///< With nothing inferred.
        std::string picture; ///< Opened, and not yet bound to a parameter.
        uint64_t revision = 0;
    };

    using QObject::QObject;

    bool isOpen() const { return m_project.root.find("program") != nullptr; }
    const Project& project() const { return m_project; }
    bool isModified() const { return m_isModified; }

    void openProject(const std::string& path);
    /// Starts a project without a file. The picture that was opened last stays.
    void openSource(const std::string& path);
    void openPicture(const std::string& path);
    /// Keeps the comments and the order of the file that was opened, and never overwrites another program's changes to
    /// it.
    void saveAs(const std::string& path);

    /// Without a value, the key is removed.
    void set(const Path& path, const std::optional<Value>& value);
    void bindFile(const Path& argument, const std::string& file);

    Snapshot snapshot() const;
    /// Whether no other project has been opened since the snapshot.
    bool isSameProject(const Snapshot& snapshot) const { return snapshot.revision > m_revisionBeforeOpening; }
    /// Takes over what became of a snapshot, unless the document has changed since.
    void adopt(const Snapshot& from, Project project, Inference inference);

Q_SIGNALS:
    void edited();

private:
    void markEdited(bool isModified);

    Project m_project;
    std::string m_text;
    Inference m_inference;
    std::string m_lastPicture;
    std::string m_pendingPicture;
    uint64_t m_revision = 0;
    uint64_t m_revisionBeforeOpening = 0;
    bool m_isModified = false;
};

} // namespace kernlathe::ui
