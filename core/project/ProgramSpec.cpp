#include "core/project/ProgramSpec.h"

#include "core/model/Files.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"
#include "core/project/Pack.h"

#include <algorithm>

namespace kernlathe {
namespace {

constexpr std::array<std::string_view, 4> standardNames{"CL1.1", "CL1.2", "CL2.0", "CL3.0"};
constexpr std::array standards{110, 120, 200, 300};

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
    // Any of these would reach beyond the define's own line.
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
            sources.includeFolders.push_back(pathFrom(folder, word.substr(2)));
        else if (word.starts_with("-cl-std=") && standard != standardNames.end())
            sources.standard = standards.at(static_cast<size_t>(standard - standardNames.begin()));
        else if (word.starts_with('-') && word.size() > 1 && word.find_first_of(whitespace) == std::string::npos)
            sources.options.push_back(word);
        else
            refuse(place, "'{}' is not a build option: each is one word that starts with -.", excerpt(word));
    }
}

Sources sourcesOf(const Project& project, const Names& names)
{
    Sources sources;
    sources.unsaved = project.unsaved;
    const Value& program = *project.root.find("program");
    const auto listOf = [&](std::string_view key) {
        return program.find(key) ? program.find(key)->asList() : std::span<const Value>();
    };
    const auto filesOf = [&](std::string_view key) {
        std::vector<std::string> paths;
        for (const Value& file : listOf(key)) {
            paths.push_back(project.resolve(file));
            if (!sources.unsaved.contains(canonicalPath(paths.back())))
                blaming(file.place(), "", [&] { return readableSize(paths.back()); });
        }
        return paths;
    };
    sources.files = filesOf("sources");
    sources.binaries = filesOf("binaries");
    if (sources.files.empty() && sources.binaries.empty())
        refuse(program.place(), "[program] names no sources.");
    for (const Value& folder : listOf("include"))
        sources.includeFolders.push_back(project.resolve(folder));
    for (const Value& define : program.membersOf("defines"))
        addDefine({define.name, interpolated(define, names), define.place()}, sources);
    std::vector<std::string> options;
    for (const Value& option : listOf("options"))
        options.push_back(option.asText());
    if (!options.empty())
        addOptions(joined(options, " "), folderOf(project.path), program.find("options")->place(), sources);
    if (const Value* standard = program.find("standard"))
        sources.standard = standards.at(standard->asChoice(standardNames));
    return sources;
}

} // namespace kernlathe
