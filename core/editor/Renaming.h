#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// What the name at that place stands for; null if the sources do not declare it. The column may be anywhere in the
/// name, or just after it.
const NameUses* nameAt(const Program& program, const Place& place);

struct Renaming {
    /// Several, where a macro's text stands for another thing in each of its uses.
    std::vector<NameUses> things;
    std::vector<Place> places; ///< Each once, and the last of a file first, so that no edit moves a later one.
};

/// Throws an Error if the new name is no identifier, could change what some name means, or cannot be put everywhere.
Renaming planRenaming(const Program& program, const NameUses& thing, const std::string& to);

} // namespace kernlathe
