#include "core/compat/Decisions.h"

#include "core/base/Limits.h"

#include <algorithm>

namespace kernlathe {

std::string_view remedyOf(Workaround workaround)
{
    switch (workaround) {
    case Workaround::PinLimit: return "Moves data through smaller pinned windows, and at last through pageable memory.";
    case Workaround::RecycleContext: return "Renews the context long before the driver would hang.";
    case Workaround::HostClock: return "Times kernels by the host's clock instead of the driver's events.";
    case Workaround::FillByKernel: return "Clears large buffers with a kernel instead of the driver's fill.";
    case Workaround::LargeBuffers: return "Lifts Intel's limit on the size of one buffer.";
    case Workaround::SmallGroups: return "Chooses work-groups small enough for their private memory.";
    case Workaround::KernelGroupLimit:
        return "Allows work-groups up to the device's limit, whatever the driver says of the kernel.";
    case Workaround::DeviceGroupLimit:
        return "Allows work-groups up to the kernel's limit, whatever the driver says of the device.";
    case Workaround::ImageByHost: return "Moves the pixels of an image1d_array_t through the host's memory.";
    case Workaround::VariadicMacros: return "Writes out the uses of variadic macros.";
    case Workaround::BinaryWidth: return "Runs the binary that suits the device, or else builds the sources.";
    case Workaround::NewerStandard: return "Builds kernels that use images as OpenCL C 3.0.";
    case Workaround::StructLayout: return "Measures structs on the device instead of trusting Clang's layout.";
    case Workaround::LegacyQualifiers: return "Drops read_only and write_only from what is no image.";
    case Workaround::Fp64Pragma: return "Adds the pragma that enables double.";
    case Workaround::StaticInline: return "Makes plain inline functions static.";
    case Workaround::StructByBuffer: return "Passes structs in a buffer instead of by value.";
    case Workaround::StructByField:
        return "Copies structs field by field where they are packed, loosely aligned, or changed by a callee.";
    case Workaround::FlattenLogic: return "Replaces && and || by & and |, where that changes no result.";
    case Workaround::CompactDiv64:
        return "Divides 64-bit integers in 32 bits where they fit, and otherwise by one small routine.";
    }
    return "";
}

uint64_t defaultLimitOf(Workaround workaround)
{
    switch (workaround) {
    case Workaround::PinLimit: return 128 * limits::KiB;
    case Workaround::RecycleContext: return 300;
    case Workaround::SmallGroups: return limits::MiB;
    default: return 0;
    }
}

Decisions decisionsByRules(const Rules& rules, const Device& device)
{
    Decisions decisions{{Workaround::BinaryWidth, {true}}, {Workaround::LegacyQualifiers, {true}}};
    for (const Rule& rule : rules) {
        if (!rule.matches(device))
            continue;
        for (const Workaround workaround : rule.workarounds)
            decisions[workaround] = {rule.needed, Decision::Origin::Rule, rule.account(),
                                     rule.limit.value_or(defaultLimitOf(workaround))};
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
        // A limit that was found says what the driver can take; any other only says when the remedy is worth it.
        const Decision* known = ifNeeded(decisions, workaround);
        const bool keepsLimit = known && defaultLimitOf(workaround) != 0;
        const bool isOn = position == Switch::On;
        decisions[workaround] = {isOn, Decision::Origin::User, isOn ? "it is switched on." : "it is switched off.",
                                 keepsLimit ? known->limit : defaultLimitOf(workaround)};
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
