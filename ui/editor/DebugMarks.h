#pragma once

#include "ui/editor/EditorTabs.h"

namespace kernlathe::ui {

/// Shows the debugger's line and values in the editors, and adds the commands for breakpoints and the cursor.
void addDebugMarks(EditorTabs& tabs, Session& session, Commands& commands);

/// Brings one editor in line with the debugger.
void showDebugMarks(SourceEditor& editor, const Debugger& debugger);

} // namespace kernlathe::ui
