#pragma once

#include "ui/session/FileSync.h"

namespace kernlathe::ui {

/// Says, with the file's name, what has become of it on the disk.
QString conflictText(const OpenFile& file);

/// Call it before the files are written, from an operation of the Disk. For each file that another program has changed
/// it shows the differences, and asks whether to reload it, to overwrite it or to leave it. Those that are not to be
/// written are taken from the list. Returns false if the user cancels. Throws an Error if a file cannot be reloaded.
bool settleConflicts(QWidget* parent, FileSync& sync, std::vector<OpenFile*>& files);

} // namespace kernlathe::ui
