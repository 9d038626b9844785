#pragma once

#include "tests/support/Capturing.h"

// For the suites about hosts.

namespace kernlathe::test {

/// Replaces this process's hosts.toml, which the programs that it starts read too.
void writeHosts(std::string_view toml);

/// An entry for this machine as a host with one core of PoCL. It is a real host in all but the network. Its processes
/// have hostMark() in their environment, and `before` is a shell command that runs first.
std::string hostOnThisMachine(const std::string& name, const std::string& before = "true");
std::string hostMark(const std::string& name);
/// Kills the process at the far end of the link, as a broken link would end it.
void cutOff(const std::string& name);

/// Writes twice.klathe, and the files in/0.csv and so on for its data `a`. Each run takes about `rounds` nanoseconds.
void writeBatch(const Folder& folder, int files, int rounds = 1);
/// The numbers of the files whose output in that folder is missing or wrong.
std::string wrongOutputs(const Folder& folder, const std::string& outputs, int files);

/// kernlathe-cli with --json, in the environment of this process.
std::unique_ptr<QProcess> startCli(const Folder& folder, const std::string& arguments);
Capturing::Answer askCli(const Folder& folder, const std::string& arguments);

/// Runs each project of tests/cases with those flags. Returns what was said of those that fail.
std::string failuresOfCases(const Folder& folder, const std::string& flags);

} // namespace kernlathe::test
