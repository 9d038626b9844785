#include "app/cli/Commands.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {

Status doctor(const Options& options, Runner& runner, Console& console)
{
    console.json = {
        {"workarounds", Json::array()}, {"in_reserve", Json::array()}, {"probes", Json::array()}, {"loop_cap", 0}};
    const Device device = chosenDevice(options, runner, console);
    console.json["device"] = device.name;
    console.say(fmt::format("{} on {}, driver {}", device.name, device.platform, device.driver));
    const Diagnosis diagnosis = runner.examine(device, options.forgets, options.runOptions);
    const Findings& findings = diagnosis.findings;
    console.report(diagnosis.warnings);
    console.json["probes"] = findings.probed;
    console.json["loop_cap"] = findings.loopCap;
    console.say("Probed: " + joined({findings.probed.begin(), findings.probed.end()}) + ".");
    if (!diagnosis.hangWarning.empty())
        console.say("Pins were not probed, since a loop of transfers may hang this driver.");

    Json& needed = console.json["workarounds"];
    const auto show = [&](Workaround workaround, Decision::Origin origin, const std::string& reason, uint64_t limit) {
        console.say(fmt::format("\n{}: {}\n    Needed because {}", idOf(workaround), remedyOf(workaround), reason));
        needed.push_back({{"id", idOf(workaround)},
                          {"reason", reason},
                          {"origin", originNames.at(static_cast<size_t>(origin))},
                          {"limit", limit}});
    };
    std::string reserve;
    for (const auto& [workaround, decision] : diagnosis.decisions) {
        if (!decision.needed || decision.origin == Decision::Origin::Default)
            continue;
        if (waitsForLargeSizes(workaround) && decision.origin == Decision::Origin::Rule) {
            console.json["in_reserve"].push_back({{"id", idOf(workaround)}, {"reason", decision.reason}});
            reserve +=
                fmt::format("\nIn reserve for very large sizes is {}, because {}", idOf(workaround), decision.reason);
            continue;
        }
        const auto probed = findings.decisions.find(workaround);
        const bool isConfirmed = decision.origin == Decision::Origin::Rule && probed != findings.decisions.end();
        show(workaround, decision.origin, decision.reason + (isConfirmed ? " Also, " + probed->second.reason : ""),
             decision.limit);
    }
    for (const auto& [binary, why] : findings.badBinaries)
        show(Workaround::BinaryWidth, binary.starts_with("SPIR") ? Decision::Origin::Probe : Decision::Origin::Recovery,
             fmt::format("a binary {}.", why), 0);
    if (needed.empty())
        console.say("It needs no workaround.");
    if (!reserve.empty())
        console.say(reserve);
    if (findings.loopCap != 0)
        console.say(fmt::format("\nIt silently ends looping after {} rounds of all a work-item's loops together. No "
                                "workaround exists; kernels that may loop so long get a warning.",
                                findings.loopCap));
    return Status::Ok;
}

} // namespace kernlathe::cli
