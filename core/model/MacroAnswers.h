#pragma once

#include <map>
#include <optional>
#include <string>

namespace kernlathe {

/// What a driver's compiler says of some macros: each one's expansion, or nothing if it is not defined.
using MacroAnswers = std::map<std::string, std::optional<std::string>, std::less<>>;

/// The text has a line for each macro: "NAME=EXPANSION", or "NAME" if it is not defined.
MacroAnswers parseMacroAnswers(std::string_view text);

} // namespace kernlathe
