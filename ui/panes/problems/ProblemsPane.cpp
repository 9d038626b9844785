#include "ui/panes/problems/ProblemsPane.h"

#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QFileInfo>
#include <QHeaderView>
#include <QMenu>

namespace kernlathe::ui {

ProblemsPane::ProblemsPane(const Workbench& workbench) : m_session(workbench.session)
{
    setAccessibleName(tr("Problems"));
    setColumnCount(3);
    setHeaderHidden(true);
    setRootIsDecorated(false);
    setWordWrap(true);
    header()->setMinimumSectionSize(0);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    connect(this, &QTreeWidget::itemClicked, this, &ProblemsPane::choose);
    connect(this, &QTreeWidget::itemActivated, this, &ProblemsPane::choose);
    setContextMenuPolicy(Qt::CustomContextMenu);
    connect(this, &QWidget::customContextMenuRequested, this, &ProblemsPane::showMenu);
    connect(&m_session.problems, &Problems::changed, this, &ProblemsPane::refresh);
    connect(&m_session.problems, &Problems::wanted, this, [this] { bringForward(*this); });
    workbench.commands.add(
        {Menu::Run, 310}, "nextProblem", tr("&Next Problem"), Qt::Key_F6, [this] { chooseNext(); },
        m_session.whenOpen());
    addCheckCommands(workbench);
}

void ProblemsPane::refresh()
{
    const Diagnostics& diagnostics = m_session.problems.all();
    showCount(*this, tr("Problems"), std::ranges::count_if(diagnostics, [](const Diagnostic& each) {
        return each.severity != Severity::Note;
    }));
    const std::array icons{iconNamed("note"), iconNamed("warning"), iconNamed("error")};
    const auto summary = [](const Diagnostic& each) { return toString(each) + std::to_string(each.fixes.size()); };
    const bool areSame = std::ranges::equal(diagnostics, m_diagnostics, {}, summary, summary);
    m_diagnostics = diagnostics;
    if (areSame)
        return;
    for (QObject* button : viewport()->findChildren<QObject*>("fix"))
        button->setObjectName({});
    clear();
    for (const Diagnostic& each : diagnostics) {
        QString place = QFileInfo(toQt(each.place.file)).fileName();
        if (each.place.line > 0)
            place += ":" + QString::number(each.place.line);
        auto* row = new QTreeWidgetItem(this, {place, {}, toQt(each.message)});
        row->setIcon(0, icons.at(static_cast<size_t>(each.severity)));
        row->setToolTip(2, plainTip(row->text(2)));
        if (each.fixes.empty())
            continue;
        const Fix fix = each.fixes[0];
        QToolButton* button = toolButton(this, "fix", toQt(fix.title), {});
        // A second click would apply the fix to text that has moved.
        connect(button, &QToolButton::clicked, this, [this, button, fix] {
            button->setEnabled(false);
            m_session.apply(fix);
        });
        setItemWidget(row, 1, button);
    }
}

void ProblemsPane::chooseNext()
{
    const int current = indexOfTopLevelItem(currentItem());
    for (int step = 1; step <= topLevelItemCount(); ++step) {
        const int index = (current + step) % topLevelItemCount();
        if (m_diagnostics.at(static_cast<size_t>(index)).place.line > 0) {
            setCurrentItem(topLevelItem(index));
            choose(currentItem());
            return;
        }
    }
}

void ProblemsPane::choose(QTreeWidgetItem* row)
{
    if (const Place place = m_diagnostics.at(static_cast<size_t>(indexOfTopLevelItem(row))).place; place.line > 0)
        m_session.jumpTo(place);
}

void ProblemsPane::showMenu(QPoint position)
{
    QTreeWidgetItem* row = itemAt(position);
    if (!row)
        return;
    const Diagnostic problem = m_diagnostics.at(static_cast<size_t>(indexOfTopLevelItem(row)));
    const Debugger::Target* offered = m_session.debugger.offerFor(problem.message);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    // A problem that names no work-item, such as a lint, is shown in the first.
    QAction* debug = menu->addAction(offered ? tr("Debug") : tr("Debug Work-Item 0"), this,
                                     [this, problem, target = offered ? *offered : WorkItem{{0}}] {
                                         m_session.debugger.start(target, {}, problem.place);
                                     });
    debug->setObjectName("debugProblem");
    debug->setEnabled(offered || problem.place.line > 0);
    menu->popup(viewport()->mapToGlobal(position));
}

Pane makeProblemsPane(const Workbench& workbench)
{
    return {"problems", ProblemsPane::tr("Problems"), Pane::Area::Bottom, new ProblemsPane(workbench)};
}

} // namespace kernlathe::ui
