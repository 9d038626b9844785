// kernlathe-cli: all that the window does, with no display.

#include "app/cli/Commands.h"
#include "core/platform/System.h"
#include "core/runner/Logging.h"

#include <QCoreApplication>

#include <algorithm>

using namespace kernlathe;

namespace {

Status dispatch(const std::vector<std::string>& arguments, const std::stop_token& stop, cli::Console& console)
{
    std::string text;
    cli::Options options = cli::parseOptions(arguments, text);
    if (options.command.empty()) {
        console.json["text"] = text;
        console.say(text.substr(0, text.find_last_not_of('\n') + 1));
        return Status::Ok;
    }
    options.runOptions.stop = stop;
    options.runOptions.progress = [&](const Progress& progress) {
        console.progress(toString(progress) +
                         (progress.launches > 1 ? ", launch " + std::to_string(progress.launches) : ""));
    };
    startLogFile("kernlathe-cli");
    const std::map<std::string, decltype(&cli::run)> commands{
        {"export", cli::exportHost}, {"check", cli::check}, {"compare", cli::compare}, {"batch", cli::batch},
        {"bench", cli::bench},       {"tune", cli::tune},   {"compile", cli::compile}, {"devices", cli::devices},
        {"doctor", cli::doctor},     {"soak", cli::soak},   {"inspect", cli::inspect}, {"run", cli::run},
        {"test", cli::test}};
    Runner runner;
    return commands.at(options.command)(options, runner, console);
}

} // namespace

int main(int argc, char** argv)
{
    prepareProgram();
    const std::stop_token stop = stopOnInterrupt();
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    // For the image plugins. Qt sees no arguments, so that it takes none for its own.
    int programOnly = 1;
    const QCoreApplication application(programOnly, argv);

    // Known before the options are parsed, so that wrong usage is reported as JSON too.
    cli::Console console(std::ranges::count(arguments, "--json") > 0);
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
