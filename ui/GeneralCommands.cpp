#include "ui/GeneralCommands.h"

#include "ui/session/BasicTasks.h"
#include "ui/start/Manual.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Theme.h"

#include <QActionGroup>
#include <QMenu>
#include <QMessageBox>

namespace kernlathe::ui {
namespace {

void addRunCommands(Commands& commands, Session& session)
{
    Scheduler& scheduler = session.scheduler;
    commands.add(
        {Menu::Run, 10}, "build", QObject::tr("&Build"), QObject::tr("Ctrl+B"),
        [&] { scheduler.start(buildOfProgram()); }, session.whenOpen());
    commands.add({Menu::Run, 20}, "run", QObject::tr("&Run"), Qt::Key_F5, [&] { scheduler.run(); }, session.whenOpen());
    commands.add(
        {Menu::Run, 30}, "stop", QObject::tr("&Stop"), QObject::tr("Shift+F5"), [&] { scheduler.stop(); },
        [&] { return scheduler.isBusy() || session.player.isPlaying(); });
    QAction* live = commands.add({Menu::Run, 40}, "live", QObject::tr("&Live"), QObject::tr("Ctrl+L"),
                                 [&] { scheduler.setLiveOn(!scheduler.isLiveOn()); });
    live->setCheckable(true);
    live->setChecked(scheduler.isLiveOn());
    live->setToolTip(QObject::tr("After the first F5, run again at each change"));
}

void addThemeCommands(Commands& commands, Settings& settings)
{
    QMenu* themes = commands.addSubmenu({Menu::View, 130}, QObject::tr("T&heme"));
    auto* group = new QActionGroup(themes);
    const QString chosen = settings.value("theme", "system").toString();
    applyTheme(chosen);
    for (const auto& [theme, title] :
         {std::pair("system", QObject::tr("&System")), std::pair("light", QObject::tr("&Light")),
          std::pair("dark", QObject::tr("&Dark"))}) {
        QAction* action = Commands::addTo(*themes, QString("theme.") + theme, title, {}, [&settings, name = theme] {
            settings.set("theme", name);
            applyTheme(name);
        });
        action->setCheckable(true);
        group->addAction(action)->setChecked(chosen == theme);
    }
}

void addHelpCommands(Commands& commands, QWidget& window, Disk& disk)
{
    commands.add({Menu::Help, 10}, "manual", QObject::tr("&Manual"), QKeySequence::HelpContents,
                 [&] { showManual(window, disk); });
    commands.add({Menu::Help, 20}, "about", QObject::tr("&About Kernlathe"), {}, [&] {
        QMessageBox::about(
            &window, QObject::tr("About Kernlathe"),
            QObject::tr("Kernlathe %1, a workbench for OpenCL kernels.\n\nThe application is under the GNU GPL 3, "
                        "with no warranty. Its libraries and examples are under the MIT licence.")
                .arg(QCoreApplication::applicationVersion()));
    });
}

} // namespace

void addGeneralCommands(const Workbench& workbench)
{
    QWidget& window = workbench.dialogs.window();
    workbench.commands.add({Menu::File, 230}, "quit", QObject::tr("&Quit"), QObject::tr("Ctrl+Q"),
                           [&window] { window.close(); });
    addRunCommands(workbench.commands, workbench.session);
    addThemeCommands(workbench.commands, workbench.session.settings);
    addHelpCommands(workbench.commands, window, workbench.session.disk);
}

} // namespace kernlathe::ui
