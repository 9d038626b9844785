#pragma once

#include "ui/session/Task.h"

namespace kernlathe::ui {

class Session;

/// The status line after a run that has finished.
QString statusOfRun(const Report& report, const Session& session);

/// A sentence with the report's first error.
QString failureOf(const Report& report);

Task buildOfProgram();

} // namespace kernlathe::ui
