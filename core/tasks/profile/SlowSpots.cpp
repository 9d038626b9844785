#include "core/tasks/profile/SlowSpots.h"

#include "core/base/Text.h"

#include <fmt/core.h>

#include <cmath>

namespace kernlathe {
namespace {

/// A line that has less of its kernel's work of some kind is not worth a finding.
constexpr double worthwhileShare = 0.1;

std::string nameOfMemory(const SiteCount& access)
{
    return access.memory.empty() ? "memory" : "'" + access.memory + "'";
}

std::string patternOf(const SiteCount& access)
{
    const char* verb = access.site->access == Access::Read    ? "read"
                       : access.site->access == Access::Write ? "write"
                                                              : "update";
    const std::optional<int64_t> stride = access.sample.usualStride();
    return fmt::format("Neighbouring work-items {} {} {}", verb, nameOfMemory(access),
                       stride && *stride != 0 ? fmt::format("{} bytes apart", std::abs(*stride))
                                              : "at scattered places");
}

bool isStrided(const SiteCount& access)
{
    // Such a table stays in the nearest cache.
    constexpr uint64_t smallTable = 32 * limits::KiB;
    const SiteSample& sample = access.sample;
    if (access.target.space != AddressSpace::Global || sample.sectors == 0 || access.site->role == Site::Role::Atomic ||
        (!sample.usualStride() && access.target.size <= smallTable))
        return false;
    const bool takesManyTurns = sample.turns >= 7.5 * sample.visits && sample.turns >= 4 * sample.fewestTurns;
    const bool wastesSectors = sample.usedSectors <= 0.55 * sample.sectors &&
                               sample.sectors >= 1.9 * sample.fewestSectors &&
                               sample.sectors - sample.fewestSectors >= 3 * sample.visits;
    return takesManyTurns || wastesSectors;
}

bool hasConflicts(const SiteCount& access)
{
    return access.target.space == AddressSpace::Local && access.site->role != Site::Role::Atomic &&
           access.sample.turns > 0 && access.sample.turns >= 1.75 * access.sample.fewestTurns;
}

class SpotFinder {
public:
    SpotFinder(const KernelProfile& kernel, const KernelCounts& counts, std::vector<SlowSpot>& spots)
        : m_kernel(kernel), m_counts(counts), m_spots(spots)
    {
    }

    void findStrides()
    {
        const auto sectors = [](const SiteCount& each) { return each.scaled(each.sample.sectors); };
        for (const auto& [access, share] : worstLines(isStrided, sectors)) {
            const SiteSample& sample = access->sample;
            add("strided-access", *access,
                fmt::format(
                    "{}. On a GPU, a warp touches {:.3g} sectors of {} bytes here where {:.3g} would do, and this "
                    "line has {} of the kernel's sectors.",
                    patternOf(*access), sample.sectors / sample.visits, sectorBytes,
                    sample.fewestSectors / sample.visits, shareText(share, 1)),
                "Let get_global_id(0) choose neighbouring elements: swap the indices, give each field an array of its "
                "own, or pass a tile through local memory.");
        }
    }

    void findConflicts()
    {
        const auto turns = [](const SiteCount& each) {
            return each.target.space == AddressSpace::Local ? each.scaled(each.sample.turns) : 0;
        };
        for (const auto& [access, share] : worstLines(hasConflicts, turns)) {
            const SiteSample& sample = access->sample;
            add("bank-conflict", *access,
                fmt::format(
                    "{}, so several need the same of the {} banks. On a GPU, a warp takes {:.3g} turns here where "
                    "{:.3g} would do, and this line has {} of the kernel's turns in local memory.",
                    patternOf(*access), localBanks, sample.turns / sample.visits, sample.fewestTurns / sample.visits,
                    shareText(share, 1)),
                "Pad each row of the array by one element, or let neighbours use neighbouring words.");
        }
    }

    void findDivergence()
    {
        constexpr double worthwhileIdleness = 0.15;
        double laneTime = 0;
        std::map<uint32_t, double> idleTime;
        for (const SiteCount& each : m_counts.sites) {
            const double cost = each.site->role == Site::Role::Copy ? 0 : 1.0 + each.site->arithmetic.operations;
            laneTime += cost * static_cast<double>(each.executions);
            for (const auto& [branch, lanes] : each.sample.idleLanes) {
                idleTime[branch] += cost * each.scaled(lanes);
                laneTime += cost * each.scaled(lanes);
            }
        }
        for (const SiteCount& branch : m_counts.sites) {
            const Site::Role role = branch.site->role;
            const double share = idleTime[branch.index] / laneTime;
            if ((role != Site::Role::Branch && role != Site::Role::Loop) || share < worthwhileIdleness)
                continue;
            const std::string cost = fmt::format(
                "On a GPU, {} of the kernel's lane time is spent waiting for the others.", shareText(share, 1));
            if (role == Site::Role::Loop)
                add("divergent-branch", branch,
                    "Neighbouring work-items leave this loop after different numbers of rounds. " + cost,
                    "Give neighbours equal work, for instance by sorting it.");
            else
                add("divergent-branch", branch,
                    fmt::format("The lanes of a warp go different ways here in {} of its visits. {}",
                                shareText(std::min(branch.sample.splits, branch.sample.visits), branch.sample.visits),
                                cost),
                    "Arrange the work so that 32 neighbours decide alike, or move what both ways share out of them.");
        }
    }

    void findContention()
    {
        constexpr double longQueue = 64;
        const bool usesLocal =
            m_counts.sumOf([](const SiteCount& each) { return each.bytesIn(AddressSpace::Local); }) > 0;
        const auto queueOf = [&](const SiteCount& each) {
            return each.queuedAtomics() / static_cast<double>(m_kernel.total.pieces);
        };
        const auto isContended = [&](const SiteCount& each) {
            // A group that adds its own table to the global one has done what the advice says.
            const bool merges = usesLocal && each.sample.sharers <= each.sample.visits;
            return !merges && queueOf(each) >= longQueue;
        };
        const auto accesses = [](const SiteCount& each) {
            return each.target.space == AddressSpace::Global ? static_cast<double>(each.executions) : 0;
        };
        for (const auto& [atomic, share] : worstLines(isContended, accesses))
            add("atomic-contention", *atomic,
                fmt::format(
                    "About {} atomics of a launch go to one address of {}, and up to {:.3g} lanes of a warp at once. A "
                    "GPU does them one after another. They are {} of the kernel's accesses to global memory.",
                    roughly(queueOf(*atomic)), nameOfMemory(*atomic), atomic->sample.sharers / atomic->sample.visits,
                    shareText(share, 1)),
                "Add up in private or local memory first, and make one atomic for each work-group.");
    }

    void findDoubles(const std::optional<DevicePeaks>& peaks)
    {
        const auto flops = [](const SiteCount& each) {
            return static_cast<double>(each.executions) * each.site->arithmetic.flops;
        };
        const auto hasDoubles = [](const SiteCount& each) { return each.site->arithmetic.doubles > 0; };
        if (m_kernel.doubleShare < worthwhileShare)
            return;
        std::string evidence =
            fmt::format("{} of the kernel's flops are in double precision.", shareText(m_kernel.doubleShare, 1));
        if (peaks && peaks->doubleFlops > 0)
            evidence += fmt::format(" This device does {} in doubles, and {} in floats.", flopsText(peaks->doubleFlops),
                                    flopsText(peaks->flops));
        for (const auto& [statement, share] : worstLines(hasDoubles, flops, 0)) {
            add("double-arithmetic", *statement, evidence,
                statement->site->arithmetic.promotesFloat
                    ? "A float becomes a double on this line: end constants with f, as in 0.5f."
                    : "Use float where its seven digits are enough.",
                true);
        }
    }

private:
    /// Of the lines on which `isSlow` holds, those with the most `work`: their worst site and their share of all work.
    template <typename Test, typename Measure>
    std::vector<std::pair<const SiteCount*, double>> worstLines(Test isSlow, Measure work,
                                                                double least = worthwhileShare) const
    {
        constexpr size_t mostLines = 3;
        const double all = m_counts.sumOf(work);
        std::map<std::pair<std::string, int>, std::pair<const SiteCount*, double>> lines;
        double together = 0;
        for (const SiteCount& each : m_counts.sites) {
            if (!isSlow(each))
                continue;
            auto& [worst, share] = lines[{each.site->place.file, each.site->place.line}];
            worst = worst && work(*worst) >= work(each) ? worst : &each;
            share += work(each) / all;
            together += work(each) / all;
        }
        std::vector<std::pair<const SiteCount*, double>> found;
        std::ranges::transform(lines, std::back_inserter(found), [](const auto& line) { return line.second; });
        std::ranges::stable_sort(found, std::greater(), [](const auto& line) { return line.second; });
        // An unrolled loop spreads one fault over many lines.
        while (found.size() > mostLines ||
               (!found.empty() && (found.size() == 1 ? together < least : found.back().second < worthwhileShare)))
            found.pop_back();
        return found;
    }

    void add(const std::string& id, const SiteCount& at, std::string evidence, std::string advice,
             bool isMeasured = false)
    {
        const Place& place = at.site->place;
        if (std::ranges::none_of(m_spots, [&](const SlowSpot& known) {
                return known.id == id && known.place.file == place.file && known.place.line == place.line;
            }))
            m_spots.push_back({id, m_kernel.name, place, isMeasured, std::move(evidence), std::move(advice)});
    }

    const KernelProfile& m_kernel;
    const KernelCounts& m_counts;
    std::vector<SlowSpot>& m_spots;
};

SlowSpot tooFewItems(const KernelProfile& kernel, const Device& device)
{
    const KernelTotal& total = kernel.total;
    const std::string groups = total.groups == 0 ? "" : " in " + counted(total.groups / total.pieces, "work-group");
    return {
        "too-few-items",
        kernel.name,
        kernel.place,
        false,
        fmt::format("A launch has {}{}, which leaves much of this device's {} idle. The kernel takes {} of the time.",
                    counted(total.items / total.pieces, "work-item"), groups,
                    counted(device.computeUnits, "compute unit"), shareText(kernel.share, 1)),
        "Give each work-item less to do and launch more of them, in more work-groups, or do several problems in one "
        "launch."};
}

} // namespace

std::vector<SlowSpot> slowSpotsOf(const KernelProfile& kernel, const KernelCounts* counts,
                                  const std::optional<DevicePeaks>& peaks, const Device& device)
{
    std::vector<SlowSpot> spots;
    if (hasTooFewItems(kernel.total, device) && kernel.share >= 2 * worthwhileShare)
        spots.push_back(tooFewItems(kernel, device));
    // Nothing that is done to a kernel with less of the time could be measured.
    if (counts && kernel.share >= 0.02) {
        SpotFinder finder(kernel, *counts, spots);
        finder.findStrides();
        finder.findConflicts();
        finder.findDivergence();
        finder.findContention();
        finder.findDoubles(peaks);
    }
    return spots;
}

std::optional<SlowSpot> slowTransfers(const Report& hostToHost, const KernelProfile& longest)
{
    const Timings& ms = hostToHost.timings;
    // Less takes as long as a transfer of nothing.
    constexpr uint64_t leastBytes = 64 * limits::KiB;
    if (ms.uploadMs + ms.downloadMs <= ms.kernelMs ||
        hostToHost.bytesUploaded + hostToHost.bytesDownloaded < leastBytes)
        return std::nullopt;
    return SlowSpot{
        "transfer-bound",
        longest.name,
        longest.place,
        true,
        fmt::format("Moving {} bytes up and {} down takes {:.3g} ms, and the kernels take {:.3g} ms.",
                    roughly(static_cast<double>(hostToHost.bytesUploaded)),
                    roughly(static_cast<double>(hostToHost.bytesDownloaded)), ms.uploadMs + ms.downloadMs, ms.kernelMs),
        "Make the inputs on the device, bring back less, or do more steps while the data is there. Pinned memory "
        "moves faster, and a split step overlaps its transfers."};
}

std::string roughly(double count)
{
    for (const auto& [unit, name] :
         {std::pair(1e12, "trillion"), std::pair(1e9, "billion"), std::pair(1e6, "million")}) {
        if (count >= unit * 0.9995)
            return fmt::format("{:.3g} {}", count / unit, name);
    }
    return fmt::format("{:.0f}", count);
}

} // namespace kernlathe
