#pragma once

#include <string>

namespace kernlathe {

/// The lines that differ, after "- " and "+ ", each group under "@@ line N" with its line in `before`.
/// It is meant for texts with local changes, and need not be the shortest account.
std::string lineDiff(std::string_view before, std::string_view after);

} // namespace kernlathe
