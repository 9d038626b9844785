#include "core/statistics/RunHistory.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/capture/Capture.h"

namespace kernlathe {
namespace {

Json listOfTotals(const std::vector<ListedTotal>& totals, const char* countKey)
{
    Json list = Json::array();
    for (const ListedTotal& each : totals)
        list.push_back({{"name", each.name}, {countKey, each.count}, {"ms", each.ms}});
    return list;
}

} // namespace

Json toJson(const CapturedProjects& projects)
{
    Json skipped = Json::array();
    for (const SkippedLaunch& each : projects.skipped)
        skipped.push_back({{"index", each.index}, {"kernel", each.kernel}, {"reason", each.reason}});
    return {{"projects", projects.paths}, {"skipped", std::move(skipped)}};
}

Json toJson(const CaptureResult& result)
{
    const Listing& listing = result.listing;
    Json json = taskJson(result.report, {{"program_exit", result.programExit ? Json(*result.programExit) : Json()},
                                         {"launch_count", listing.launchCount},
                                         {"replaced", result.replaced},
                                         {"kernels", listOfTotals(listing.kernels, "launches")},
                                         {"transfers", listOfTotals(listing.transfers, "count")}});
    json.update(toJson(result.projects));
    json["launches"] = Json::array();
    json["timeline"] = Json::array();
    for (const ListedLaunch& each : listing.launches) {
        Json launch{{"index", each.index},
                    {"kernel", each.kernel},
                    {"global", each.global},
                    {"local", each.local.empty() ? Json() : Json(each.local)},
                    {"ms", each.ms ? Json(*each.ms) : Json()}};
        if (each.error != 0)
            launch["error"] = each.error;
        if (!each.project.empty())
            launch["project"] = each.project;
        json["launches"].push_back(std::move(launch));
    }
    for (const Span& each : listing.timeline)
        json["timeline"].push_back({{"kind", nameOf(each.kind)},
                                    {"name", each.name},
                                    {"queue", each.queue},
                                    {"start_ms", each.startMs},
                                    {"ms", each.ms}});
    return json;
}

} // namespace kernlathe
