#include "ui/panes/variables/VariablesPane.h"

#include "core/tasks/trace/Values.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QToolBar>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace kernlathe::ui {

namespace {

constexpr size_t mostRows = 256;

QString pathOfRow(const QTreeWidgetItem* row)
{
    return row ? pathOfRow(row->parent()) + '\n' + row->text(0) : QString();
}

} // namespace

VariablesPane::VariablesPane(const Workbench& workbench)
    : m_debugger(workbench.session.debugger), m_heading(plainLabel(this, "debugHeading")),
      m_remark(plainLabel(this, "debugRemark")),
      m_rows(flatTable(this, "variables", tr("Variables"), {tr("Name"), tr("Value")}))
{
    auto* buttons = new QToolBar(this);
    buttons->setIconSize({18, 18});
    buttons->addActions(addDebugCommands(workbench, *this));
    m_heading->setWordWrap(true);
    m_remark->setWordWrap(true);
    QFont bold = font();
    bold.setBold(true);
    m_remark->setFont(bold);
    m_rows->setHeaderHidden(true);
    m_rows->setIndentation(12);
    m_rows->setExpandsOnDoubleClick(false);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 0, 2, 2);
    layout->setSpacing(4);
    for (QWidget* part : QList<QWidget*>{buttons, m_heading, m_remark})
        layout->addWidget(part);
    layout->addWidget(m_rows, 1);

    connect(m_rows, &QTreeWidget::itemActivated, this, &VariablesPane::activate);
    connect(m_rows, &QTreeWidget::itemExpanded, this,
            [this](QTreeWidgetItem* row) { m_opened.insert(pathOfRow(row)); });
    connect(m_rows, &QTreeWidget::itemCollapsed, this,
            [this](QTreeWidgetItem* row) { m_opened.erase(pathOfRow(row)); });
    connect(&m_debugger, &Debugger::changed, this, &VariablesPane::refresh);
    connect(&m_debugger, &Debugger::moved, this, [this] { bringForward(*this); });
    refresh();
}

void VariablesPane::activate(QTreeWidgetItem* row)
{
    // The link may replace the row that has it.
    if (const auto link = m_links.find(row); link != m_links.end() && m_debugger.isCurrent())
        QMetaObject::invokeMethod(this, link->second, Qt::QueuedConnection);
    else
        row->setExpanded(!row->isExpanded());
}

void VariablesPane::refresh()
{
    const int scrolled = m_rows->verticalScrollBar()->value();
    const Trace* trace = m_debugger.trace();
    m_links.clear();
    m_rows->clear();
    m_rows->setEnabled(m_debugger.isCurrent());
    m_remark->setText(trace && !m_debugger.isCurrent() ? tr("This record is from before the last change.")
                                                       : toQt(m_debugger.remark()));
    m_remark->setVisible(!m_remark->text().isEmpty());
    if (!trace) {
        m_heading->setText(tr("Right-click a pixel, a row, a plotted point or a problem, and choose Debug. The "
                              "work-item that wrote it is then recorded on the device."));
        return;
    }
    showHeading(*trace);
    addLine(trace->events[m_debugger.position()]);
    addVariables(*trace);
    addLocalMemory(*trace);
    addCalls(*trace);
    m_rows->resizeColumnToContents(0);
    m_rows->setColumnWidth(0, std::clamp(m_rows->columnWidth(0) + 8, 110, std::max(width() * 55 / 100, 110)));
    m_rows->doItemsLayout();
    m_rows->verticalScrollBar()->setValue(scrolled);
}

void VariablesPane::showHeading(const Trace& trace)
{
    const size_t at = m_debugger.position();
    QString title = toQt(titleOf(trace));
    title[0] = title[0].toUpper();
    QString where = tr("After line %1").arg(trace.events[at].place.line);
    if (const auto [round, rounds] = roundAt(trace, at); rounds > 1)
        where += tr(", time %L1 of %L2").arg(round).arg(rounds);
    where += tr(". Step %L1 of %L2.").arg(at + 1).arg(trace.events.size());
    if (trace.resumesAt)
        where += tr(" The record was too long: lines are missing after step %L1.").arg(*trace.resumesAt);
    m_heading->setText(title + ".\n" + where);
}

QTreeWidgetItem* VariablesPane::addSection(const QString& title)
{
    auto* section = new QTreeWidgetItem(m_rows, {title});
    section->setFont(0, m_remark->font());
    section->setFirstColumnSpanned(true);
    section->setExpanded(true);
    return section;
}

QTreeWidgetItem* VariablesPane::addValue(QTreeWidgetItem* parent, const QString& name, const Json& value,
                                         const QString& type)
{
    auto* row = new QTreeWidgetItem(parent, {name, toQt(toText(value))});
    row->setToolTip(0, plainTip((type + ' ' + name).trimmed()));
    row->setToolTip(1, plainTip(toQt(toText(value, 2000))));
    size_t index = 0;
    for (auto part = value.begin(); value.is_structured() && part != value.end(); ++part, ++index) {
        if (index == mostRows) {
            new QTreeWidgetItem(row, {"…", tr("%L1 more").arg(value.size() - index)});
            break;
        }
        addValue(row, value.is_object() ? toQt(part.key()) : QString("[%1]").arg(index), *part);
    }
    row->setExpanded(m_opened.contains(pathOfRow(row)));
    return row;
}

void VariablesPane::addRead(QTreeWidgetItem* parent, const QString& name, const TracedAccess& read)
{
    QTreeWidgetItem* row = addValue(parent, name, read.value);
    if (!read.watch)
        return;
    QFont underlined = font();
    underlined.setUnderline(true);
    row->setFont(0, underlined);
    row->setForeground(0, palette().link());
    row->setToolTip(0, plainTip(tr("%1. Double-click to go to the work-item that wrote it.").arg(toQt(read.element))));
    m_links[row] = [this, read] { m_debugger.goToWriterOf(read); };
}

void VariablesPane::addLine(const Event& event)
{
    if (event.reads.empty() && event.writes.empty() && event.problems.empty())
        return;
    QTreeWidgetItem* section = addSection(tr("This line"));
    for (const std::string& problem : event.problems) {
        auto* row = new QTreeWidgetItem(section, {toQt(problem)});
        row->setFirstColumnSpanned(true);
        row->setForeground(0, errorColour(palette()));
    }
    for (const TracedAccess& read : std::span(event.reads).first(std::min(event.reads.size(), mostRows))) {
        if (!read.isLeftOut)
            addRead(section, tr("reads %1").arg(toQt(read.element)), read);
    }
    for (const TracedAccess& write : std::span(event.writes).first(std::min(event.writes.size(), mostRows))) {
        if (!write.isLeftOut)
            addValue(section, tr("writes %1").arg(toQt(write.element)), write.value);
    }
}

void VariablesPane::addVariables(const Trace& trace)
{
    QTreeWidgetItem* section = addSection(tr("Variables"));
    for (const VariableInScope& variable : variablesAt(trace, m_debugger.position())) {
        QTreeWidgetItem* row = addValue(section, toQt(variable.name), variable.value, toQt(variable.type));
        if (variable.isChanged) {
            row->setFont(1, m_remark->font());
            row->setForeground(1, goodColour(palette()));
        }
    }
}

void VariablesPane::addLocalMemory(const Trace& trace)
{
    const std::vector<std::pair<size_t, size_t>> reads = localReadsAt(trace, m_debugger.position());
    if (reads.empty())
        return;
    QTreeWidgetItem* section = addSection(tr("Local memory, as last read"));
    for (const auto& [event, index] : std::span(reads).first(std::min(reads.size(), mostRows))) {
        const TracedAccess& read = trace.events[event].reads[index];
        addRead(section, toQt(read.element), read);
    }
    if (reads.size() > mostRows)
        new QTreeWidgetItem(section, {"…", tr("%L1 more").arg(reads.size() - mostRows)});
}

void VariablesPane::addCalls(const Trace& trace)
{
    std::vector<size_t> calls = callsAt(trace, m_debugger.position());
    std::ranges::reverse(calls);
    if (calls.size() == 1)
        return;
    QTreeWidgetItem* section = addSection(tr("Calls"));
    for (const size_t call : calls) {
        const Event& event = trace.events[call];
        auto* row = new QTreeWidgetItem(
            section, {toQt(event.function), QString("%1:%2").arg(nameOfFile(event.place.file)).arg(event.place.line)});
        m_links[row] = [this, call] { m_debugger.goTo(call); };
    }
}

Pane makeVariablesPane(const Workbench& workbench)
{
    return {"variables", VariablesPane::tr("Variables"), Pane::Area::Right, new VariablesPane(workbench)};
}

} // namespace kernlathe::ui
