#include "core/model/Report.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {

FailureCause causeOf(const Error& error)
{
    const auto* ofDriver = dynamic_cast<const DriverError*>(&error);
    return ofDriver ? ofDriver->cause() : FailureCause{};
}

uint64_t Report::kernelBytes() const
{
    uint64_t bytes = 0;
    for (const auto& [kernel, total] : totals)
        bytes += total.bytes;
    return bytes;
}

void Report::add(Span span)
{
    constexpr size_t mostSpans = 1000;
    static constexpr std::array sums{&Timings::uploadMs, &Timings::kernelMs, &Timings::downloadMs};
    timings.*sums.at(static_cast<size_t>(span.kind)) += span.ms;
    if (span.kind == Span::Kind::Kernel)
        totals[span.name].ms += span.ms;
    if (spans.size() < mostSpans)
        spans.push_back(std::move(span));
}

void Report::use(Workaround workaround, const std::string& reason)
{
    if (std::ranges::count(workarounds, workaround, &WorkaroundUse::which) == 0)
        workarounds.push_back({workaround, reason});
}

void Report::use(const std::vector<WorkaroundUse>& more)
{
    for (const WorkaroundUse& each : more)
        use(each.which, each.reason);
}

void reporting(Report& report, const std::function<void()>& work)
{
    try {
        work();
    } catch (const Error& error) {
        // A build that failed has said why already.
        if (report.status == Status::Ok || report.finished())
            report.fail(error);
    } catch (const std::bad_alloc&) {
        report.fail({Status::BadInput, "there is not enough memory for this data."});
    }
}

bool isCutOff(const Error& error)
{
    return causeOf(error).death == FailureCause::Death::CutOff;
}

void throwIfCutOff(const Error& error)
{
    if (isCutOff(error))
        throw DriverError(error, causeOf(error));
}

NetworkUse& NetworkUse::operator+=(const NetworkUse& more)
{
    ms += more.ms;
    bytesSent += more.bytesSent;
    bytesReceived += more.bytesReceived;
    return *this;
}

void Report::setDevice(const Device& used)
{
    device = used.name;
    host = used.host;
}

std::string Report::deviceTitle() const
{
    return deviceAtHost(device, host);
}

std::string deviceAtHost(const std::string& device, const std::string& host)
{
    return host.empty() ? device : fmt::format("{} at {}", device, host);
}

std::string toString(const Progress& progress)
{
    switch (progress.phase) {
    case Progress::Phase::Connecting: return "connecting to " + progress.subject;
    case Progress::Phase::Building: return "building the program";
    case Progress::Phase::Allocating: return fmt::format("allocating '{}'", progress.subject);
    case Progress::Phase::Uploading: return fmt::format("uploading '{}'", progress.subject);
    case Progress::Phase::Running: return fmt::format("running kernel '{}'", progress.subject);
    case Progress::Phase::Downloading: return fmt::format("downloading '{}'", progress.subject);
    default: return progress.subject.empty() ? "starting" : fmt::format("probing the driver ({})", progress.subject);
    }
}

} // namespace kernlathe
