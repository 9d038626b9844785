#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// OpenCL C 1.2's functions, constants, types and keywords. T stands for a scalar or a vector.
const std::vector<Symbol>& builtInSymbols();

/// Words with spaces between them.
std::string_view openClKeywords();
const std::string& openClTypeNames();

} // namespace kernlathe
