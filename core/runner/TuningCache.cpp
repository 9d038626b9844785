#include "core/runner/TuningCache.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Fingerprint.h"
#include "core/base/Limits.h"
#include "core/base/Log.h"
#include "core/base/Refuse.h"
#include "core/compat/Findings.h"
#include "core/platform/System.h"
#include "core/toml/Toml.h"

#include <algorithm>
#include <filesystem>

namespace kernlathe {
namespace {

std::string winnersFolder(const Device& device)
{
    return fmt::format("{}/tuning/{}", cacheFolder(), fingerprintOf(device));
}

std::string winnerPath(const Device& device, const TuningTerms& terms)
{
    return fmt::format("{}/{}.toml", winnersFolder(device), fingerprintOf(terms.identity));
}

} // namespace

bool hasWinners(const Device& device)
{
    std::error_code ignored;
    return std::filesystem::exists(winnersFolder(device), ignored);
}

std::string winnersStamp(const Device& device)
{
    return fileStamp(winnersFolder(device));
}

Choice winnerOf(const Device& device, const TuningTerms& terms)
{
    const std::string path = winnerPath(device, terms);
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
        return {};
    try {
        const Value root = parseToml(checkedBody(readFile(path, {limits::projectBytes})), "");
        Choice winner;
        for (const Tunable& tunable : terms.tunables) {
            const Value* value = root.find(Path{key::params, tunable.name});
            for (const Number candidate : tunable.candidates) {
                if (value && value->asText() == toLiteral(candidate))
                    winner.parameters[tunable.name] = candidate;
            }
        }
        for (const Value& local : root.membersOf(key::local)) {
            for (const Value& side : local.asList())
                winner.locals[local.name].push_back(side.number.bits);
        }
        for (const Value& rewrite : root.membersOf("rewrite")) {
            Extent numbers;
            for (const Value& number : rewrite.asList())
                numbers.push_back(number.number.bits);
            Recipe& recipe = winner.rewrites[rewrite.name] = recipeFrom(numbers);
            recipe.constants.emplace();
        }
        for (const Value& kernel : root.membersOf("constant")) {
            for (const Value& constant : kernel.items)
                winner.rewrites.at(kernel.name).constants.value()[constant.name] = constant.number.asSigned();
        }
        return winner;
    } catch (const Error& error) {
        log().warn("A tuning result for {} is dropped: {}", device.name, error.what());
        return {};
    }
}

void keepWinner(const Device& device, const TuningTerms& terms, const Choice& winner)
{
    const std::string path = winnerPath(device, terms);
    if (winner.isEmpty()) {
        if (std::error_code problem; !std::filesystem::remove(path, problem) && problem && hasWinners(device))
            refuse({}, "cannot remove '{}': {}.", path, problem.message());
        return;
    }
    std::string body;
    // As text, since TOML has no unsigned integers.
    for (const auto& [name, value] : winner.parameters)
        body += fmt::format("params.{} = '{}'\n", formatKey(name), toLiteral(value));
    for (const auto& [kernel, local] : winner.locals)
        body += fmt::format("local.{} = {}\n", formatKey(kernel), formatValue(Value::ofSizes(local)));
    for (const auto& [kernel, recipe] : winner.rewrites) {
        body += fmt::format("rewrite.{} = {}\n", formatKey(kernel), formatValue(Value::ofSizes(numbersOf(recipe))));
        for (const auto& [name, value] : recipe.constants.value())
            body += fmt::format("constant.{}.{} = {}\n", formatKey(kernel), formatKey(name), value);
    }
    writeFile(path, withChecksum(body), Durability::Cache);
}

} // namespace kernlathe
