#include "core/tasks/doctor/Doctor.h"

#include "core/tasks/ReportJson.h"

namespace kernlathe {

namespace {

void listNeeds(DoctorResult& result)
{
    using Origin = Decision::Origin;
    const Findings& findings = result.diagnosis.findings;
    for (auto [workaround, decision] : result.diagnosis.decisions) {
        if (!decision.needed || decision.origin == Origin::Default)
            continue;
        const bool isByRule = decision.origin == Origin::Rule;
        if (isByRule && infoOf(workaround).waitsForLargeSizes) {
            result.inReserve.push_back({workaround, decision});
            continue;
        }
        if (isByRule && findings.decisions.contains(workaround))
            decision.reason += " Also, " + findings.decisions.at(workaround).reason;
        result.needed.push_back({workaround, decision});
    }
    for (const auto& [binary, why] : findings.badBinaries)
        result.needed.push_back(
            {Workaround::BinaryWidth,
             {true, binary.starts_with("SPIR") ? Origin::Probe : Origin::Recovery, "a binary " + why + "."}});
}

} // namespace

DoctorResult runTask(const DoctorRequest& request, const TaskContext& context)
{
    DoctorResult result{{.device = request.device.name, .host = request.device.host}};
    reporting(result.report, [&] {
        result.diagnosis = context.runner().probe(request.device, request.forgets, context.options);
        result.report.diagnostics = result.diagnosis.warnings;
        listNeeds(result);
    });
    return result;
}

Json toJson(const DoctorResult& result)
{
    Json json{{"device", result.report.device},
              {"host", hostName(result.report.host)},
              {"workarounds", Json::array()},
              {"in_reserve", Json::array()},
              {"probes", result.diagnosis.findings.probed},
              {"loop_cap", result.diagnosis.findings.loopCap}};
    for (const auto& [workaround, decision] : result.needed)
        json["workarounds"].push_back({{"id", idOf(workaround)},
                                       {"reason", decision.reason},
                                       {"origin", originNames.at(static_cast<size_t>(decision.origin))},
                                       {"limit", decision.limit}});
    for (const auto& [workaround, decision] : result.inReserve)
        json["in_reserve"].push_back({{"id", idOf(workaround)}, {"reason", decision.reason}});
    return taskJson(result.report, json);
}

} // namespace kernlathe
