#pragma once

#include "ui/session/Session.h"

#include <QCoreApplication>

namespace kernlathe::ui {

/// Asks the user for paths, and shows the errors of operations on files. The functions that ask return an empty path if
/// the user cancels, and throw as pathFromQt() does.
class FileDialogs {
public:
    FileDialogs(QWidget& window, Session& session);

    QWidget& window() const { return m_window; }

    /// Shows an Error that the work throws, and then returns false.
    bool attempt(const std::function<void()>& work) const;

    /// The next dialog starts in the folder of that file.
    void startBeside(const std::string& path);

    std::vector<std::string> askForFiles(const QString& title, const QString& filter) const;
    std::string askForFile(const QString& title) const;
    std::string askForFolder(const QString& title) const;
    std::string askWhereToSave(const QString& title, const QString& suggestion, const QString& filter = {}) const;

    /// Suggests a name that is not taken, since the dialog would open a folder that exists. Only for operations of the
    /// Disk.
    std::string askForNewFolder(const QString& title, const QString& name) const;

    /// Throws an Error if writing these files would replace one that the project reads or an editor has open. A file
    /// may be replaced by the new contents of the `data` that it was read into. Only for operations of the Disk.
    void checkOutputs(const std::vector<std::string>& paths, const std::string& data = "") const;

private:
    void showError(const Diagnostic& error) const;

    QWidget& m_window;
    Session& m_session;
    QString m_folder;

    Q_DECLARE_TR_FUNCTIONS(FileDialogs)
};

/// A dialog's filter for these endings, such as "Pictures (*.png *.jpg)".
QString filterOf(const QString& title, const std::vector<std::string>& endings);

} // namespace kernlathe::ui
