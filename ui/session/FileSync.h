#pragma once

#include "ui/session/Editors.h"
#include "ui/session/FileWatch.h"

namespace kernlathe::ui {

class Session;

/// A project or a source that has been read, and can take the place of what is open.
struct ProgramFile {
    std::string path;
    std::string text;
    std::optional<Project> project; ///< Unset for a source.
    bool isExample = false;         ///< It ships with Kernlathe, so it can be trusted to run unasked.
};

/// Brings files into the session, and keeps the open ones in step with other programs' changes.
class FileSync : public QObject {
    Q_OBJECT

public:
    explicit FileSync(Session& session);

    /// The first open file that the disk no longer has as it was read or saved, or null.
    OpenFile* firstConflict() const;

    /// Call it when a file has been opened or closed, or has begun or ceased to be unsaved.
    void refresh();
    /// Call it when the project or the program may name other files.
    void updateWatch();

    // The following functions are only for operations of the Disk. All but catchUp() may throw an Error.

    /// Afterwards each open file either has on the disk what the window shows, or counts as unsaved.
    void catchUp();
    void reload(OpenFile& file);

    ProgramFile read(const std::string& path);
    /// Drops what is open, even if it is unsaved.
    void show(ProgramFile file);
    /// Opens the sources of a project that has just been opened, and has it outlined.
    void showSources();

    /// Makes the file's editor the current one, and opens one if there is none.
    OpenSource& open(const std::string& path);

Q_SIGNALS:
    /// firstConflict(), or which files are unsaved, may have changed.
    void changed();

private:
    std::vector<OpenFile*> openFiles() const;
    std::vector<std::string> sourcePaths();
    void openNewSources();

    Session& m_session;
    FileWatch m_watch;
    bool m_willCatchUp = false;
};

} // namespace kernlathe::ui
