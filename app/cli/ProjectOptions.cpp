#include "app/cli/Commands.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <algorithm>

namespace kernlathe::cli {
namespace {

/// "640,480", "640x480" or expressions.
Value sizesIn(std::string text)
{
    const bool isProduct = text.find_first_not_of("0123456789xX") == std::string::npos && !text.starts_with('0');
    std::ranges::replace_if(text, [&](char c) { return isProduct && !isDigit(c); }, ',');
    return Value::typed(text);
}

/// The braces in a command line's macro are C's, and no expression of the project.
std::string withBracesDoubled(std::string_view text)
{
    std::string doubled;
    for (const char c : text)
        doubled.append(c == '{' || c == '}' ? 2 : 1, c);
    return doubled;
}

Project bareProjectOf(const Options& options)
{
    Project project = bareProject(options.paths.at(0));
    Value& root = project.root;
    for (const std::string& define : options.defines) {
        const size_t equals = define.find('=');
        root.set({"program", "defines", define.substr(0, equals)},
                 Value::ofText(equals == std::string::npos ? "1" : withBracesDoubled(define.substr(equals + 1))));
    }
    std::vector<Value> folders;
    std::ranges::transform(options.includeFolders, std::back_inserter(folders), Value::ofText);
    root.set({"program", "include"}, Value::ofArray(folders));
    if (!options.standard.empty())
        root.set({"program", "standard"}, Value::ofText(options.standard));
    if (!options.kernel.empty())
        root.set(stepPath(project, "kernel"), Value::ofText(options.kernel));
    if (!options.global.empty())
        root.set(stepPath(project, "global"), sizesIn(options.global));
    if (!options.local.empty())
        root.set(stepPath(project, "local"), sizesIn(options.local));
    for (const Assignment& input : options.inputs)
        bindFile(project, argumentPath(project, input.name), input.value);
    for (const Assignment& setting : options.settings) {
        Path path = stepPath(project, "args");
        for (const std::string_view key : split(setting.name, "."))
            path.emplace_back(key);
        root.set(path, Value::typed(setting.value));
    }
    return project;
}

} // namespace

bool isBareFile(const Options& options)
{
    const std::string ending = endingOf(options.paths.at(0));
    return ending != ".klathe" && ending != ".toml";
}

Project projectOf(const Options& options)
{
    if (isBareFile(options))
        return bareProjectOf(options);
    if (!options.kernel.empty() || !options.global.empty() || !options.local.empty() || !options.defines.empty() ||
        !options.includeFolders.empty() || !options.standard.empty())
        refuse(
            {},
            "--kernel, --global, --local, --standard, -D and -I are for a bare .cl file. A project says these itself.");
    Project project = loadProject(options.paths[0]);
    for (const Assignment& input : options.inputs)
        replaceContents(project, input.name, input.value);
    for (const Assignment& setting : options.settings)
        setParameter(project, setting.name, Value::typed(setting.value));
    return project;
}

} // namespace kernlathe::cli
