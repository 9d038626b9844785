#include "core/model/Choice.h"

#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe {

std::string toString(const Choice& choice)
{
    std::vector<std::string> parts;
    parts.reserve(choice.parameters.size() + choice.locals.size() + choice.rewrites.size());
    for (const auto& [name, value] : choice.parameters)
        parts.push_back(fmt::format("{} = {}", name, toString(value)));
    for (const auto& [kernel, local] : choice.locals)
        parts.push_back(fmt::format("local size of {} = {}", kernel, toString(local)));
    for (const auto& [kernel, recipe] : choice.rewrites)
        parts.push_back(fmt::format("{} rewritten ({})", kernel, joined(phrasesOf(recipe))));
    return parts.empty() ? "as written" : joined(parts);
}

} // namespace kernlathe
