#pragma once

#include "ui/session/Session.h"

namespace kernlathe::ui {

/// Asks for a new name, and gives it to the symbol in all sources and in the project. Or it changes nothing, and the
/// status line says why.
void renameSymbolAt(const Place& place, Session& session, QWidget& window);

} // namespace kernlathe::ui
