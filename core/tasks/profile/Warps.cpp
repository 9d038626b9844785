#include "core/tasks/profile/Warps.h"

#include "core/base/Units.h"

#include <numeric>
#include <unordered_map>

namespace kernlathe {
namespace {

/// The distinct blocks of that size which accesses at those offsets touch.
std::vector<uint64_t> blocksOf(const std::vector<uint64_t>& offsets, uint64_t bytes, uint64_t blockBytes)
{
    std::vector<uint64_t> blocks;
    for (const uint64_t offset : offsets) {
        for (uint64_t block = offset / blockBytes; block <= (offset + bytes - 1) / blockBytes; ++block)
            blocks.push_back(block);
    }
    std::ranges::sort(blocks);
    blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
    return blocks;
}

double blocksFor(uint64_t count, uint64_t each)
{
    const uint64_t blocks = roundUp(count, each) / each;
    return static_cast<double>(blocks);
}

class WarpReplay {
public:
    WarpReplay(std::span<const RecordedLane> lanes, double weight, std::span<const Site> sites,
               std::span<const Target> targets, std::vector<SiteSample>& samples)
        : m_weight(weight), m_sites(sites), m_targets(targets), m_samples(samples)
    {
        for (const RecordedLane& lane : lanes) {
            if (!lane.steps.empty())
                m_lanes.push_back({&lane});
            std::ranges::for_each(lane.steps, [this](const Step& step) { noteUse(step); });
        }
    }

    void run()
    {
        // What follows the end of a lane's record is unknown, so the replay ends there.
        while (std::ranges::none_of(m_lanes, [](const Cursor& lane) { return !lane.step() && lane.record->isCut; })) {
            const Step* first = nullptr;
            for (const Cursor& lane : m_lanes) {
                if (const Step* step = lane.step(); step && (!first || turnOf(*step) < turnOf(*first)))
                    first = step;
            }
            if (!first)
                return;
            visit(*first);
        }
    }

private:
    using Step = RecordedLane::Step;

    struct Cursor {
        const RecordedLane* record = nullptr;
        size_t next = 0;
        std::array<uint32_t, 16> lastStatement{}; ///< At each depth.
        uint32_t partedAt = 0;

        const Step* step() const { return next < record->steps.size() ? &record->steps[next] : nullptr; }
    };

    /// Lanes in a call go before those that wait for it.
    std::tuple<int64_t, uint32_t, uint32_t> turnOf(const Step& step) const
    {
        return {-int64_t{step.depth}, m_sites[step.site].order, step.site};
    }

    static bool isAt(const Step* step, const Step* other)
    {
        return step && other ? step->site == other->site && step->depth == other->depth : step == other;
    }

    static uint64_t keyOf(const Target& target, uint64_t sector) { return target.id << record::idShift | sector; }

    void noteUse(const Step& step)
    {
        const Target& target = m_targets[step.site];
        if (target.space != AddressSpace::Global || !isRequest(step.site))
            return;
        const uint64_t end = step.offset + target.first + target.bytes;
        for (uint64_t at = step.offset + target.first; at < end;) {
            const uint64_t count = std::min(end - at, sectorBytes - at % sectorBytes);
            m_used[keyOf(target, at / sectorBytes)] |= ((uint64_t{1} << count) - 1) << at % sectorBytes;
            at += count;
        }
    }

    bool isRequest(uint32_t site) const
    {
        return m_sites[site].kind == Site::Kind::Access && m_sites[site].role != Site::Role::Copy &&
               m_targets[site].bytes > 0 && m_targets[site].bytes <= record::largestValue;
    }

    void visit(const Step& at)
    {
        SiteSample& sample = m_samples[at.site];
        const Site::Kind kind = m_sites[at.site].kind;
        std::vector<Cursor*> active;
        std::vector<uint64_t> offsets;
        for (Cursor& lane : m_lanes) {
            if (!isAt(lane.step(), &at)) {
                sample.idleLanes[lane.partedAt] += m_weight;
                continue;
            }
            active.push_back(&lane);
            offsets.push_back(lane.step()->offset + m_targets[at.site].first);
            if (kind != Site::Kind::Access && kind != Site::Kind::Pixel)
                lane.lastStatement.at(at.depth) = at.site;
            ++lane.next;
        }
        sample.visits += m_weight;
        sample.lanes += m_weight * static_cast<double>(active.size());
        if (isRequest(at.site))
            addRequest(at.site, offsets);
        noteParting(active, at.depth);
    }

    /// A condition may call a function. The lanes then part after its last step, at the caller's depth.
    void noteParting(const std::vector<Cursor*>& active, uint32_t depth)
    {
        bool goTogether = true;
        uint32_t deepest = 1;
        for (const Cursor* lane : active) {
            if (!lane->step() && lane->record->isCut)
                return;
            goTogether = goTogether && isAt(lane->step(), active[0]->step());
            deepest = std::max(deepest, lane->step() ? lane->step()->depth : 1);
        }
        if (goTogether)
            return;
        const uint32_t site = active[0]->lastStatement.at(std::min(depth, deepest));
        m_samples[site].splits += m_weight;
        for (Cursor* lane : active)
            lane->partedAt = site;
    }

    void addRequest(uint32_t site, const std::vector<uint64_t>& offsets)
    {
        constexpr size_t mostStrides = 32;
        const Target& target = m_targets[site];
        SiteSample& sample = m_samples[site];
        for (size_t i = 1; i < offsets.size(); ++i) {
            const auto stride = static_cast<int64_t>(offsets[i] - offsets[i - 1]);
            if (sample.strides.size() < mostStrides || sample.strides.contains(stride))
                sample.strides[stride] += m_weight;
            sample.neighbours += m_weight;
        }
        if (target.space == AddressSpace::Global)
            addGlobal(target, offsets, sample);
        else if (target.space == AddressSpace::Local)
            addLocal(target, offsets, sample);
        if (m_sites[site].role != Site::Role::Atomic)
            return;
        ptrdiff_t most = 0;
        for (const uint64_t offset : offsets) {
            most = std::max(most, std::ranges::count(offsets, offset));
            ++sample.addresses[offset];
        }
        sample.sharers += m_weight * static_cast<double>(most);
    }

    void addGlobal(const Target& target, const std::vector<uint64_t>& offsets, SiteSample& sample)
    {
        const uint64_t wanted = blocksOf(offsets, 1, 1).size() * target.bytes;
        const std::vector<uint64_t> sectors = blocksOf(offsets, target.bytes, sectorBytes);
        const auto touched = static_cast<double>(sectors.size());
        const auto lines = static_cast<double>(blocksOf(offsets, target.bytes, cacheLineBytes).size());
        sample.sectors += m_weight * touched;
        sample.fewestSectors += m_weight * std::min(touched, blocksFor(wanted, sectorBytes));
        sample.turns += m_weight * lines;
        sample.fewestTurns += m_weight * std::min(lines, blocksFor(wanted, cacheLineBytes));
        for (const uint64_t sector : sectors)
            sample.usedSectors += m_weight * std::popcount(m_used.at(keyOf(target, sector))) / double{sectorBytes};
    }

    /// Lanes that want the same word get it in one turn.
    void addLocal(const Target& target, const std::vector<uint64_t>& offsets, SiteSample& sample) const
    {
        const std::vector<uint64_t> words = blocksOf(offsets, target.bytes, bankBytes);
        std::array<int, localBanks> banks{};
        for (const uint64_t word : words)
            ++banks.at(word % localBanks);
        sample.turns += m_weight * std::ranges::max(banks);
        sample.fewestTurns += m_weight * blocksFor(words.size(), localBanks);
    }

    double m_weight;
    std::span<const Site> m_sites;
    std::span<const Target> m_targets;
    std::vector<SiteSample>& m_samples;
    std::vector<Cursor> m_lanes;
    std::unordered_map<uint64_t, uint64_t> m_used; ///< A bit for each byte of a sector.
};

} // namespace

std::optional<double> SiteSample::fit() const
{
    if (turns == 0)
        return std::nullopt;
    return sectors > 0 ? fewestSectors / sectors : fewestTurns / turns;
}

std::optional<int64_t> SiteSample::usualStride() const
{
    const auto most = std::ranges::max_element(strides, {}, [](const auto& entry) { return entry.second; });
    return most != strides.end() && most->second >= 0.6 * neighbours ? std::optional(most->first) : std::nullopt;
}

void replayWarp(std::span<const RecordedLane> lanes, double weight, std::span<const Site> sites,
                std::span<const Target> targets, std::vector<SiteSample>& samples)
{
    WarpReplay(lanes, weight, sites, targets, samples).run();
}

} // namespace kernlathe
