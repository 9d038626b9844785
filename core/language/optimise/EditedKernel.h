#pragma once

#include "core/language/optimise/Subject.h"
#include "core/language/rewrite/TokenEdits.h"

namespace kernlathe::optimise {

/// Parses the code, and makes the changes that `edit` asks for. If that throws an Error, or Clang would no longer
/// accept the code, the code stays as it is and the reason is returned.
std::optional<Diagnostic> editKernel(Code& code, const std::vector<std::string>& arguments, const LaunchFacts& facts,
                                     const std::function<void(const Subject&, TokenEdits&)>& edit);

} // namespace kernlathe::optimise
