#include "ui/Docks.h"

#include <QDockWidget>
#include <QMainWindow>

namespace kernlathe::ui {
namespace {

/// A layout that was saved under another number is not restored.
constexpr int layoutVersion = 1;

} // namespace

Docks::Docks(QMainWindow& window, const Workbench& workbench)
    : m_window(window), m_settings(workbench.session.settings), m_layout(m_settings.value("layout").toByteArray())
{
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::South);
#define KERNLATHE_PANE(Name) add(make##Name##Pane(workbench), workbench);
#include "ui/panes/List.inc"
    workbench.commands.add(
        {Menu::Window, 100}, "resetLayout", tr("&Reset the Layout"), {}, [this] { resetLayout(); },
        workbench.session.whenOpen());
}

Docks::~Docks()
{
    for (const auto& [dock, area] : m_docks) {
        dock->disconnect();
        delete dock;
    }
}

void Docks::add(const Pane& pane, const Workbench& workbench)
{
    auto* dock = new QDockWidget(pane.title, &m_window);
    dock->setObjectName(pane.name + "Dock");
    dock->setWidget(pane.widget);
    m_window.addDockWidget(Qt::RightDockWidgetArea, dock);
    dock->hide();
    if (pane.onVisibilityChanged)
        QObject::connect(dock, &QDockWidget::visibilityChanged, pane.widget, pane.onVisibilityChanged);
    m_docks.emplace_back(dock, pane.area);

    const auto number = static_cast<int>(m_docks.size());
    const auto show = [widget = pane.widget] {
        bringForward(*widget);
        widget->setFocus();
    };
    workbench.commands.add({Menu::Window, number}, "show." + dock->objectName(), pane.title,
                           number <= 10 ? tr("Alt+%1").arg(number % 10) : QString(), show,
                           workbench.session.whenOpen());
}

void Docks::setShown(bool areShown)
{
    if (std::exchange(m_areShown, areShown) == areShown)
        return;
    if (areShown) {
        if (!m_window.restoreState(m_layout, layoutVersion))
            resetLayout();
        return;
    }
    m_layout = m_window.saveState(layoutVersion);
    for (const auto& [dock, area] : m_docks)
        dock->hide();
}

void Docks::resetLayout()
{
    std::map<Pane::Area, QDockWidget*> first;
    for (const auto& [dock, area] : m_docks) {
        dock->setFloating(false);
        m_window.removeDockWidget(dock);
        first.emplace(area, dock);
    }
    QDockWidget* middle = first.at(Pane::Area::Middle);
    QDockWidget* right = first.at(Pane::Area::Right);
    QDockWidget* bottom = first.at(Pane::Area::Bottom);
    m_window.addDockWidget(Qt::RightDockWidgetArea, middle);
    m_window.splitDockWidget(middle, right, Qt::Horizontal);
    m_window.addDockWidget(Qt::BottomDockWidgetArea, bottom);
    for (const auto& [dock, area] : m_docks) {
        if (dock != first.at(area))
            m_window.tabifyDockWidget(first.at(area), dock);
        dock->show();
    }
    for (const auto& [area, dock] : first)
        dock->raise();
    const int width = m_window.width();
    m_window.resizeDocks({middle, right}, {width * (width > 1600 ? 42 : 34) / 100, std::max(width * 21 / 100, 380)},
                         Qt::Horizontal);
    m_window.resizeDocks({bottom}, {std::min(m_window.height() / 6, 140)}, Qt::Vertical);
}

void Docks::remember() const
{
    m_settings.set("layout", m_areShown ? m_window.saveState(layoutVersion) : m_layout);
}

} // namespace kernlathe::ui
