#include "core/language/optimise/Placeholders.h"

#include <fmt/core.h>

namespace kernlathe::optimise {

std::string placeholderFor(size_t access)
{
    return fmt::format("`{}`", access);
}

std::string withoutPlaceholders(std::string_view text, const std::function<std::string(size_t)>& textOf)
{
    std::string plain;
    for (size_t open = 0; (open = text.find('`')) != std::string_view::npos;) {
        const size_t close = text.find('`', open + 1);
        plain += text.substr(0, open);
        plain += withoutPlaceholders(textOf(std::stoul(std::string(text.substr(open + 1, close - open - 1)))), textOf);
        text.remove_prefix(close + 1);
    }
    return plain + std::string(text);
}

} // namespace kernlathe::optimise
