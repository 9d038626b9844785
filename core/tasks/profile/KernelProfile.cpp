#include "core/tasks/profile/KernelProfile.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

struct Verdict {
    Bound bound = Bound::Unknown;
    std::string why;
};

/// The arithmetic peak for the kernel's mix of floats and doubles.
double roofOf(const KernelProfile& kernel, const DevicePeaks& peaks)
{
    if (peaks.doubleFlops <= 0)
        return peaks.flops;
    return 1 / (kernel.doubleShare / peaks.doubleFlops + (1 - kernel.doubleShare) / peaks.flops);
}

/// The bytes that a GPU moves for the kernel, which are whole sectors.
double sectorBytesOf(const KernelProfile& kernel, const KernelCounts& counts)
{
    const double moved = counts.sumOf([](const SiteCount& each) {
        const auto asked = static_cast<double>(each.bytesIn(AddressSpace::Global));
        return std::max(asked, each.scaled(each.sample.sectors) * sectorBytes);
    });
    return std::min(moved, static_cast<double>(kernel.total.bytes));
}

/// For a kernel far below both roofs: which of them its counted work would meet first.
Verdict modelledVerdict(const KernelProfile& kernel, const KernelCounts& counts, const DevicePeaks& peaks,
                        const Device& device)
{
    // A GPU issues about four instructions of a warp while its cache serves one turn.
    constexpr double operationsInTurn = 4.0 * record::warpLanes;
    const double secondsForAtomic = device.type == DeviceType::Cpu ? 2e-8 : 1e-9;
    const double operations = counts.sumOf(&Arithmetic::operations);
    const double turns = counts.sumOf([](const SiteCount& each) { return each.scaled(each.sample.turns); });
    const double computing = operations / roofOf(kernel, peaks);
    const double moving = sectorBytesOf(kernel, counts) / peaks.bandwidth;
    const double caching = turns * operationsInTurn / peaks.flops;
    const double queued = counts.sumOf([](const SiteCount& each) { return each.queuedAtomics(); });
    if (queued * secondsForAtomic > std::max({computing, moving, caching}))
        return {Bound::Latency,
                "Its atomics on one address would take longer than its operations and its other accesses."};
    if (computing > std::max(moving, caching))
        return {Bound::Compute, "Its operations would take longer than its accesses."};
    return {Bound::Memory, moving >= caching
                               ? "Moving its data would take longer than its operations."
                               : "Its accesses to caches or local memory would take longer than its operations."};
}

Verdict verdictOn(const KernelProfile& kernel, const KernelCounts* counts, const DevicePeaks& peaks,
                  const Device& device)
{
    const double launchMs = kernel.total.ms / static_cast<double>(kernel.total.pieces);
    const double ofBandwidth = kernel.bandwidth() / peaks.bandwidth;
    const double ofArithmetic = kernel.flopRate() / roofOf(kernel, peaks);
    const std::string bandwidth = shareText(kernel.bandwidth(), peaks.bandwidth) + " of the peak bandwidth";
    const std::string arithmetic = shareText(kernel.flopRate(), roofOf(kernel, peaks)) + " of the arithmetic peak";
    if (ofBandwidth >= std::max(0.5, ofArithmetic))
        return {Bound::Memory, fmt::format("It reaches {}.", bandwidth)};
    if (ofArithmetic >= 0.5)
        return {Bound::Compute, fmt::format("It reaches {}.", arithmetic)};
    if (launchMs < 2 * peaks.launchMs)
        return {Bound::Latency, fmt::format("A launch takes {:.2g} ms, and one that does nothing {:.2g} ms.", launchMs,
                                            peaks.launchMs)};
    if (hasTooFewItems(kernel.total, device))
        return {Bound::Latency, "Its launches are too small to keep the device busy."};
    if (!counts)
        return {Bound::Unknown, fmt::format("It reaches {}, and its work could not be counted.", bandwidth)};
    Verdict verdict = modelledVerdict(kernel, *counts, peaks, device);
    verdict.why = fmt::format("It reaches {} and {}. Modelled: {}", bandwidth, arithmetic, verdict.why);
    return verdict;
}

} // namespace

bool hasTooFewItems(const KernelTotal& total, const Device& device)
{
    const uint64_t items = total.items / total.pieces;
    const uint64_t groups = total.groups / total.pieces;
    const uint64_t units = device.computeUnits;
    if (groups > 0 && groups < units)
        return true;
    // A GPU hides its waits behind other warps. A CPU's core only needs some groups, or enough to fill its vectors.
    return device.type == DeviceType::Cpu ? items < 64 * units && groups < 2 * units : items < 128 * units;
}

void judge(KernelProfile& kernel, const KernelCounts* counts, const std::optional<DevicePeaks>& peaks,
           const Device& device)
{
    kernel.bytes = kernel.total.bytes;
    kernel.flops = kernel.total.flops;
    if (counts) {
        const double asked = counts->sumOf([](const SiteCount& each) { return each.bytesIn(AddressSpace::Global); });
        const double flops = counts->sumOf(&Arithmetic::flops);
        kernel.bytes = static_cast<uint64_t>(std::min(static_cast<double>(kernel.bytes), asked));
        kernel.flops = kernel.flops.value_or(flops);
        kernel.doubleShare = flops > 0 ? counts->sumOf(&Arithmetic::doubles) / flops : 0;
    }
    const Verdict verdict = peaks && peaks->bandwidth > 0 && peaks->flops > 0
                                ? verdictOn(kernel, counts, *peaks, device)
                                : Verdict{Bound::Unknown, "The device's peaks were not measured."};
    kernel.bound = verdict.bound;
    kernel.verdict = verdict.why;
}

} // namespace kernlathe
