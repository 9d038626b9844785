#pragma once

#include "core/language/instrument/FunctionEdits.h"

namespace kernlathe {

/// The functions and macros that the instrumented functions use, once all of those have been edited.
std::string runtimeFor(const ProgramEdits& edits);

} // namespace kernlathe
