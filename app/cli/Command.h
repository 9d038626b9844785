#pragma once

#include "app/cli/Console.h"
#include "app/cli/Flags.h"

namespace kernlathe::cli {

/// One command of kernlathe-cli. It turns its flags into the request of a task, and shows the result as text.
class Command {
public:
    Command(std::string ownName, std::string ownHelp) : name(std::move(ownName)), help(std::move(ownHelp)) {}
    virtual ~Command() = default;
    Command(const Command&) = delete;
    Command& operator=(const Command&) = delete;

    /// Every command has --json, --timeout and --build-memory already.
    virtual void addFlags(Flags& flags) = 0;
    /// Returns the status for the exit code, or throws an Error.
    virtual Status run(const TaskContext& context, Console& console) = 0;

    /// For a command that runs a program: where the arguments after -- go, just as they are.
    virtual std::vector<std::string>* programWords() { return nullptr; }

    const std::string name;
    const std::string help;
    std::vector<std::string> arguments; ///< As they were given, up to any program's words.
    RunOptions options;                 ///< As the flags have set them. They become the context's.
};

#define KERNLATHE_COMMAND(Name) std::unique_ptr<Command> make##Name##Command();
#include "app/cli/commands/List.inc"
#undef KERNLATHE_COMMAND

/// The command that the arguments name, with its flags read. Throws an Error for wrong usage. If help or the version is
/// asked for, it returns null and puts that into `text`.
std::unique_ptr<Command> parseCommand(const std::vector<std::string>& arguments, std::string& text);

} // namespace kernlathe::cli
