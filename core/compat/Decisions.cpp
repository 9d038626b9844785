#include "core/compat/Decisions.h"

#include <algorithm>

namespace kernlathe {

Decisions decisionsByRules(const Rules& rules, const Device& device)
{
    Decisions decisions;
    for (const Workaround workaround : allWorkarounds()) {
        if (infoOf(workaround).isOnByDefault)
            decisions[workaround] = {true};
    }
    for (const Rule& rule : rules) {
        if (!rule.matches(device))
            continue;
        for (const Workaround workaround : rule.workarounds)
            decisions[workaround] = {rule.needed, Decision::Origin::Rule, rule.account(),
                                     rule.limit.value_or(infoOf(workaround).defaultLimit)};
    }
    return decisions;
}

void addDecisions(Decisions& decisions, const Decisions& found)
{
    for (const auto& [workaround, decision] : found) {
        const Decision* known = ifNeeded(decisions, workaround);
        if (isOpen(decisions, workaround) && (!known || decision.limit < known->limit))
            decisions[workaround] = decision;
    }
}

Decisions switched(Decisions decisions, const Switches& switches)
{
    for (const Workaround workaround : allWorkarounds()) {
        const Switch position = switches.of(workaround);
        if (position == Switch::Auto)
            continue;
        // Where a workaround needs a limit, that is what the driver can take, and it is kept. Other limits only say
        // from which size on the workaround is worth using, and the user wants it at every size.
        const Decision* known = ifNeeded(decisions, workaround);
        const bool keepsLimit = known && infoOf(workaround).defaultLimit != 0;
        const bool isOn = position == Switch::On;
        decisions[workaround] = {isOn, Decision::Origin::User, isOn ? "it is switched on." : "it is switched off.",
                                 keepsLimit ? known->limit : infoOf(workaround).defaultLimit};
    }
    return decisions;
}

const Decision* ifNeeded(const Decisions& decisions, Workaround workaround)
{
    const auto found = decisions.find(workaround);
    return found != decisions.end() && found->second.needed ? &found->second : nullptr;
}

bool isOpen(const Decisions& decisions, Workaround workaround)
{
    return !decisions.contains(workaround) || decisions.at(workaround).needed;
}

Remedies remediesFor(const Decisions& decisions)
{
    constexpr uint64_t shortestLife = 4;
    Remedies remedies;
    if (const Decision* pins = ifNeeded(decisions, Workaround::PinLimit))
        remedies.pinLimit = Bytes{pins->limit};
    remedies.lowersPinLimit = isOpen(decisions, Workaround::PinLimit);
    if (const Decision* recycling = ifNeeded(decisions, Workaround::RecycleContext))
        remedies.contextLife = std::max(recycling->limit, shortestLife);
    remedies.hostClock = ifNeeded(decisions, Workaround::HostClock) != nullptr;
    remedies.ignoresKernelGroupLimit = ifNeeded(decisions, Workaround::KernelGroupLimit) != nullptr;
    remedies.ignoresDeviceGroupLimit = ifNeeded(decisions, Workaround::DeviceGroupLimit) != nullptr;
    remedies.imagesByHost = ifNeeded(decisions, Workaround::ImageByHost) != nullptr;
    if (const Decision* fills = ifNeeded(decisions, Workaround::FillByKernel))
        remedies.fillByKernelFrom = Bytes{fills->limit};
    return remedies;
}

} // namespace kernlathe
