#include "app/cli/Flags.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <CLI/CLI.hpp>

namespace kernlathe::cli {

std::map<std::string, std::string> byName(const Assignments& assignments)
{
    std::map<std::string, std::string> values;
    for (const auto& [name, value] : assignments)
        values[name] = value;
    return values;
}

void Flags::addSwitch(const std::string& flag, const std::function<void()>& take, const std::string& help)
{
    m_command.add_flag_callback(flag, take, help);
}

void Flags::addSwitch(const std::string& flag, bool& isGiven, const std::string& help)
{
    m_command.add_flag(flag, isGiven, help);
}

void Flags::addText(const std::string& flag, const std::string& form, std::string& text, const std::string& help)
{
    m_command.add_option(flag, text, help)->type_name(form);
}

void Flags::addText(const std::string& flag, const std::string& form,
                    const std::function<void(const std::string&)>& take, const std::string& help)
{
    m_command.add_option_function<std::string>(flag, take, help)->type_name(form);
}

void Flags::addTexts(const std::string& flag, const std::string& form, std::vector<std::string>& texts,
                     const std::string& help)
{
    m_command.add_option(flag, texts, help)->type_name(form)->allow_extra_args(!flag.starts_with('-'));
}

void Flags::addChoice(const std::string& flag, const std::vector<std::string>& choices, std::string& choice,
                      const std::string& help)
{
    m_command.add_option(flag, choice, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

void Flags::addAssignments(const std::string& flag, const std::string& form, Assignments& list, const std::string& help)
{
    const auto take = [flag, form, &list](const std::vector<std::string>& words) {
        for (const std::string& word : words) {
            const size_t equals = word.find('=');
            if (equals == 0 || equals == std::string::npos || equals + 1 == word.size())
                refuse({}, "{} takes {}, not '{}'.", flag, form, word);
            if (findNamed(list, word.substr(0, equals)) && flag != "--set")
                refuse({}, "{} names '{}' twice.", flag, word.substr(0, equals));
            list.push_back({word.substr(0, equals), word.substr(equals + 1)});
        }
    };
    m_command.add_option_function<std::vector<std::string>>(flag, take, help)->type_name(form)->allow_extra_args(false);
}

void Flags::addSeconds(const std::string& flag, double& seconds, const std::string& help)
{
    const auto take = [flag, &seconds](const std::string& text) {
        seconds = parseNumber(text).value_or(Number{}).asReal();
        if (!(seconds > 0))
            refuse({}, "{} takes a number of seconds above 0, not '{}'.", flag, text);
    };
    m_command.add_option_function<std::string>(flag, take, help)->type_name("SECONDS");
}

void Flags::addCount(const std::string& flag, uint64_t& count, uint64_t least, uint64_t most, const std::string& help)
{
    const auto take = [=, &count](const std::string& text) {
        const std::optional<uint64_t> given = parseNumber(text).value_or(Number::ofSigned(-1)).asCount();
        if (!given || *given < least || *given > most)
            refuse({}, "{} takes a whole number {}, not '{}'.", flag,
                   most == UINT64_MAX ? fmt::format("of at least {}", least)
                                      : fmt::format("from {} to {}", least, most),
                   text);
        count = *given;
    };
    m_command.add_option_function<std::string>(flag, take, help)->type_name("N");
}

void Flags::addBytes(const std::string& flag, Bytes& size, const std::string& help)
{
    const auto take = [flag, &size](const std::string& text) {
        const Amount amount = splitByteUnit(text).value_or(Amount{text, {1}});
        const double bytes =
            parseNumber(amount.quantity).value_or(Number{}).asReal() * static_cast<double>(amount.unit.count);
        if (!(bytes >= 1 && bytes < 1e18))
            refuse({}, "{} takes a size such as 512MiB or 4GiB, not '{}'.", flag, text);
        size = {static_cast<uint64_t>(bytes)};
    };
    addText(flag, "SIZE", take, help);
}

void Flags::addLimits(RunOptions& options)
{
    addSeconds("--timeout", options.timeoutSeconds, "Time limit for each build and each launch (default 60)");
    addBytes("--build-memory", options.buildMemory, "Memory limit for the compiler (default 2GiB)");
}

void Flags::addHosts(RunOptions& options)
{
    addTexts("--host", "NAME", options.hosts,
             "Use the devices of a host from hosts.toml, of an ssh destination, or of local");
}

void Flags::addWorkarounds(RunOptions& options)
{
    const auto take = [&](const std::vector<std::string>& words) {
        for (const std::string& word : words) {
            const size_t equals = word.find('=');
            const auto* position = std::ranges::find(switchNames, lowered(trimmed(word.substr(equals + 1))));
            if (equals == std::string::npos || position == switchNames.end())
                refuse({}, "--workaround takes ID=on, ID=off or ID=auto, not '{}'.", word);
            options.switches.set(word.substr(0, equals), static_cast<Switch>(position - switchNames.begin()));
        }
    };
    m_command
        .add_option_function<std::vector<std::string>>("--workaround", take,
                                                       "Turn a workaround on or off; the ID all stands for every one")
        ->type_name("ID=on|off|auto")
        ->allow_extra_args(false);
}

void Flags::addUntuned(RunOptions& options)
{
    addSwitch("--untuned", [&options] { options.choice = Choice{}; }, "Ignore what tune has found");
}

void Flags::addStreaming(RunOptions& options)
{
    const auto take = [&options](const std::string& word) {
        const auto* position = std::ranges::find(streamingNames, lowered(trimmed(word)));
        if (position == streamingNames.end())
            refuse({}, "--stream takes on, off or auto, not '{}'.", word);
        options.streaming = static_cast<Streaming>(position - streamingNames.begin());
    };
    addText("--stream", "on|off|auto", take, "Whether a launch that has no split is done in pieces");
}

void Flags::require(const std::string& flag)
{
    m_command.get_option(flag)->required();
}

void Flags::noteUse(const std::string& flag, bool& isGiven)
{
    m_command.get_option(flag)->each([&isGiven](const std::string&) { isGiven = true; });
}

} // namespace kernlathe::cli
