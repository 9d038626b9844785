#pragma once

#include <QCoreApplication>
#include <QKeySequence>

#include <functional>
#include <map>

class QAction;
class QMenu;
class QMenuBar;

namespace kernlathe::ui {

enum class Menu : uint8_t { File, Edit, Run, Debug, View, Window, Help };

/// Where a command stands. A menu is sorted by rank, and has a separator wherever the hundreds of the rank change.
struct MenuPlace {
    Menu menu;
    int rank;
};

/// The window's commands. Each part of the window adds its own, and each command is in a menu.
class Commands {
public:
    using Act = std::function<void()>;
    using Condition = std::function<bool()>;

    explicit Commands(QMenuBar& bar);

    /// `name` is the action's object name. If resources/icons has an icon of that name, the action gets it.
    QAction* add(MenuPlace place, const QString& name, const QString& text, const QKeySequence& keys, const Act& act,
                 const Condition& isEnabled = {});
    QMenu* addSubmenu(MenuPlace place, const QString& title);
    static QAction* addTo(QMenu& submenu, const QString& name, const QString& text, const QKeySequence& keys,
                          const Act& act);

    /// Call it once, after all commands have been added.
    void fillMenus();
    QMenu& menu(Menu which) const { return *m_menus.at(which).menu; }

    /// Enables the commands whose conditions hold, and disables the others.
    void refresh() const;

private:
    struct RankedMenu {
        QMenu* menu = nullptr;
        std::multimap<int, QAction*> actions;
    };

    std::map<Menu, RankedMenu> m_menus;
    std::vector<std::pair<QAction*, Condition>> m_conditions;

    Q_DECLARE_TR_FUNCTIONS(Commands)
};

} // namespace kernlathe::ui
