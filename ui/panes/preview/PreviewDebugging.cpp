// Starting the debugger from the preview.
#include "ui/panes/preview/ElementTable.h"
#include "ui/panes/preview/ImageView.h"
#include "ui/panes/preview/PlotView.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/widgets/Text.h"

#include <QMenu>

namespace kernlathe::ui {

void PreviewPane::addDebugging(Commands& commands)
{
    connect(m_image, &ImageView::menuWanted, this, [this](QPoint pixel) { showMenuFor(layer().indexOf(pixel)); });
    connect(m_table, &ElementTable::menuWanted, this, &PreviewPane::showMenuFor);
    connect(m_plot, &PlotView::menuWanted, this, &PreviewPane::showMenuFor);
    commands.add(
        {Menu::Debug, 20}, "debugMarked", tr("Debug the &Marked Element"), tr("Ctrl+Shift+M"),
        [this] {
            if (m_marked)
                m_session.debugger.startAtElement(m_current->name, *m_marked);
            else
                m_session.setStatus(tr("Click an element in the preview first, or go to one with Ctrl+G."));
        },
        [this] { return m_current && m_current->isResult; });
}

void PreviewPane::showMenuFor(uint64_t element)
{
    if (!m_current)
        return;
    // The next frame would have other values.
    m_session.player.pause();
    describe(m_marked = element);
    auto* menu = new QMenu(this);
    menu->setObjectName("previewMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto add = [&](const QString& name, const QString& text, const std::string& device) {
        QAction* action = menu->addAction(plainCaption(text), this, [this, element, device, own = m_current->name] {
            m_session.debugger.startAtElement(own, element, device);
        });
        action->setObjectName(name);
        action->setEnabled(m_current->isResult);
    };
    const QString where = toQt(coordinatesOf(m_current->array.shape, element));
    add("debugElement", m_current->isResult ? tr("Debug %1").arg(where) : tr("Debug: no work-item writes an input"),
        "");
    if (m_reference && !m_reference->device.empty())
        add("debugDifference", tr("Debug, to Where It Parts from %1").arg(toQt(m_reference->device)),
            m_reference->device);
    menu->addAction(tr("Go to the First NaN"), this, [this] { m_session.debugger.start(FirstNan{}); })
        ->setObjectName("debugFirstNan");
    menu->popup(QCursor::pos());
}

} // namespace kernlathe::ui
