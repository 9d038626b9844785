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

Verdicts verdictsByRules(const Rules& rules, const Device& device)
{
    Verdicts verdicts{{Workaround::BinaryWidth, {true}}, {Workaround::LegacyQualifiers, {true}}};
    for (const Rule& rule : rules) {
        if (!rule.matches(device))
            continue;
        for (const Workaround workaround : rule.workarounds)
            verdicts[workaround] = {rule.needed, Verdict::Origin::Rule, rule.account(),
                                    rule.limit.value_or(defaultLimitOf(workaround))};
    }
    return verdicts;
}

void addVerdicts(Verdicts& verdicts, const Verdicts& found)
{
    for (const auto& [workaround, verdict] : found) {
        const Verdict* known = ifNeeded(verdicts, workaround);
        if (isOpen(verdicts, workaround) && (!known || verdict.limit < known->limit))
            verdicts[workaround] = verdict;
    }
}

Verdicts switched(Verdicts verdicts, const Switches& switches)
{
    for (const Workaround workaround : allWorkarounds()) {
        const Switch position = switches.of(workaround);
        if (position == Switch::Auto)
            continue;
        // A limit that was found says what the driver can take; any other only says when the remedy is worth it.
        const Verdict* known = ifNeeded(verdicts, workaround);
        const bool keepsLimit = known && defaultLimitOf(workaround) != 0;
        const bool isOn = position == Switch::On;
        verdicts[workaround] = {isOn, Verdict::Origin::User, isOn ? "it is switched on." : "it is switched off.",
                                keepsLimit ? known->limit : defaultLimitOf(workaround)};
    }
    return verdicts;
}

const Verdict* ifNeeded(const Verdicts& verdicts, Workaround workaround)
{
    const auto found = verdicts.find(workaround);
    return found != verdicts.end() && found->second.needed ? &found->second : nullptr;
}

bool isOpen(const Verdicts& verdicts, Workaround workaround)
{
    return !verdicts.contains(workaround) || verdicts.at(workaround).needed;
}

Remedies remediesFor(const Verdicts& verdicts)
{
    constexpr uint64_t shortestLife = 4;
    Remedies remedies;
    if (const Verdict* pins = ifNeeded(verdicts, Workaround::PinLimit))
        remedies.pinLimit = Bytes{pins->limit};
    remedies.lowersPinLimit = isOpen(verdicts, Workaround::PinLimit);
    if (const Verdict* recycling = ifNeeded(verdicts, Workaround::RecycleContext))
        remedies.contextLife = std::max(recycling->limit, shortestLife);
    remedies.hostClock = ifNeeded(verdicts, Workaround::HostClock) != nullptr;
    remedies.ignoresKernelGroupLimit = ifNeeded(verdicts, Workaround::KernelGroupLimit) != nullptr;
    remedies.ignoresDeviceGroupLimit = ifNeeded(verdicts, Workaround::DeviceGroupLimit) != nullptr;
    remedies.imagesByHost = ifNeeded(verdicts, Workaround::ImageByHost) != nullptr;
    if (const Verdict* fills = ifNeeded(verdicts, Workaround::FillByKernel))
        remedies.fillByKernelFrom = Bytes{fills->limit};
    return remedies;
}

} // namespace kernlathe
