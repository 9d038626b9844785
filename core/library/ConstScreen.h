#pragma once

#include <string_view>

namespace kernlathe {

/// Whether no kernel of the source can write through a pointer to const. Offload has no Clang, so this goes by the
/// words of the text and the driver's log alone, and says no to anything that could take a const away.
bool certainlyKeepsConst(std::string_view source, std::string_view options, std::string_view buildLog);

} // namespace kernlathe
