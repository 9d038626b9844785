#include "app/cli/Command.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/base/Version.h"

#include <CLI/CLI.hpp>

namespace kernlathe::cli {

std::unique_ptr<Command> parseCommand(const std::vector<std::string>& arguments, std::string& text)
{
    std::vector<std::unique_ptr<Command>> commands;
#define KERNLATHE_COMMAND(Name) commands.push_back(make##Name##Command());
#include "app/cli/commands/List.inc"
#undef KERNLATHE_COMMAND

    const auto addJson = [](CLI::App& to) {
        to.add_flag("--json")->description("Print one JSON object, and nothing else");
    };
    CLI::App app("Runs OpenCL kernels with no host code.", "kernlathe-cli");
    app.set_version_flag("--version", fmt::format("kernlathe-cli {}", productVersion()));
    addJson(app);
    app.require_subcommand(0, 1);
    std::vector<std::string> names;
    for (const std::unique_ptr<Command>& command : commands) {
        CLI::App& subcommand = *app.add_subcommand(names.emplace_back(command->name), command->help);
        addJson(subcommand);
        Flags flags(subcommand);
        flags.addLimits(command->options);
        command->addFlags(flags);
    }

    const auto dashes = std::ranges::find(arguments, "--");
    const auto named = std::find_first_of(arguments.begin(), dashes, names.begin(), names.end());
    std::vector<std::string>* program =
        named == dashes || dashes == arguments.end()
            ? nullptr
            : commands[std::ranges::find(names, *named) - names.begin()]->programWords();
    try {
        app.parse(
            std::vector<std::string>(std::make_reverse_iterator(program ? dashes : arguments.end()), arguments.rend()));
    } catch (const CLI::CallForVersion& version) {
        text = fmt::format("{}\n", version.what());
        return {};
    } catch (const CLI::Success&) {
        text = app.help();
        return {};
    } catch (const CLI::ParseError& error) {
        refuse({}, "{}. See kernlathe-cli --help.", error.what());
    }
    if (program)
        program->insert(program->end(), dashes + 1, arguments.end());
    for (std::unique_ptr<Command>& command : commands) {
        command->arguments.assign(arguments.begin(), program ? dashes : arguments.end());
        if (app.got_subcommand(command->name))
            return std::move(command);
    }
    refuse({}, "a command is needed. The commands are {}. See kernlathe-cli --help.", joined(names));
}

} // namespace kernlathe::cli
