#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// Rewrites a source that Clang accepts under these arguments. One rewrite that would break it is left out, with a
/// warning. With `capsLoops`, no loop is added to divide.
Rewritten rewrite(Code code, const std::vector<std::string>& arguments, std::vector<Workaround> workarounds,
                  bool capsLoops);

/// Takes access qualifiers off what is no image, and returns a warning for each.
Diagnostics dropLegacyQualifiers(Code& code, std::vector<std::string> arguments);

} // namespace kernlathe
