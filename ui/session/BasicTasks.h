#pragma once

#include "ui/session/Task.h"

namespace kernlathe::ui {

class Session;

/// Runs the project once, and has the session announce its outputs and its timings.
Task runOf(Session& session);

Task buildOfProgram();

} // namespace kernlathe::ui
