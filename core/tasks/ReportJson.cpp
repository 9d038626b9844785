#include "core/tasks/ReportJson.h"

#include <fmt/core.h>

namespace kernlathe {

std::string jsonText(const Json& json, int indent)
{
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json toJson(const Diagnostics& diagnostics)
{
    Json list = Json::array();
    for (const Diagnostic& each : diagnostics)
        list.push_back({{"file", each.place.file},
                        {"line", each.place.line},
                        {"column", each.place.column},
                        {"severity", severityName(each.severity)},
                        {"message", each.message}});
    return list;
}

Json toJson(const Choice& choice)
{
    Json json{{"params", Json::object()}, {"local", choice.locals}, {"rewrites", Json::array()}};
    for (const auto& [kernel, recipe] : choice.rewrites) {
        for (const std::string& phrase : phrasesOf(recipe))
            json["rewrites"].push_back(fmt::format("{}: {}", kernel, phrase));
    }
    for (const auto& [name, value] : choice.parameters) {
        Json& number = json["params"][name];
        if (value.kind == Number::Kind::Real)
            number = value.asReal();
        else
            number = value.kind == Number::Kind::Signed ? Json(value.asSigned()) : Json(value.bits);
    }
    return json;
}

Json taskJson(const Report& report, const Json& own)
{
    Json json{{"status", statusName(report.status)}, {"diagnostics", toJson(report.diagnostics)}};
    json.update(own);
    return json;
}

Json deviceJson(const Report& report, const Json& own)
{
    Json json{{"device", report.device},
              {"host", hostName(report.host)},
              {"workarounds", Json::array()},
              {"tuned", report.tuned.isEmpty() ? Json() : toJson(report.tuned)}};
    for (const WorkaroundUse& use : report.workarounds)
        json["workarounds"].push_back({{"id", idOf(use.which)}, {"reason", use.reason}});
    json.update(own);
    return json;
}

Json runJson(const Report& report, const Json& own)
{
    const Timings& ms = report.timings;
    Json json = deviceJson(report, {{"printed", report.printed}});
    json["timings"] = {{"build_ms", ms.buildMs},       {"upload_ms", ms.uploadMs}, {"kernel_ms", ms.kernelMs},
                       {"download_ms", ms.downloadMs}, {"total_ms", ms.totalMs},   {"network_ms", report.network.ms}};
    json["bytes_uploaded"] = report.bytesUploaded;
    json["bytes_downloaded"] = report.bytesDownloaded;
    json["bytes_sent"] = report.network.bytesSent;
    json["bytes_received"] = report.network.bytesReceived;
    json["launches"] = report.launches;
    json["streamed_pieces"] = report.streamedPieces;
    json["build_log"] = report.buildLog;
    json["memory"] = Json::array();
    for (const Placement& placement : report.placements)
        json["memory"].push_back({{"name", placement.name},
                                  {"mode", memoryModeNames.at(static_cast<size_t>(placement.mode))},
                                  {"window_bytes", placement.window.count}});
    json.update(own);
    return json;
}

} // namespace kernlathe
