#pragma once

#include "ui/files/Saver.h"
#include "ui/session/Backup.h"
#include "ui/widgets/Banner.h"

namespace kernlathe::ui {

/// Backs up unsaved work as the user types, and offers the work that a killed window left behind. It shows a banner
/// for that offer, and one if the backup cannot be written.
class UnsavedWork : public QWidget {
    Q_OBJECT

public:
    UnsavedWork(Session& session, FileDialogs& dialogs, Saver& saver, QWidget* parent);

private:
    void backUpSoon();
    void backUp();
    void showProblem(const QString& problem);

    // Only for operations of the Disk.
    void offerNext();
    void restore(const std::string& path);

    Session& m_session;
    Saver& m_saver;
    Banner* m_offer;
    Banner* m_problem;
    std::string m_offered;
    QTimer m_soon;
    Backup m_backup;
};

} // namespace kernlathe::ui
