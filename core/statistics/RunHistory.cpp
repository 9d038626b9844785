#include "core/statistics/RunHistory.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

/// In quotes, and after an apostrophe if a spreadsheet would take it for a formula.
std::string csvText(std::string_view text)
{
    std::string quoted =
        !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos ? "\"'" : "\"";
    for (const char c : text)
        quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

} // namespace

void RunHistory::add(const Report& report, const std::string& project)
{
    constexpr size_t kept = 200;
    RunRecord record{1, report, !report.rebuilt && report.bytesPinned == 0 && report.timings.firstLaunchMs == 0};
    record.project = project;
    Report& lean = record.report;
    lean.inputs = lean.outputs = lean.expected = {};
    lean.source = lean.writtenSource = nullptr;
    lean.diagnostics = {};
    lean.printed = lean.buildLog = {};
    if (!m_records.empty()) {
        const RunRecord& last = m_records.front();
        record.number = last.number + 1;
        const bool isAlike = last.report.deviceTitle() == report.deviceTitle() && last.project == project &&
                             last.report.tuned == report.tuned && kernelsOf(last.report) == kernelsOf(report);
        record.series = last.series + (record.isSteady && isAlike ? 0 : 1);
    }
    m_records.insert(m_records.begin(), std::move(record));
    while (m_records.size() > kept + (m_records.back().number == baseline ? 1 : 0))
        m_records.erase(m_records.end() - (m_records.back().number == baseline ? 2 : 1));
}

Spread RunHistory::spreadOf(const RunRecord& record, double Timings::* time) const
{
    std::vector<double> times;
    for (const RunRecord& each : m_records) {
        if (each.isSteady && each.series == record.series)
            times.push_back(each.report.timings.*time);
    }
    return Spread::of(std::move(times));
}

std::string RunHistory::asCsv() const
{
    std::string text = "run,device,build_ms,first_launch_ms,upload_ms,kernel_ms,download_ms,total_ms,bytes_uploaded,"
                       "bytes_downloaded,steady\n";
    for (size_t left = m_records.size(); left > 0; --left) {
        const RunRecord* record = &m_records[left - 1];
        const Report& report = record->report;
        const Timings& ms = report.timings;
        text += fmt::format("{},{},{},{},{},{},{},{},{},{},{:d}\n", record->number, csvText(report.deviceTitle()),
                            ms.buildMs, ms.firstLaunchMs, ms.uploadMs, ms.kernelMs, ms.downloadMs, ms.totalMs,
                            report.bytesUploaded, report.bytesDownloaded, record->isSteady);
    }
    return text;
}

std::vector<std::string> kernelsOf(const Report& report)
{
    std::vector<std::string> kernels;
    for (const Span& span : report.spans) {
        if (span.kind == Span::Kind::Kernel && std::ranges::count(kernels, span.name) == 0)
            kernels.push_back(span.name);
    }
    return kernels;
}

std::string chromeTraceOf(const Report& report)
{
    QJsonArray events{QJsonObject{{"ph", "M"},
                                  {"name", "process_name"},
                                  {"pid", 1},
                                  {"args", QJsonObject{{"name", QString::fromStdString(report.deviceTitle())}}}}};
    for (const Span& span : report.spans)
        events.append(QJsonObject{{"ph", "X"},
                                  {"name", QString::fromStdString(span.name)},
                                  {"cat", QString::fromStdString(std::string(nameOf(span.kind)))},
                                  {"pid", 1},
                                  {"tid", span.queue},
                                  {"ts", span.startMs * 1000},
                                  {"dur", span.ms * 1000}});
    return QJsonDocument(QJsonObject{{"traceEvents", events}}).toJson().toStdString();
}

std::string_view nameOf(Span::Kind kind)
{
    static constexpr std::array names{"upload", "kernel", "download", "copy"};
    return names.at(static_cast<size_t>(kind));
}

} // namespace kernlathe
