#pragma once

#include "core/compat/Probes.h"

namespace kernlathe {

/// Has the driver's compiler say, under those build options, whether it defines each macro and as what.
/// A name may also be a whole test, such as "__has_builtin(__builtin_assume)".
/// Returns the answers as parseMacroAnswers reads them; nothing if the probe does not run.
std::optional<std::string> probeMacros(const std::vector<std::string>& names, const std::string& options,
                                       const ProbeHost& host);

} // namespace kernlathe
