#include "app/cli/Options.h"

#include "core/model/Refuse.h"
#include "core/model/Text.h"

#include <CLI/CLI.hpp>

namespace kernlathe::cli {
namespace {

void addAssignments(CLI::App& command, const std::string& flag, const std::string& form, std::vector<Assignment>& list,
                    const std::string& help)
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
    command.add_option_function<std::vector<std::string>>(flag, take, help)->type_name(form)->allow_extra_args(false);
}

void addLimits(CLI::App& command, Options& options)
{
    const auto takeTimeout = [&](const std::string& text) {
        options.control.timeoutSeconds = parseNumber(text).value_or(Number{}).asReal();
        if (!(options.control.timeoutSeconds > 0))
            refuse({}, "--timeout takes a number of seconds above 0, not '{}'.", text);
    };
    const auto takeMemory = [&](const std::string& text) {
        const Amount amount = splitByteUnit(text).value_or(Amount{text, {1}});
        const double bytes =
            parseNumber(amount.quantity).value_or(Number{}).asReal() * static_cast<double>(amount.unit.count);
        if (!(bytes >= 1 && bytes < 1e18))
            refuse({}, "--build-memory takes a size such as 512MiB or 4GiB, not '{}'.", text);
        options.control.buildMemory = {static_cast<uint64_t>(bytes)};
    };
    command.add_option_function<std::string>("--timeout", takeTimeout, "Limit for a build or a launch (default 60)")
        ->type_name("SECONDS");
    command
        .add_option_function<std::string>("--build-memory", takeMemory,
                                          "Limit for the compiler's memory (default 2GiB)")
        ->type_name("SIZE");
}

CLI::App& addCommand(CLI::App& app, const std::string& name, const std::string& help, Options& options)
{
    CLI::App& command = *app.add_subcommand(name, help);
    command.callback([name, &options] { options.command = name; });
    command.add_flag("--json")->description("Print one JSON object, and nothing else");
    addLimits(command, options);
    if (name != "devices")
        command.add_option("--device", options.device, "An index, or part of a platform's or device's name");
    if (name != "inspect" && name != "run")
        return command;
    const auto takeFile = [&](const std::string& path) { options.paths = {path}; };
    command.add_option_function<std::string>("FILE", takeFile, "A .klathe project or a .cl file")->required();
    addAssignments(command, "--set", "NAME=VALUE", options.settings,
                   "A parameter; for a .cl file an argument or a field");
    command.add_option("-D", options.defines, "Define a macro, for a .cl file")
        ->type_name("NAME[=VALUE]")
        ->allow_extra_args(false);
    command.add_option("-I", options.includeFolders, "Add a folder of includes, for a .cl file")
        ->type_name("FOLDER")
        ->allow_extra_args(false);
    return command;
}

} // namespace

Options parseOptions(const std::vector<std::string>& arguments, std::string& text)
{
    Options options;
    CLI::App app("Runs OpenCL kernels with no host code.", "kernlathe-cli");
    app.set_version_flag("--version", "kernlathe-cli " KERNLATHE_VERSION);
    app.add_flag("--json")->description("Print one JSON object, and nothing else");
    app.require_subcommand(0, 1);
    addCommand(app, "devices", "List devices, their limits, and drivers that failed to load", options);
    addCommand(app, "inspect", "Show kernels, parameters, struct layouts and errors; needs no device", options);
    CLI::App& run = addCommand(app, "run", "Build, run, check expectations, write outputs and print timings", options);
    addAssignments(run, "--in", "NAME=FILE", options.inputs, "Replace data's contents");
    addAssignments(run, "--out", "NAME=FILE", options.outputs, "Save data, in the format of the file's ending");
    run.add_option("--kernel", options.kernel, "The kernel of a .cl file that has several");
    run.add_option("--global", options.global, "The range for a .cl file, such as 640,480");
    run.add_option("--local", options.local, "The work-group size for a .cl file, such as 16,16");
    addCommand(app, "test", "Run projects and piglit program tests", options)
        .add_option("PATH", options.paths, "Files, and folders to search")
        ->required();
    try {
        app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForVersion& version) {
        text = fmt::format("{}\n", version.what());
        return {};
    } catch (const CLI::Success&) {
        text = app.help();
        return {};
    } catch (const CLI::ParseError& error) {
        refuse({}, "{}. See kernlathe-cli --help.", error.what());
    }
    if (options.command.empty())
        refuse({}, "a command is needed: devices, inspect, run or test. See kernlathe-cli --help.");
    return options;
}

} // namespace kernlathe::cli
