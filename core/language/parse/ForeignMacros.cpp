#include "core/language/parse/ForeignMacros.h"

#include "core/base/Text.h"
#include "core/model/MacroAnswers.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

/// The preprocessor works these out itself, and no driver defines them.
bool isPreprocessorsOwn(std::string_view name)
{
    static const std::vector<std::string_view> names =
        split("defined _Pragma __VA_ARGS__ __VA_OPT__ __LINE__ __FILE__ __FILE_NAME__ __BASE_FILE__ __COUNTER__ "
              "__INCLUDE_LEVEL__ __DATE__ __TIME__ __TIMESTAMP__ __FUNCTION__ __PRETTY_FUNCTION__");
    return std::ranges::count(names, name) > 0;
}

/// Such as __OPENCL_C_VERSION__ or __clang_major__. Clang has a value of its own for many of them.
bool looksPredefined(std::string_view name)
{
    return name.size() > 4 && name.starts_with("__") && name.ends_with("__") &&
           (lowered(name) != name || name.starts_with("__clang"));
}

/// These take a name, and give 1 if the compiler knows it.
bool isFeatureTest(std::string_view name)
{
    return name == "__has_builtin" || name == "__has_attribute" || name == "__has_extension" || name == "__has_feature";
}

/// An expansion that means the same to any compiler: numbers and operators.
bool isPlainExpansion(std::string_view expansion)
{
    const auto isHarmless = [](char c) {
        return isWordCharacter(c) || std::string_view(" ().+-<>|&~").find(c) != npos;
    };
    return identifiersIn(expansion).empty() && std::ranges::all_of(expansion, isHarmless);
}

} // namespace

void ForeignMacros::see(const Directive& directive, const Place& place, bool isCertain)
{
    const std::string& name = directive.name;
    const std::vector<std::string_view> words = identifiersIn(directive.rest);
    if (words.empty())
        return;
    if (name == "if" || name == "elif" || (name == "include" && isWordCharacter(directive.rest[0]))) {
        std::set<std::string> followed;
        follow(directive.rest, {}, place, followed);
    } else if (name.starts_with("if") || name.starts_with("elif")) {
        need(words[0], place, false);
    } else if (isCertain && (name == "define" || name == "undef")) {
        m_settled.emplace(words[0]);
    }
    if (const std::optional<MacroDefinition> definition = definitionIn(directive))
        m_definitions.emplace(definition->name, *definition);
}

void ForeignMacros::follow(std::string_view expression, const std::vector<std::string>& parameters, const Place& place,
                           std::set<std::string>& followed)
{
    constexpr size_t mostFollowed = 1000;
    if (expression.find("##") != npos || followed.size() > mostFollowed) {
        doubt(place, "this condition is built from macros that Kernlathe cannot follow");
        return;
    }
    std::string_view before;
    for (const std::string_view name : identifiersIn(expression)) {
        const bool needsValue = std::exchange(before, name) != "defined";
        if (std::ranges::count(parameters, name) > 0)
            continue;
        if (needsValue && isFeatureTest(name))
            needAnswer(name, expression.substr(static_cast<size_t>(name.end() - expression.begin())), parameters,
                       place);
        need(name, place, needsValue && !isFeatureTest(name));
        const auto [first, last] = m_definitions.equal_range(name);
        if (!needsValue || first == last || !followed.emplace(name).second)
            continue;
        for (auto each = first; each != last; ++each)
            follow(each->second.body, each->second.parameters, place, followed);
    }
}

void ForeignMacros::needAnswer(std::string_view test, std::string_view rest, const std::vector<std::string>& parameters,
                               const Place& place)
{
    rest = trimmed(rest);
    const std::string_view subject = rest.starts_with('(') ? trimmed(rest.substr(1, rest.find(')') - 1)) : "";
    if (!isIdentifier(subject) || std::ranges::count(parameters, subject) > 0 || m_definitions.contains(subject))
        doubt(place, fmt::format("{} is not given a plain name here", test));
    else if (!m_settled.contains(test))
        m_needed.try_emplace(fmt::format("{}({})", test, subject));
}

void ForeignMacros::need(std::string_view name, const Place& place, bool needsValue)
{
    if (isPreprocessorsOwn(name) || m_settled.contains(name))
        return;
    if (!isFeatureTest(name) &&
        (name.starts_with("__has_") || name.starts_with("__is_") || name == "__building_module")) {
        doubt(place, fmt::format("each compiler has its own answer to {}", name));
        return;
    }
    std::optional<Place>& valueNeededAt = m_needed[std::string(name)];
    if (needsValue && !valueNeededAt)
        valueNeededAt = place;
}

void ForeignMacros::doubt(const Place& place, const std::string& why)
{
    if (!m_doubt)
        m_doubt = {place, Severity::Note, why};
}

void ForeignMacros::adopt(std::string_view driverMacros, Program& program)
{
    // Outside conditions too, such a macro may give an array its size or a function its name.
    for (const std::string_view name : identifiersIn(program.code.text)) {
        if (looksPredefined(name))
            need(name, {}, false);
    }
    const MacroAnswers answers = m_needed.empty() ? MacroAnswers{} : parseMacroAnswers(driverMacros);
    std::string& prelude = program.code.clangPrelude;
    for (const auto& [name, valueNeededAt] : m_needed) {
        program.foreignMacros.push_back(name);
        const auto answer = answers.find(name);
        if (answer == answers.end()) {
            program.openMacros.push_back(name);
        } else if (const std::optional<std::string>& expansion = answer->second; name.ends_with(')')) {
            const std::vector<std::string_view> parts = split(name, "()");
            if (expansion)
                prelude +=
                    fmt::format("#undef {0}\n#define {0}(name) KERNLATHE{0}_##name\n#define KERNLATHE{0}_{1} {2:d}\n",
                                parts[0], parts[1], expansion == "1");
        } else if (!expansion) {
            prelude += fmt::format("#undef {}\n", name);
        } else if (isPlainExpansion(*expansion)) {
            prelude += fmt::format("#undef {0}\n#define {0} {1}\n", name, *expansion);
        } else {
            // The expansion names what only the driver has. Clang keeps its own, or gets one that changes nothing.
            prelude += fmt::format("#ifndef {0}\n#define {0} {0}\n#endif\n", name);
            if (valueNeededAt)
                doubt(*valueNeededAt, fmt::format("the driver's {} is not a plain number", name));
        }
    }
    if (!program.openMacros.empty())
        doubt({}, fmt::format("the driver has not said whether it defines {}", program.openMacros[0]));
    program.doubt = m_doubt;
}

} // namespace kernlathe
