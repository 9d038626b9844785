#pragma once

#include "ui/files/Opener.h"
#include "ui/widgets/Commands.h"

namespace kernlathe::ui {

/// Adds the commands that make, open, save, export and close the project.
void addFileCommands(Commands& commands, Session& session, FileDialogs& dialogs, Saver& saver, Opener& opener);

} // namespace kernlathe::ui
