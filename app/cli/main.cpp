// kernlathe-cli: all that the window does, with no display.

#include "app/cli/Command.h"
#include "core/platform/System.h"
#include "core/runner/Logging.h"

#include <QCoreApplication>

#include <algorithm>

using namespace kernlathe;

namespace {

Status dispatch(const std::vector<std::string>& arguments, const std::stop_token& stop, cli::Console& console)
{
    std::string text;
    const std::unique_ptr<cli::Command> command = cli::parseCommand(arguments, text);
    if (!command) {
        console.json["text"] = text;
        console.say(text.substr(0, text.find_last_not_of('\n') + 1));
        return Status::Ok;
    }

    startLogFile("kernlathe-cli");
    Runner runner;
    ProjectRunner projects(runner);
    TaskContext context{projects, command->options, [&](const std::string& stage) { console.progress(stage); }};
    context.options.stop = stop;
    context.options.progress = [&](const Progress& progress) {
        console.progress(toString(progress) +
                         (progress.launches > 1 ? ", launch " + std::to_string(progress.launches) : ""));
    };
    return command->run(context, console);
}

} // namespace

int main(int argc, char** argv)
{
    prepareProgram();
    const std::stop_token stop = stopOnInterrupt();
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    // Qt sees no arguments, so that it does not take any for its own.
    int programOnly = 1;
    const QCoreApplication application(programOnly, argv);

    // Known before the options are parsed, so that wrong usage is reported as JSON too.
    cli::Console console(std::count(arguments.begin(), std::ranges::find(arguments, "--"), "--json") > 0);
    try {
        return console.finish(dispatch(arguments, stop, console));
    } catch (const Error& error) {
        console.report({error.diagnostic()});
        return console.finish(error.status());
    } catch (const std::exception& other) {
        console.report({{{}, Severity::Error, std::string("internal error: ") + other.what()}});
        return console.finish(Status::Crashed);
    }
}
