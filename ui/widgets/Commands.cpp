#include "ui/widgets/Commands.h"

#include "ui/widgets/Controls.h"

#include <QFile>
#include <QMenuBar>

namespace kernlathe::ui {
namespace {

QAction* makeAction(QMenu& menu, const QString& name, const QString& text, const QKeySequence& keys,
                    const Commands::Act& act)
{
    auto* action = new QAction(text, &menu);
    action->setObjectName(name);
    action->setShortcut(keys);
    if (QFile::exists(QString(":/icons/%1.svg").arg(name)))
        action->setIcon(iconNamed(name));
    QObject::connect(action, &QAction::triggered, &menu, act);
    return action;
}

} // namespace

Commands::Commands(QMenuBar& bar)
{
    for (const auto& [which, title] : {std::pair(Menu::File, tr("&File")),
                                       {Menu::Edit, tr("&Edit")},
                                       {Menu::Run, tr("&Run")},
                                       {Menu::Debug, tr("&Debug")},
                                       {Menu::View, tr("&View")},
                                       {Menu::Window, tr("&Window")},
                                       {Menu::Help, tr("&Help")}})
        m_menus[which].menu = bar.addMenu(title);
}

QAction* Commands::add(MenuPlace place, const QString& name, const QString& text, const QKeySequence& keys,
                       const Act& act, const Condition& isEnabled)
{
    QAction* action = makeAction(menu(place.menu), name, text, keys, act);
    m_menus.at(place.menu).actions.emplace(place.rank, action);
    if (isEnabled)
        m_conditions.emplace_back(action, isEnabled);
    return action;
}

QMenu* Commands::addSubmenu(MenuPlace place, const QString& title)
{
    auto* submenu = new QMenu(title, &menu(place.menu));
    m_menus.at(place.menu).actions.emplace(place.rank, submenu->menuAction());
    return submenu;
}

QAction* Commands::addTo(QMenu& submenu, const QString& name, const QString& text, const QKeySequence& keys,
                         const Act& act)
{
    QAction* action = makeAction(submenu, name, text, keys, act);
    submenu.addAction(action);
    return action;
}

void Commands::fillMenus()
{
    for (const auto& [which, ranked] : m_menus) {
        int group = 0;
        for (const auto& [rank, action] : ranked.actions) {
            if (std::exchange(group, rank / 100) != rank / 100)
                ranked.menu->addSeparator();
            ranked.menu->addAction(action);
        }
    }
}

void Commands::refresh() const
{
    for (const auto& [action, isEnabled] : m_conditions)
        action->setEnabled(isEnabled());
}

} // namespace kernlathe::ui
