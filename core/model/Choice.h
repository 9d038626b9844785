#pragma once

#include "core/model/Number.h"
#include "core/model/Recipe.h"
#include "core/model/Shape.h"

#include <map>

namespace kernlathe {

/// One way to run a project, of those that the tuner chooses from. An empty one is the project as it is written.
struct Choice {
    std::map<std::string, Number> parameters;
    std::map<std::string, Extent> locals;   ///< By kernel, for launches that have no local size.
    std::map<std::string, Recipe> rewrites; ///< By kernel.

    bool isEmpty() const { return parameters.empty() && locals.empty() && rewrites.empty(); }
    bool operator==(const Choice&) const = default;
};

/// "tile = 16, local size of blur = 32x4", or "as written".
std::string toString(const Choice& choice);

} // namespace kernlathe
