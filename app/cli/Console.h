#pragma once

#include "core/base/Stopwatch.h"
#include "core/model/Report.h"
#include "core/tasks/ReportJson.h"

#include <nlohmann/json.hpp>

namespace kernlathe::cli {

/// Where a command's results go: lines for people, or one JSON object at the end.
class Console {
public:
    explicit Console(bool wantsJson);

    bool wantsJson() const { return m_wantsJson; }

    /// To standard output, unless JSON is wanted.
    void say(std::string_view line);
    /// To standard error, or into the JSON.
    void report(const Diagnostics& diagnostics);
    /// A line that the next one overwrites. It shows only on a terminal, and only once the command has taken a while.
    void progress(std::string_view line);

    /// Asks on standard error, and reads the answer from standard input. No answer counts as no.
    bool confirm(std::string_view question);

    /// Prints the JSON, if it is wanted, and returns the exit code, which is not 0 if any output was lost.
    int finish(Status status);

    /// The task's JSON. finish() replaces its status and diagnostics with those of the whole command.
    Json json = Json::object();

private:
    void clearProgress();
    void print(std::string_view line);

    bool m_wantsJson;
    bool m_showsProgress = false;
    int m_printFailure = 0; ///< The errno of the first line that standard output did not take.
    Stopwatch m_age;
    Diagnostics m_diagnostics;
};

} // namespace kernlathe::cli
