#pragma once

#include "core/model/Report.h"
#include "core/statistics/Spread.h"

namespace kernlathe {

/// What is kept of a run for its timing.
struct RunRecord {
    uint64_t number = 0;
    Report report;         ///< Without data, text or diagnostics.
    bool isSteady = false; ///< Nothing was built, pinned or launched for the first time.
    uint64_t series = 0;   ///< Runs of one project, build, tuning and device share it.
    std::string project;
};

/// The last 200 runs. The baseline is kept even if it is older.
class RunHistory {
public:
    void add(const Report& report, const std::string& project = "");

    /// The newest first.
    const std::vector<RunRecord>& records() const { return m_records; }

    /// Of the steady runs in the record's series.
    Spread spreadOf(const RunRecord& record, double Timings::* time) const;

    std::string asCsv() const;

    uint64_t baseline = 0; ///< A run's number.

private:
    std::vector<RunRecord> m_records;
};

/// The names of the kernels on the run's timeline, in the order of their first launches.
std::vector<std::string> kernelsOf(const Report& report);

/// JSON for chrome://tracing and Perfetto.
std::string chromeTraceOf(const Report& report);

/// "upload", "kernel" or "download".
std::string_view nameOf(Span::Kind kind);

} // namespace kernlathe
