#pragma once

#include "core/language/instrument/Origins.h"

namespace kernlathe {

/// An expression that records `value` as the variable's new one. Empty for what has no value to show, such as an event.
std::string recordingOf(FunctionEdits& edits, Origins& origins, const clang::VarDecl& variable,
                        const std::string& value, clang::SourceLocation location, uint32_t lanes = 0);

/// Statements that record the function's start and, for a trace, its parameters.
std::string recordingOfCall(FunctionEdits& edits, Origins& origins);

/// Has the program record when the statements directly within this one run and, for a trace, what they declare.
void recordLines(FunctionEdits& edits, Origins& origins, const clang::Stmt& parent);

} // namespace kernlathe
