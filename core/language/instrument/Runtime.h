#pragma once

#include "core/language/instrument/FunctionEdits.h"

namespace kernlathe {

/// The functions and macros that the instrumented functions use, once all of those have been edited. `program` decides
/// the layout of the record.
std::string runtimeFor(const ProgramEdits& edits, const Instrumented& program);

} // namespace kernlathe
