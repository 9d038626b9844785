#pragma once

#include "core/model/Program.h"
#include "core/project/Expression.h"
#include "core/project/Project.h"

namespace kernlathe {

/// What the project's [program] says, with its expressions replaced.
Sources sourcesOf(const Project& project, const Names& names);

/// The options one by one, with -D and -I joined to what follows them.
std::vector<std::string> optionWords(std::string_view options);

/// Adds build options as a compiler's command line has them. -D, -I and -cl-std go where Sources keeps those;
/// -I starts from `folder`. Throws an Error for a word that is no option, which crashes some drivers.
void addOptions(std::string_view options, const std::string& folder, const Place& place, Sources& sources);

} // namespace kernlathe
