#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// A position in a source that is being edited.
struct Cursor {
    std::string file; ///< Its canonical path.
    int line = 1;
    std::string_view before; ///< The text that leads up to it; its last few lines are enough.
};

/// The names that may go on from the word before the cursor, in order: fields or lanes after . and ->, and otherwise
/// all that is in scope, built-ins too.
std::vector<std::string> completionsAt(const Cursor& cursor, const std::vector<Symbol>& symbols);

/// What the word that ends at the cursor names; null if that is not known.
const Symbol* symbolAt(const Cursor& cursor, const std::vector<Symbol>& symbols);

struct CallTip {
    std::string signature;
    size_t start = 0; ///< Of the parameter that the cursor is at.
    size_t end = 0;
};

/// For the innermost call that is open at the cursor.
std::optional<CallTip> callTipAt(const Cursor& cursor, const std::vector<Symbol>& symbols);

} // namespace kernlathe
