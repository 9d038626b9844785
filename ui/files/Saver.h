#pragma once

#include "ui/files/FileDialogs.h"

namespace kernlathe::ui {

/// Saves the project and its sources, and asks before unsaved work is dropped. All functions are only for operations of
/// the Disk. Those that return false do so if the user cancels, or after showing why a file could not be written.
class Saver {
public:
    Saver(Session& session, FileDialogs& dialogs) : m_session(session), m_document(session.document), m_dialogs(dialogs)
    {
    }

    /// Whether what is open may be dropped now. If it is unsaved, the user is asked.
    bool mayDiscard();
    /// Asks, and then calls `prepare`, which waits for the disk. If the user types meanwhile, it asks again.
    bool mayDiscardAfter(const std::function<void()>& prepare);
    void closeSource(OpenSource& source);

    bool save();
    bool saveProjectAs();
    /// Opens the copy in place of the project.
    bool saveCopy(const QString& title);

    /// Asks about conflicts, and then writes the files together. With a new path, the project is written there too.
    bool write(std::vector<OpenFile*> files, const std::string& newProjectPath = "");

private:
    bool isAnyReadOnly(const std::vector<OpenFile*>& files);
    bool saveCopyOfReadOnly();
    void writeSettled(std::vector<OpenFile*> files, const std::string& newProjectPath);

    Session& m_session;
    Document& m_document;
    FileDialogs& m_dialogs;

    Q_DECLARE_TR_FUNCTIONS(Saver)
};

} // namespace kernlathe::ui
