#include "core/compat/Findings.h"

#include "core/base/Fingerprint.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/toml/Toml.h"

#include <fmt/core.h>

#include <cstdlib>

namespace kernlathe {
namespace {

/// Raise it when the probes would no longer find what they did.
constexpr int probesEdition = 2;

} // namespace

void Findings::add(const Findings& more)
{
    probed.insert(more.probed.begin(), more.probed.end());
    addDecisions(decisions, more.decisions);
    loopCap = more.loopCap != 0 ? more.loopCap : loopCap;
    badBinaries.insert(more.badBinaries.begin(), more.badBinaries.end());
}

std::string fingerprintOf(const Device& device)
{
    const char* layers = std::getenv("OPENCL_LAYERS");
    return fingerprintOf(joined({std::to_string(probesEdition), device.library, layers ? layers : "", device.system,
                                 device.platform, device.platformVersion, device.vendor, device.name, device.driver,
                                 std::to_string(device.addressBits), std::to_string(device.version)},
                                "\n"));
}

std::string textOf(const Findings& findings)
{
    Value root;
    root.set({"loop_cap"}, Value::ofSize(findings.loopCap));
    for (const std::string& probe : findings.probed)
        root.set({"probed", probe}, Value::ofBoolean(true));
    for (const auto& [binary, why] : findings.badBinaries)
        root.set({"bad_binaries", binary}, Value::ofText(why));
    for (const auto& [workaround, decision] : findings.decisions) {
        const Path path{"needed", std::string(idOf(workaround))};
        root.set(extended(path, "origin"), Value::ofText(std::string(originNames.at(size_t(decision.origin)))));
        root.set(extended(path, "limit"), Value::ofSize(decision.limit));
        root.set(extended(path, "reason"), Value::ofText(decision.reason));
    }
    std::string body;
    for (const Value& member : root.items)
        body += fmt::format("{} = {}\n", member.name, formatValue(member));
    return withChecksum(body);
}

Findings parseFindings(std::string_view text)
{
    const Value root = parseToml(checkedBody(text), "");
    const auto member = [](const Value& table, std::string_view key) {
        return table.find(key) ? *table.find(key) : Value::ofSize(0);
    };
    Findings findings;
    findings.loopCap = member(root, "loop_cap").number.bits;
    for (const Value& probe : root.membersOf("probed"))
        findings.probed.insert(probe.name);
    for (const Value& binary : root.membersOf("bad_binaries"))
        findings.badBinaries[binary.name] = binary.asText();
    for (const Value& each : root.membersOf("needed"))
        findings.decisions[workaroundNamed(each.name, {})] = {
            true, static_cast<Decision::Origin>(member(each, "origin").asChoice(originNames)),
            member(each, "reason").asText(), member(each, "limit").number.bits};
    return findings;
}

} // namespace kernlathe
