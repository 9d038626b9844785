#pragma once

#include "core/base/Memory.h"

#include <string>
#include <string_view>

namespace kernlathe {

/// Starts the line on standard error in which a dying worker says which data was overrun.
constexpr std::string_view crashNotePrefix = "kernlathe-worker: ";

/// A sentence from a dead helper's standard error: that note, or else the last lines that name a failure. It may be
/// empty.
std::string crashOutputIn(std::string_view errors);

/// From now on, a fault in or beside watched memory writes a note before it ends the process.
void installCrashNote();

/// Writes that note. A signal handler may call it.
void noteFaultAt(uintptr_t address);

/// These two are called while no kernel runs.
void watchMemory(std::string_view name, const Memory& memory);
void forgetWatchedMemory();

} // namespace kernlathe
