#include "core/model/MacroAnswers.h"

#include "core/base/Text.h"

namespace kernlathe {

MacroAnswers parseMacroAnswers(std::string_view text)
{
    MacroAnswers answers;
    for (const std::string_view line : split(text, "\n")) {
        const size_t equals = line.find('=');
        std::optional<std::string>& expansion = answers[std::string(line.substr(0, equals))];
        if (equals != npos)
            expansion = line.substr(equals + 1);
    }
    return answers;
}

} // namespace kernlathe
