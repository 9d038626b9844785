#pragma once

#include "ui/panes/Pane.h"

namespace kernlathe::ui {

/// Adds the commands that belong to no pane: building and running, the theme, help, and quitting.
void addGeneralCommands(const Workbench& workbench);

} // namespace kernlathe::ui
