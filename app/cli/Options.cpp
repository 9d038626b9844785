#include "app/cli/Options.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"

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

void addSeconds(CLI::App& command, const std::string& flag, double& seconds, const std::string& help)
{
    const auto take = [flag, &seconds](const std::string& text) {
        seconds = parseNumber(text).value_or(Number{}).asReal();
        if (!(seconds > 0))
            refuse({}, "{} takes a number of seconds above 0, not '{}'.", flag, text);
    };
    command.add_option_function<std::string>(flag, take, help)->type_name("SECONDS");
}

void addCount(CLI::App& command, const std::string& flag, uint64_t& count, uint64_t least, uint64_t most,
              const std::string& help)
{
    const auto take = [=, &count](const std::string& text) {
        const std::optional<uint64_t> given = parseNumber(text).value_or(Number::ofSigned(-1)).asCount();
        if (!given || *given < least || *given > most)
            refuse({}, "{} takes a whole number from {}{}, not '{}'.", flag, least,
                   most == UINT64_MAX ? " on" : fmt::format(" to {}", most), text);
        count = *given;
    };
    command.add_option_function<std::string>(flag, take, help)->type_name("N");
}

void addLimits(CLI::App& command, Options& options)
{
    const auto takeMemory = [&](const std::string& text) {
        const Amount amount = splitByteUnit(text).value_or(Amount{text, {1}});
        const double bytes =
            parseNumber(amount.quantity).value_or(Number{}).asReal() * static_cast<double>(amount.unit.count);
        if (!(bytes >= 1 && bytes < 1e18))
            refuse({}, "--build-memory takes a size such as 512MiB or 4GiB, not '{}'.", text);
        options.runOptions.buildMemory = {static_cast<uint64_t>(bytes)};
    };
    addSeconds(command, "--timeout", options.runOptions.timeoutSeconds, "Limit for a build or a launch (default 60)");
    command
        .add_option_function<std::string>("--build-memory", takeMemory,
                                          "Limit for the compiler's memory (default 2GiB)")
        ->type_name("SIZE");
}

void addSwitches(CLI::App& command, Options& options)
{
    const auto take = [&](const std::vector<std::string>& words) {
        for (const std::string& word : words) {
            const size_t equals = word.find('=');
            const auto* position = std::ranges::find(switchNames, lowered(trimmed(word.substr(equals + 1))));
            if (equals == std::string::npos || position == switchNames.end())
                refuse({}, "--workaround takes ID=on, ID=off or ID=auto, not '{}'.", word);
            options.runOptions.switches.set(word.substr(0, equals),
                                            static_cast<Switch>(position - switchNames.begin()));
        }
    };
    command.add_option_function<std::vector<std::string>>("--workaround", take, "Switch a workaround, or all")
        ->type_name("ID=on|off|auto")
        ->allow_extra_args(false);
}

void addLaunchOptions(CLI::App& command, Options& options)
{
    addAssignments(command, "--in", "NAME=FILE", options.inputs, "Replace data's contents");
    command.add_option("--kernel", options.kernel, "The kernel of a .cl file that has several");
    command.add_option("--global", options.global, "The range for a .cl file, such as 640,480");
    command.add_option("--local", options.local, "The work-group size for a .cl file, such as 16,16");
}

CLI::App& addCommand(CLI::App& app, const std::string& name, const std::string& help, Options& options)
{
    CLI::App& command = *app.add_subcommand(name, help);
    command.callback([name, &options, &command] {
        options.command = name;
        options.hasTimeout = command.count("--timeout") > 0;
    });
    command.add_flag("--json")->description("Print one JSON object, and nothing else");
    addLimits(command, options);
    if (name == "devices")
        return command;
    if (name == "compare")
        command.add_option("--device", options.devices, "Repeat it for each device (default: all)")
            ->allow_extra_args(false);
    else
        command.add_option("--device", options.device, "An index, or part of a platform's or device's name");
    addSwitches(command, options);
    if (name == "doctor" || name == "test")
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
    command.add_option("--standard", options.standard, "The version of OpenCL C, for a .cl file")
        ->transform(
            CLI::IsMember(std::vector<std::string>(standardNames.begin(), standardNames.end()), CLI::ignore_case));
    return command;
}

void addUntuned(CLI::App& command, Options& options)
{
    command.add_flag_callback("--untuned", [&] { options.runOptions.choice = Choice{}; }, "Ignore what tune has found");
}

void addSpeedCommands(CLI::App& app, Options& options)
{
    CLI::App& bench =
        addCommand(app, "bench", "Time a project, and compare its bandwidth with the device's peak", options);
    addLaunchOptions(bench, options);
    addAssignments(bench, "--out", "NAME=FILE", options.outputs, "Save data after the last run");
    addCount(bench, "--runs", options.runs, 1, limits::repetitions, "Timed runs (default: a second's worth, 5 to 100)");
    addCount(bench, "--warm-up", options.warmUps, 0, limits::repetitions, "Runs before those (default 2)");
    bench.add_flag("--quick", options.isQuick, "Do not measure the device's peak and transfer rates");
    bench.add_option("--trace", options.tracePath, "Write the last run's timeline as a Chrome trace")
        ->type_name("FILE");
    addUntuned(bench, options);

    CLI::App& tune =
        addCommand(app, "tune", "Find the fastest local sizes and tune parameters, for later runs", options);
    addLaunchOptions(tune, options);
    addSeconds(tune, "--budget", options.budgetSeconds, "How long to search (default 30)");
    tune.add_flag("--forget", options.forgets, "Do not search, but drop the winner");

    CLI::App& batch = addCommand(app, "batch", "Run a project on each file of a folder", options);
    addLaunchOptions(batch, options);
    batch.get_option("--in")->type_name("NAME=FOLDER")->description("A folder of inputs, or one file for all runs");
    addAssignments(batch, "--out", "NAME=FOLDER", options.outputs, "Where to save data, under each input's name");
    batch.add_option("--format", options.format, "The outputs' ending, such as png (default: each input's)")
        ->type_name("ENDING");
    batch.add_flag("--resume", options.resumes, "Leave out what an earlier batch has done");
    addCount(batch, "--jobs", options.jobs, 1, 256, "Files that are under way at once (default: by cores and memory)");
    addUntuned(batch, options);
}

void addProvingCommands(CLI::App& app, Options& options)
{
    CLI::App& check =
        addCommand(app, "check", "Find invalid accesses, races, divergent barriers and uninitialised values", options);
    addLaunchOptions(check, options);
    check.add_flag("--full", options.isFull, "Check every work-group, however long it takes");
    addUntuned(check, options);

    CLI::App& compare = addCommand(app, "compare", "Run on several devices, and compare outputs and times", options);
    addLaunchOptions(compare, options);
    addAssignments(compare, "--diff", "NAME=FILE", options.differences, "Save how far an output's numbers are apart");
    for (const std::string key : {"abs", "rel", "ulp"}) {
        const auto take = [key, &options](const std::string& text) {
            const double bound = parseNumber(text).value_or(Number::ofSigned(-1)).asReal();
            if (!(bound >= 0))
                refuse({}, "--{} takes a number from 0 on, not '{}'.", key, text);
            Tolerance& tolerance = options.tolerance.emplace(options.tolerance.value_or(Tolerance{}));
            if (key == "ulp")
                tolerance.ulps = static_cast<uint64_t>(std::min(bound, 1e19));
            else
                (key == "abs" ? tolerance.absolute : tolerance.relative) = bound;
        };
        compare.add_option_function<std::string>("--" + key, take, "A tolerance, as in [expect]")->type_name("NUMBER");
    }
    addUntuned(compare, options);

    CLI::App& host = addCommand(app, "export", "Write a host program that needs nothing of Kernlathe's", options);
    addLaunchOptions(host, options);
    host.add_option("--to", options.target, "The language")
        ->required()
        ->transform(CLI::IsMember({"cpp", "python"}, CLI::ignore_case));
    host.add_option("-o,--output", options.outputPath, "The folder to write")->required();
    host.add_flag("--force", options.overwrites, "Replace files that are there");
    addUntuned(host, options);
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
    addLaunchOptions(run, options);
    addAssignments(run, "--out", "NAME=FILE", options.outputs, "Save data, in the format of the file's ending");
    run.add_flag("--show-source", options.showsSource, "Print the text that the driver got, after all workarounds");
    addUntuned(run, options);
    addSpeedCommands(app, options);
    addProvingCommands(app, options);

    CLI::App& soak = addCommand(app, "soak", "Repeat a run with its transfers, and report the first failure", options);
    addLaunchOptions(soak, options);
    addCount(soak, "--runs", options.runs, 1, UINT64_MAX, "How often (default 2000)");
    soak.add_flag("-y,--yes", options.isConfirmed, "Do not ask first on a driver that is listed as hanging");

    CLI::App& compile = addCommand(app, "compile", "Compile to SPIR or SPIR-V; needs no device", options);
    compile.add_option("--target", options.target, "The form and the address width")
        ->required()
        ->transform(CLI::IsMember({"spir", "spir64", "spirv32", "spirv64"}, CLI::ignore_case));
    compile.add_option("-o,--output", options.outputPath, "The file to write")->required();

    addCommand(app, "doctor", "Probe a device, and say which workarounds it needs and why", options)
        .add_flag("--forget", options.forgets, "Also forget what was learnt from failed runs");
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
        refuse({},
               "a command is needed: devices, inspect, run, test, bench, tune, batch, soak, check, compare, export, "
               "compile or doctor. See "
               "kernlathe-cli --help.");
    return options;
}

} // namespace kernlathe::cli
