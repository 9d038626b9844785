// How commands show a Report.

#include "app/cli/Commands.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {

Json toJson(const Choice& choice)
{
    Json json{{"params", Json::object()}, {"local", choice.locals}};
    for (const auto& [name, value] : choice.parameters) {
        Json& number = json["params"][name];
        if (value.kind == Number::Kind::Real)
            number = value.asReal();
        else
            number = value.kind == Number::Kind::Signed ? Json(value.asSigned()) : Json(value.bits);
    }
    return json;
}

Json toJson(const std::vector<WorkaroundUse>& workarounds)
{
    Json list = Json::array();
    for (const WorkaroundUse& use : workarounds)
        list.push_back({{"id", idOf(use.which)}, {"reason", use.reason}});
    return list;
}

void putInJson(const Report& report, Json& json)
{
    const Timings& ms = report.timings;
    json["device"] = report.device;
    json["workarounds"] = Json::array();
    json["tuned"] = nullptr;
    json["printed"] = report.printed;
    json["timings"] = {{"build_ms", ms.buildMs},
                       {"upload_ms", ms.uploadMs},
                       {"kernel_ms", ms.kernelMs},
                       {"download_ms", ms.downloadMs},
                       {"total_ms", ms.totalMs}};
    json["bytes_uploaded"] = report.bytesUploaded;
    json["bytes_downloaded"] = report.bytesDownloaded;
    json["launches"] = report.launches;
    json["build_log"] = report.buildLog;
    json["memory"] = Json::array();
    for (const Placement& placement : report.placements)
        json["memory"].push_back({{"name", placement.name},
                                  {"mode", memoryModeNames.at(static_cast<size_t>(placement.mode))},
                                  {"window_bytes", placement.window.count}});
}

void showWorkarounds(const Report& report, Console& console)
{
    console.json["workarounds"] = toJson(report.workarounds);
    for (const WorkaroundUse& use : report.workarounds)
        console.say(fmt::format("Workaround {}, because {}", idOf(use.which), use.reason));
}

void showExpectations(const Project& project, Status status, Console& console)
{
    const std::vector<std::string> names = namesOf(project.root.membersOf("expect"));
    console.json["expectations_met"] = status == Status::Ok ? Json(names) : Json::array();
    if (status == Status::Ok && !names.empty())
        console.say(fmt::format("Checked {}: '{}' {} as expected.", counted(names.size(), "expectation"),
                                joined(names, "', '"), names.size() == 1 ? "is" : "are"));
}

void showRemarks(const Report& report, Console& console)
{
    if (const std::string_view printed = report.printed; !printed.empty())
        console.say(printed.substr(0, printed.size() - (printed.ends_with('\n') ? 1 : 0)));
    console.report(report.diagnostics);
    showWorkarounds(report, console);
    if (report.tuned.isEmpty())
        return;
    console.json["tuned"] = toJson(report.tuned);
    console.say("Tuned: " + toString(report.tuned));
}

} // namespace kernlathe::cli
