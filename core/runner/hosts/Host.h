#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kernlathe {

/// How another machine is reached. docs/hosts.md describes it for users.
struct Host {
    std::string name;
    std::vector<std::string> launcher;
    std::string worker;                ///< Its path over there. If it is empty, ours is copied there.
    std::optional<double> waitSeconds; ///< For the worker to start. Unset, the run's time limit decides.

    /// Whether the launcher is, or goes through, that program.
    bool uses(std::string_view program) const;
};

std::string hostsFile();

/// The entries of that file. Throws an Error with the place of a mistake.
std::vector<Host> configuredHosts();

/// The entry of that name, or else the ssh destination.
Host hostNamed(const std::string& name);

} // namespace kernlathe
