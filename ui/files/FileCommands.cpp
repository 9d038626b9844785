#include "ui/files/FileCommands.h"

#include "core/tasks/export/Export.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QMenu>

namespace kernlathe::ui {
namespace {

void exportHost(HostLanguage language, Session& session, const FileDialogs& dialogs)
{
    const std::string folder = dialogs.askForNewFolder(QObject::tr("Export to a New Folder"), "host");
    if (folder.empty())
        return;
    session.scheduler.start(
        taskOf("export", ExportRequest{.language = language, .folder = folder}, [folder](const ExportResult& result) {
            return result.report.status == Status::Ok ? QObject::tr("Exported to %1").arg(toQt(folder)) : QString();
        }));
}

void addOpeningCommands(Commands& commands, Session& session, Opener& opener)
{
    QMenu* fresh = commands.addSubmenu({Menu::File, 10}, QObject::tr("&New Project"));
    fresh->setIcon(iconNamed("new"));
    for (const Opener::Template& each : Opener::templates())
        Commands::addTo(*fresh, "new." + each.name, QObject::tr("%1…").arg(each.title),
                        fresh->isEmpty() ? QKeySequence::New : QKeySequence(),
                        [&opener, each] { opener.createProject(each.name); });
    commands.add(
        {Menu::File, 20}, "newSource", QObject::tr("New Source &File…"), {}, [&] { opener.createSource(); },
        session.whenOpen());
    commands.add({Menu::File, 30}, "open", QObject::tr("&Open…"), QKeySequence::Open, [&] { opener.chooseAndOpen(); });
    QMenu* recent = commands.addSubmenu({Menu::File, 40}, QObject::tr("Open &Recent"));
    QObject::connect(&commands.menu(Menu::File), &QMenu::aboutToShow, recent, [&session, &opener, recent] {
        recent->clear();
        for (const QString& path : session.settings.recentFiles())
            recent->addAction(plainCaption(path), recent, [&opener, path] { opener.open({path.toStdString()}); });
        recent->setEnabled(!recent->isEmpty());
    });
    commands.add(
        {Menu::File, 220}, "closeProject", QObject::tr("Close &Project"), QObject::tr("Ctrl+Shift+W"),
        [&] { opener.closeProject(); }, session.whenOpen());
}

} // namespace

void addFileCommands(Commands& commands, Session& session, FileDialogs& dialogs, Saver& saver, Opener& opener)
{
    addOpeningCommands(commands, session, opener);
    const auto add = [&](int rank, const char* name, const QString& text, const QKeySequence& keys,
                         const std::function<void()>& operation) {
        // The project may have been closed by the time that the operation's turn comes.
        const auto ifOpen = [&session, operation] {
            if (session.isOpen())
                operation();
        };
        commands.add(
            {Menu::File, rank}, name, text, keys, [&session, ifOpen] { session.disk.run(ifOpen); }, session.whenOpen());
    };
    add(110, "save", QObject::tr("&Save"), QKeySequence::Save, [&] { saver.save(); });
    add(120, "saveProjectAs", QObject::tr("Save Project &As…"), QObject::tr("Ctrl+Shift+S"),
        [&] { saver.saveProjectAs(); });
    add(130, "saveCopy", QObject::tr("Save a Copy in a New Fo&lder…"), {},
        [&] { saver.saveCopy(QObject::tr("Save a Copy in a New Folder")); });
    add(150, "exportCpp", QObject::tr("Export a C++ &Host Program…"), {},
        [&] { exportHost(HostLanguage::Cpp, session, dialogs); });
    add(160, "exportPython", QObject::tr("Export a P&ython Host Program…"), {},
        [&] { exportHost(HostLanguage::Python, session, dialogs); });
}

} // namespace kernlathe::ui
