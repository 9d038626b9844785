#include "ui/panes/Pane.h"

#include <QDockWidget>

namespace kernlathe::ui {
namespace {

QDockWidget& dockOf(const QWidget& widget)
{
    auto* dock = qobject_cast<QDockWidget*>(widget.parentWidget());
    return dock ? *dock : dockOf(*widget.parentWidget());
}

} // namespace

void bringForward(const QWidget& widget)
{
    dockOf(widget).show();
    dockOf(widget).raise();
}

void showCount(const QWidget& widget, const QString& title, qsizetype count)
{
    dockOf(widget).setWindowTitle(count == 0 ? title : QObject::tr("%1 (%2)").arg(title).arg(count));
}

} // namespace kernlathe::ui
