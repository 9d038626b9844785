#pragma once

#include "core/model/Report.h"
#include "core/statistics/Spread.h"

namespace kernlathe {

/// What is kept of a run for its timing.
struct RunRecord {
    uint64_t number = 0;
    Report report;         ///< Without data, text or diagnostics.
    bool isSteady = false; ///< Nothing was built, pinned or launched for the first time.
    uint64_t series = 0;   ///< Runs of one build on one device share it.
};

/// The last 200 runs. The baseline is kept even if it is older.
class RunHistory {
public:
    void add(const Report& report);

    /// The newest first.
    const std::vector<RunRecord>& records() const { return m_records; }

    /// Of the steady runs in the record's series.
    Spread spreadOf(const RunRecord& record, double Timings::* time) const;

    std::string asCsv() const;

    uint64_t baseline = 0; ///< A run's number.

private:
    std::vector<RunRecord> m_records;
};

/// JSON for chrome://tracing and Perfetto.
std::string chromeTraceOf(const Report& report);

/// "upload", "kernel" or "download".
std::string_view nameOf(Span::Kind kind);

} // namespace kernlathe
