#include "core/compat/Rules.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/toml/Toml.h"

#include <algorithm>
#include <cstdlib>

namespace kernlathe {
namespace {

constexpr std::string_view patternKeys = "platform platform_version vendor device driver type system";

std::string_view factOf(const Device& device, std::string_view key)
{
    const std::map<std::string_view, std::string_view> facts{
        {"platform", device.platform}, {"platform_version", device.platformVersion},
        {"vendor", device.vendor},     {"device", device.name},
        {"driver", device.driver},     {"type", nameOf(device.type)},
        {"system", device.system}};
    return facts.at(key);
}

bool fitsPattern(std::string_view text, std::string_view pattern)
{
    const size_t first = pattern.find('*');
    if (first == npos)
        return text == pattern;
    const size_t last = pattern.rfind('*');
    if (!text.starts_with(pattern.substr(0, first)))
        return false;
    text.remove_prefix(first);
    for (const std::string_view part : split(pattern.substr(first, last - first), "*")) {
        const size_t at = text.find(part);
        if (at == npos)
            return false;
        text.remove_prefix(at + part.size());
    }
    return text.ends_with(pattern.substr(last + 1));
}

/// "CAL 1.4.1734 (VM)" gives 1, 4 and 1734.
std::vector<uint64_t> versionNumbersIn(std::string_view text)
{
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    std::vector<uint64_t> numbers;
    for (const std::string_view digits : split(text.substr(0, text.find_first_not_of("0123456789.")), "."))
        numbers.push_back(std::strtoull(std::string(digits).c_str(), nullptr, 10));
    return numbers;
}

/// Compares as many numbers as the bound has, so "22.3" takes in 22.3.6.
std::strong_ordering comparedToBound(std::string_view driver, std::string_view bound)
{
    const std::vector<uint64_t> wanted = versionNumbersIn(bound);
    std::vector<uint64_t> numbers = versionNumbersIn(driver);
    numbers.resize(wanted.size());
    return numbers <=> wanted;
}

Rule ruleOf(const Value& table)
{
    std::vector<std::string_view> keys = split(patternKeys);
    keys.insert(keys.end(), {"driver_from", "driver_to", "workarounds", "needed", "limit", "hangs", "last_resort",
                             "symptom", "advice", "evidence", "reproduced"});
    table.allowKeys(keys);
    const auto textOf = [&](std::string_view key) { return table.find(key) ? table.find(key)->asText() : ""; };
    const auto isSet = [&](std::string_view key) { return table.find(key) && table.find(key)->asBoolean(); };
    const auto versionOf = [&](std::string_view key) {
        if (table.find(key) && versionNumbersIn(textOf(key)).empty())
            refuse(table.find(key)->place(), "{} must be a version, such as \"22.3\".", key);
        return textOf(key);
    };

    Rule rule{{}, versionOf("driver_from"), versionOf("driver_to")};
    for (const std::string_view key : split(patternKeys)) {
        for (const Value& pattern : table.listOf(key))
            rule.patterns[std::string(key)].push_back(lowered(trimmed(pattern.asText())));
    }
    for (const Value& id : table.listOf("workarounds"))
        rule.workarounds.push_back(workaroundNamed(id.asText(), id.place()));
    if (const Value* limit = table.find("limit")) {
        rule.limit = limit->kind == Value::Kind::Number ? limit->number.asCount() : std::nullopt;
        if (!rule.limit)
            refuse(limit->place(), "limit must be a whole number, and not negative.");
    }
    rule.needed = !table.find("needed") || isSet("needed");
    rule.hangs = isSet("hangs");
    rule.lastResort = isSet("last_resort");
    rule.symptom = textOf("symptom");
    rule.advice = textOf("advice");
    rule.evidence = textOf("evidence");
    rule.reproduced = isSet("reproduced");
    rule.place = table.place();
    if (rule.patterns.empty())
        refuse(rule.place, "this rule does not say which drivers it is for. Give it a platform, a vendor or a device.");
    if (rule.workarounds.empty() && !rule.lastResort && !rule.hangs)
        refuse(rule.place, "this rule does nothing. Give it workarounds, hangs or last_resort.");
    return rule;
}

} // namespace

bool Rule::matches(const Device& device) const
{
    for (const auto& [key, choices] : patterns) {
        const std::string fact = lowered(trimmed(factOf(device, key)));
        if (std::ranges::none_of(choices, [&](const std::string& pattern) { return fitsPattern(fact, pattern); }))
            return false;
    }
    return std::is_gteq(comparedToBound(device.driver, driverFrom)) &&
           std::is_lteq(comparedToBound(device.driver, driverTo));
}

std::string Rule::account() const
{
    std::string text =
        place.file.empty() ? "a built-in rule" : fmt::format("the rule at {}:{}", place.file, place.line);
    text += symptom.empty() ? " names this driver." : fmt::format(" says that on this driver {}.", symptom);
    if (!advice.empty())
        text += fmt::format(" {}.", advice);
    if (!evidence.empty())
        text += fmt::format(" {}: {}.", reproduced ? "Reproduced" : "Reported", evidence);
    return text;
}

Rules parseRules(std::string_view text, const std::string& file)
{
    const Value root = parseToml(text, file);
    root.allowKeys({"rule"});
    Rules rules;
    if (const Value* tables = root.find("rule"))
        std::ranges::transform(tables->asList(), std::back_inserter(rules), ruleOf);
    return rules;
}

const Rules& builtInRules()
{
    static const Rules rules = parseRules(
#include "rules.toml.inc"
        , "");
    return rules;
}

std::string currentSystem()
{
    if (const char* named = std::getenv("KERNLATHE_SYSTEM"); named && *named != '\0')
        return named;
#if defined(_WIN32)
    return "windows";
#elif defined(__APPLE__)
    return "macos";
#else
    return "linux";
#endif
}

} // namespace kernlathe
