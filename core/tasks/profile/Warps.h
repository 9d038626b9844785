#pragma once

#include "core/model/Instrumented.h"

#include <span>

// A model of how a GPU runs the recorded work-items: in warps whose lanes go in step, and whose accesses at one site
// make one request to memory.

namespace kernlathe {

constexpr uint64_t sectorBytes = 32;     ///< Global memory moves in sectors,
constexpr uint64_t cacheLineBytes = 128; ///< and a request takes a turn for each cache line.
constexpr uint64_t localBanks = 32;      ///< Each gives one word a turn.
constexpr uint64_t bankBytes = 4;

/// What one work-item did, in order.
struct RecordedLane {
    struct Step {
        uint32_t site = 0;
        uint32_t depth = 0;  ///< Of calls.
        uint64_t offset = 0; ///< Of an access, within its memory.
    };

    std::vector<Step> steps;
    bool isCut = false; ///< It went on after those.
};

/// What the accesses at a site go to.
struct Target {
    AddressSpace space = AddressSpace::Private; ///< Private for what is no access, or none that counts.
    uint64_t id = 0;                            ///< Of the data or the variable; see record::idShift.
    uint64_t size = 0;                          ///< Of all that memory.
    uint64_t first = 0;                         ///< Where the bytes of one access start within its element.
    uint64_t bytes = 0;
};

/// Sums over the times that the recorded warps came to one site, each weighted by the warps that it stands for.
struct SiteSample {
    double visits = 0;
    double lanes = 0;
    std::map<uint32_t, double> idleLanes; ///< By the site at which they parted from the others.
    double splits = 0;                    ///< Visits after which the lanes parted.

    double sectors = 0;
    double fewestSectors = 0; ///< If the same bytes lay side by side.
    double usedSectors = 0;   ///< The parts of those sectors that the warp uses at any time.
    double turns = 0;         ///< One for each cache line, or as many as the busiest bank needs.
    double fewestTurns = 0;
    std::map<int64_t, double> strides; ///< From each lane's address to the next one's.
    double neighbours = 0;             ///< All such pairs. `strides` keeps only the first values that it meets.

    double sharers = 0;                   ///< Of an atomic: the most lanes with one address.
    std::map<uint64_t, double> addresses; ///< Likewise: how many recorded accesses each got, without weights.

    /// 1 if neighbouring work-items' accesses need no more than they must. Unset if no access was recorded.
    std::optional<double> fit() const;
    /// The stride of most neighbours, if there is one.
    std::optional<int64_t> usualStride() const;
};

/// Plays one warp's lanes in step, and adds what they do to `samples`. That and `targets` are indexed by site.
void replayWarp(std::span<const RecordedLane> lanes, double weight, std::span<const Site> sites,
                std::span<const Target> targets, std::vector<SiteSample>& samples);

} // namespace kernlathe
