#include "core/model/BuildOptions.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// Double quotes keep spaces within a word.
std::vector<std::string> wordsOf(std::string_view options)
{
    std::vector<std::string> words(1);
    bool quoted = false;
    for (const char c : options) {
        if (c == '"')
            quoted = !quoted;
        else if (quoted || whitespace.find(c) == std::string_view::npos)
            words.back() += c;
        else
            words.emplace_back();
    }
    std::erase(words, "");
    return words;
}

} // namespace

void addDefine(Define define, Sources& sources)
{
    const std::string_view name = define.name;
    const size_t open = std::min(name.find('('), name.size());
    const bool parametersFit =
        open == name.size() ||
        (name.ends_with(')') && std::ranges::all_of(name.substr(open + 1, name.size() - open - 2), [](char c) {
             return isWordCharacter(c) || c == ',' || c == ' ' || c == '.';
         }));
    if (!isIdentifier(name.substr(0, open)) || !parametersFit)
        refuse(define.place, "'{}' cannot be the name of a macro.", excerpt(name));
    // A line end, a final backslash or an open comment would let the value swallow the source's next line.
    const std::string_view value = trimmed(define.value);
    const size_t comment = value.rfind("/*");
    if (value.find_first_of(std::string_view("\r\n\0", 3)) != std::string_view::npos || value.ends_with('\\') ||
        (comment != std::string_view::npos && value.find("*/", comment + 2) == std::string_view::npos))
        refuse(define.place,
               "the value of '{}' must stay on one line: no line end, open comment or backslash at its end.", name);
    define.value = std::string(value);
    std::erase_if(sources.defines, [&](const Define& earlier) { return earlier.name == define.name; });
    sources.defines.push_back(std::move(define));
}

std::vector<std::string> optionWords(std::string_view options)
{
    std::vector<std::string> words;
    for (std::string& word : wordsOf(options)) {
        if (!words.empty() && (words.back() == "-D" || words.back() == "-I"))
            words.back() += word;
        else
            words.push_back(std::move(word));
    }
    return words;
}

void addOptions(std::string_view options, const std::string& folder, const Place& place, Sources& sources)
{
    for (const std::string& word : optionWords(options)) {
        const size_t equals = word.find('=');
        const auto* standard = std::ranges::find(standardNames, std::string_view(word).substr(equals + 1));
        if (word.starts_with("-D"))
            addDefine({word.substr(2, equals - 2), equals == std::string::npos ? "1" : word.substr(equals + 1), place},
                      sources);
        else if (word.starts_with("-I"))
            sources.includeFolders.push_back(writtenPathFrom(folder, word.substr(2)));
        else if (word.starts_with("-cl-std=") && standard != standardNames.end())
            sources.standard = standards.at(static_cast<size_t>(standard - standardNames.begin()));
        else if (word.starts_with('-') && word.size() > 1 && word.find_first_of(whitespace) == std::string::npos)
            sources.options.push_back(word);
        else
            refuse(place, "'{}' is not a build option: each is one word that starts with -.", excerpt(word));
    }
}

int standardFor(const Sources& sources, const Device& device)
{
    return sources.standard != 0 ? sources.standard : std::min(120, device.languageVersion);
}

std::string standardOption(int standard)
{
    return fmt::format("-cl-std=CL{}.{}", standard / 100, standard / 10 % 10);
}

std::string driverOptions(const Sources& sources, const Device& device)
{
    std::vector<std::string> words = sources.options;
    // Without -cl-std, PoCL compiles as OpenCL C 3.0. OpenCL 1.0 does not have that option.
    const bool namesLanguage =
        std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("-cl-std="); });
    if (const int standard = standardFor(sources, device); standard >= 110 && !namesLanguage)
        words.insert(words.begin(), standardOption(standard));
    return joined(words, " ");
}

bool asksForNewerLanguage(std::string_view options)
{
    return options.find("-cl-std=") != npos && options.find("-cl-std=CL1.") == npos;
}

bool hasProgramScopeVariables(const Device& device)
{
    return device.version / 100 == 2 || device.has("__opencl_c_program_scope_global_variables");
}

bool allowsNonUniformGroups(std::string_view options, const Device& device)
{
    return device.hasNonUniformGroups && asksForNewerLanguage(options) &&
           options.find("-cl-uniform-work-group-size") == npos;
}

} // namespace kernlathe
