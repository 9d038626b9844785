#pragma once

#include "ui/files/FileDialogs.h"
#include "ui/widgets/Commands.h"

namespace kernlathe::ui {

/// What a pane works with. All of it outlives the pane.
struct Workbench {
    Session& session;
    Commands& commands;
    FileDialogs& dialogs;
};

/// A widget for the window to put into a dock.
struct Pane {
    /// Where it is in the default layout. Panes of one area share it as tabs.
    enum class Area : uint8_t { Middle, Right, Bottom };

    QString name; ///< Saved layouts know the pane by it, so it never changes.
    QString title;
    Area area = Area::Bottom;
    QWidget* widget = nullptr;
    std::function<void()> onVisibilityChanged; ///< May be empty.
};

#define KERNLATHE_PANE(Name) Pane make##Name##Pane(const Workbench& workbench);
#include "ui/panes/List.inc"

/// Shows the dock that holds the widget, in front of the others in its area.
void bringForward(const QWidget& widget);

/// Gives that dock a title such as "Problems (2)", or the plain one for a count of 0.
void showCount(const QWidget& widget, const QString& title, qsizetype count);

} // namespace kernlathe::ui
