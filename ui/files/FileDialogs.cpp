#include "ui/files/FileDialogs.h"

#include "core/base/Text.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QFileDialog>
#include <QMessageBox>

namespace kernlathe::ui {

FileDialogs::FileDialogs(QWidget& window, Session& session) : m_window(window), m_session(session)
{
    QObject::connect(&session.disk, &Disk::failed, &window, [this](const Diagnostic& error) { showError(error); });
}

void FileDialogs::showError(const Diagnostic& error) const
{
    ask(&m_window, toQt(toString(error)), QMessageBox::Ok);
}

bool FileDialogs::attempt(const std::function<void()>& work) const
{
    try {
        work();
        return true;
    } catch (const Error& error) {
        showError(error.diagnostic());
        return false;
    }
}

void FileDialogs::startBeside(const std::string& path)
{
    if (isUtf8(folderOf(path)))
        m_folder = toQt(folderOf(path));
}

std::vector<std::string> FileDialogs::askForFiles(const QString& title, const QString& filter) const
{
    std::vector<std::string> paths;
    std::ranges::transform(QFileDialog::getOpenFileNames(&m_window, title, m_folder, filter), std::back_inserter(paths),
                           pathFromQt);
    return paths;
}

std::string FileDialogs::askForFile(const QString& title) const
{
    return pathFromQt(QFileDialog::getOpenFileName(&m_window, title, m_folder));
}

std::string FileDialogs::askForFolder(const QString& title) const
{
    return pathFromQt(QFileDialog::getExistingDirectory(&m_window, title, m_folder));
}

std::string FileDialogs::askWhereToSave(const QString& title, const QString& suggestion, const QString& filter) const
{
    QFileDialog dialog(&m_window, title, QDir(m_folder).filePath(suggestion), filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(QFileInfo(suggestion).suffix());
    return dialog.exec() == QDialog::Accepted ? pathFromQt(dialog.selectedFiles().value(0)) : "";
}

std::string FileDialogs::askForNewFolder(const QString& title, const QString& name) const
{
    return askWhereToSave(title, m_session.disk.waitFor([&, folder = m_folder] {
        QString free = name;
        for (int number = 2; QDir(folder).exists(free); ++number)
            free = QString("%1-%2").arg(name).arg(number);
        return free;
    }));
}

void FileDialogs::checkOutputs(const std::vector<std::string>& paths, const std::string& data) const
{
    std::vector<std::string> edited;
    std::ranges::transform(m_session.editors().all(), std::back_inserter(edited), &OpenSource::path);
    m_session.disk.waitFor([&, project = m_session.document.project(), program = m_session.scheduler.program()] {
        OutputCheck check = outputCheckOf(project, program.get());
        for (const std::string& path : edited)
            check.addInput(path, tr("a file that is open in the editor").toStdString());
        for (const std::string& path : paths)
            check.addOutput(path, data);
    });
}

QString filterOf(const QString& title, const std::vector<std::string>& endings)
{
    return QString("%1 (*%2)").arg(title, toQt(joined(endings, " *")));
}

} // namespace kernlathe::ui
