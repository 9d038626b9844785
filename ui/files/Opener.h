#pragma once

#include "ui/files/Saver.h"

namespace kernlathe::ui {

/// Opens, makes and closes projects and sources. Each function starts an operation of the Disk, and returns at once.
class Opener {
public:
    struct Template {
        QString name; ///< Of its files in resources/templates.
        QString title;
    };

    Opener(Session& session, FileDialogs& dialogs, Saver& saver)
        : m_session(session), m_dialogs(dialogs), m_saver(saver)
    {
    }

    static QList<Template> templates();

    /// Takes projects, sources and pictures. Opening never runs anything.
    void open(std::vector<std::string> paths);
    void chooseAndOpen();
    void createProject(const QString& templateName);
    void createSource();
    void closeProject();

private:
    void openAll(std::vector<std::string> paths);
    void openOne(const std::string& path, bool isFurtherSource);
    void writeTemplate(const QString& templateName, const std::string& path);

    Session& m_session;
    FileDialogs& m_dialogs;
    Saver& m_saver;

    Q_DECLARE_TR_FUNCTIONS(Opener)
};

} // namespace kernlathe::ui
