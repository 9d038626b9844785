#pragma once

#include "core/model/Memory.h"

#include <string_view>

namespace kernlathe {

/// Starts the line on standard error in which a dying worker says which data was overrun.
constexpr std::string_view crashNotePrefix = "kernlathe-worker: ";

/// From now on, a fault in or beside watched memory writes a note before it ends the process.
void installCrashNote();

/// These two are called while no kernel runs.
void watchMemory(std::string_view name, const Memory& memory);
void forgetWatchedMemory();

} // namespace kernlathe
