#pragma once

#include "core/project/plan/Expectation.h"
#include "core/runner/RunOptions.h"

namespace kernlathe::cli {

struct Assignment {
    std::string name;
    std::string value;
};

struct Options {
    std::string command;
    std::vector<std::string> paths;
    std::string device;
    std::vector<Assignment> inputs;
    std::vector<Assignment> outputs;
    std::vector<Assignment> settings;
    RunOptions runOptions;
    bool showsSource = false;
    bool forgets = false;
    bool isConfirmed = false;
    bool isFull = false;
    bool overwrites = false;
    bool hasTimeout = false;
    std::vector<std::string> devices; ///< For compare.
    std::optional<Tolerance> tolerance;
    std::vector<Assignment> differences;
    bool isQuick = false;
    bool resumes = false;
    uint64_t runs = 0; ///< 0 for the command's default.
    uint64_t warmUps = 2;
    uint64_t jobs = 0;
    double budgetSeconds = 30;
    std::string format;
    std::string tracePath;
    std::string target;
    std::string outputPath;

    // For a bare file.
    std::string kernel;
    std::string global;
    std::string local;
    std::string standard;
    std::vector<std::string> defines;
    std::vector<std::string> includeFolders;
};

/// Throws an Error for wrong usage. Where help or the version is asked for, that is `text`, and no command is set.
Options parseOptions(const std::vector<std::string>& arguments, std::string& text);

} // namespace kernlathe::cli
