#include "core/model/Choice.h"

#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe {

std::string toString(const Choice& choice)
{
    std::vector<std::string> parts;
    parts.reserve(choice.parameters.size() + choice.locals.size());
    for (const auto& [name, value] : choice.parameters)
        parts.push_back(fmt::format("{} = {}", name, toString(value)));
    for (const auto& [kernel, local] : choice.locals)
        parts.push_back(fmt::format("local size of {} = {}", kernel, toString(local)));
    return parts.empty() ? "as written" : joined(parts);
}

} // namespace kernlathe
