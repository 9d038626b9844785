#pragma once

#include "core/model/Program.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace kernlathe {

/// Counts what each rewrite would change. `context` is Clang's reading of the code, which has no errors.
Traits traitsOf(const clang::ASTContext& context, const Code& code);

/// Rewrites a source that Clang accepts under these arguments. One rewrite that would break it is left out, with a
/// warning. With `capsLoops`, no loop is added to divide.
Rewritten rewrite(Code code, const std::vector<std::string>& arguments, std::vector<Workaround> workarounds,
                  bool capsLoops);

/// Takes access qualifiers off what is no image, and returns a warning for each.
Diagnostics dropLegacyQualifiers(Code& code, std::vector<std::string> arguments);

} // namespace kernlathe
