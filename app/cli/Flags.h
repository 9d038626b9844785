#pragma once

#include "core/model/RunOptions.h"

namespace CLI {
class App;
}

namespace kernlathe::cli {

/// NAME=VALUE, as --in, --out and --set take it.
struct Assignment {
    std::string name;
    std::string value;
};
using Assignments = std::vector<Assignment>;

std::map<std::string, std::string> byName(const Assignments& assignments);

/// Declares one command's flags. Each is read into a variable, which must live until the arguments have been parsed.
/// A value that does not fit is refused with an Error that names the flag. `form` is how the help shows the value.
class Flags {
public:
    explicit Flags(CLI::App& command) : m_command(command) {}

    void addSwitch(const std::string& flag, const std::function<void()>& take, const std::string& help);
    void addSwitch(const std::string& flag, bool& isGiven, const std::string& help);
    void addText(const std::string& flag, const std::string& form, std::string& text, const std::string& help);
    void addText(const std::string& flag, const std::string& form, const std::function<void(const std::string&)>& take,
                 const std::string& help);
    /// The flag may be repeated. If it is a bare word such as PATH, it takes all remaining arguments.
    void addTexts(const std::string& flag, const std::string& form, std::vector<std::string>& texts,
                  const std::string& help);
    /// Any letter case is accepted, and `choice` gets the spelling of `choices`.
    void addChoice(const std::string& flag, const std::vector<std::string>& choices, std::string& choice,
                   const std::string& help);
    void addCount(const std::string& flag, uint64_t& count, uint64_t least, uint64_t most, const std::string& help);
    void addSeconds(const std::string& flag, double& seconds, const std::string& help);
    void addBytes(const std::string& flag, Bytes& size, const std::string& help);
    void addAssignments(const std::string& flag, const std::string& form, Assignments& list, const std::string& help);

    /// --timeout and --build-memory.
    void addLimits(RunOptions& options);
    /// --workaround.
    void addWorkarounds(RunOptions& options);
    /// --host.
    void addHosts(RunOptions& options);
    /// --untuned.
    void addUntuned(RunOptions& options);
    /// --stream.
    void addStreaming(RunOptions& options);

    void require(const std::string& flag);
    /// Sets `isGiven` during parsing.
    void noteUse(const std::string& flag, bool& isGiven);

private:
    CLI::App& m_command;
};

} // namespace kernlathe::cli
