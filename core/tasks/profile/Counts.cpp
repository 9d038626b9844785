#include "core/tasks/profile/Counts.h"

#include "core/compat/Recovery.h"
#include "core/tasks/instrumented/InstrumentedJob.h"

#include <cmath>
#include <numeric>

namespace kernlathe {
namespace {

/// What is known of one kernel, by site.
struct Tally {
    std::vector<uint64_t> executions;
    std::vector<Target> targets;
    std::vector<SiteSample> samples;
    bool isSampled = false;
    bool hasCutLanes = false;
};

class SiteCounter {
public:
    SiteCounter(const Job& job, const KernelTotals& totals, const Device& device, const TaskContext& context)
        : m_job(job, Instruments::Profile, device, context), m_program(*m_job.program()), m_layout(m_program),
          m_mostCounts(device.type == DeviceType::Cpu ? 1e8 : 4e8)
    {
        for (const std::string& kernel : m_program.kernels)
            m_question.samplings[kernel] = {totals.contains(kernel) ? totals.at(kernel).pieces : 0, thinnest};
    }

    /// The first run counts a few work-groups, which shows how many the second can afford. A lane's record may end in
    /// a long loop, so later runs also start recording at busy sites that no lane has reached.
    Counts run()
    {
        constexpr int mostRuns = 3;
        for (int run = 0; run < mostRuns && (run == 0 || planNextRun(run)); ++run) {
            if (const Report& report = m_job.run(m_question); !report.finished())
                throw Error(report.status, "the instrumented program failed: " + symptomOf(report));
            for (uint64_t index = 0; const auto& [kernel, sampling] : m_question.samplings) {
                const uint64_t part = m_layout.partOf(index++);
                if (run == 0 || sampling.countsEvery != thinnest)
                    readCounts(part, m_tallies[kernel]);
                if (run == 0 || sampling.firstSite != 0)
                    readWarps(part, m_tallies[kernel]);
            }
        }
        Counts counts{m_job.program(), {}, m_program.gaps};
        for (auto& [kernel, tally] : m_tallies)
            counts.kernels[kernel] = countsOf(std::move(tally));
        if (const std::string difference = m_job.differenceFromPlain(); !difference.empty())
            counts.remarks.push_back({{}, Severity::Warning, difference + " The counts may be off too."});
        return counts;
    }

private:
    static constexpr uint64_t thinnest = uint64_t{1} << 31;

    static double sumOf(const Tally& tally)
    {
        return std::reduce(tally.executions.begin(), tally.executions.end(), 0.0);
    }

    bool planNextRun(int run)
    {
        double all = 0;
        for (const auto& [kernel, tally] : m_tallies)
            all += sumOf(tally);
        const auto every = static_cast<uint64_t>(std::clamp(std::ceil(all / m_mostCounts), 1.0, double{thinnest}));
        bool isWanted = false;
        for (auto& [kernel, sampling] : m_question.samplings) {
            const Tally& tally = m_tallies.at(kernel);
            sampling.countsEvery = run == 1 && tally.isSampled ? every : thinnest;
            sampling.firstSite = tally.hasCutLanes ? busiestUnreached(tally) : 0;
            isWanted = isWanted || sampling.countsEvery != thinnest || sampling.firstSite != 0;
        }
        return isWanted;
    }

    /// A loop, for all lanes that run it start there together. 0 if there is none that matters.
    uint64_t busiestUnreached(const Tally& tally) const
    {
        uint64_t busiest = 0;
        for (uint64_t site = 1; site < m_layout.sites; ++site) {
            if (m_program.sites[site].role == Site::Role::Loop && tally.samples[site].visits == 0 &&
                tally.executions[site] > tally.executions[busiest])
                busiest = site;
        }
        return static_cast<double>(tally.executions[busiest]) > sumOf(tally) / 200 ? busiest : 0;
    }

    void readCounts(uint64_t part, Tally& tally) const
    {
        tally.isSampled = m_job.word(part + record::IsSampled) != 0;
        tally.executions.assign(m_layout.sites, 0);
        for (uint64_t at = 0; at < record::countCopies * m_layout.sites; ++at)
            tally.executions[at % m_layout.sites] += m_job.word(part + m_layout.counts + at);
    }

    Target targetOf(const Site& site, uint64_t bounds) const
    {
        if (site.kind != Site::Kind::Access && site.kind != Site::Kind::Pixel)
            return {};
        const Type& type = m_program.types.at(site.type);
        Target target{site.space, bounds >> record::idShift, bounds & record::sizeMask, 0, type.size};
        const Data* data = dataOf(target);
        if (site.space == AddressSpace::Private && target.id != 0) // A generic pointer.
            target.space = data ? AddressSpace::Global : m_program.variables.at(target.id).space;
        if (site.kind == Site::Kind::Pixel && data)
            target.bytes = data->shape.element.size;
        if (site.lanes != 0 && type.kind == Type::Kind::Vector) {
            target.first = std::countr_zero(site.lanes) * sizeOf(type.scalar);
            target.bytes = std::bit_width(site.lanes) * sizeOf(type.scalar) - target.first;
        }
        return target;
    }

    const Data* dataOf(const Target& target) const
    {
        const std::vector<Data>& data = m_job.plan().data;
        return target.id - record::firstDataId < data.size() ? &data[target.id - record::firstDataId] : nullptr;
    }

    RecordedLane laneAt(uint64_t start) const
    {
        const uint64_t count = m_job.word(start + record::Steps);
        RecordedLane lane{{}, count > m_layout.steps};
        for (uint64_t i = 0; i < std::min(count, m_layout.steps); ++i) {
            const uint64_t word = m_job.word(start + record::LaneWords + i);
            lane.steps.push_back({static_cast<uint32_t>(word & ((1U << record::depthShift) - 1)),
                                  static_cast<uint32_t>(word >> record::depthShift & 15), word >> record::offsetShift});
            if (lane.steps.back().site >= m_layout.sites)
                throw Error(Status::DeviceError, "the record of the instrumented run is damaged.");
        }
        return lane;
    }

    void readWarps(uint64_t part, Tally& tally) const
    {
        tally.samples.resize(m_layout.sites);
        tally.targets.resize(m_layout.sites);
        for (uint64_t site = 1; site < m_layout.sites; ++site) {
            if (tally.targets[site].id == 0)
                tally.targets[site] = targetOf(m_program.sites[site], m_job.word(part + m_layout.bounds + site));
        }
        tally.hasCutLanes = false;
        for (uint64_t warp = 0, start = part + m_layout.lanes; warp < record::recordedWarps; ++warp) {
            std::vector<RecordedLane> lanes;
            uint64_t weight = 0;
            for (; lanes.size() < record::warpLanes; start += record::LaneWords + m_layout.steps) {
                weight = std::max(weight, m_job.word(start + record::Weight));
                tally.hasCutLanes = lanes.emplace_back(laneAt(start)).isCut || tally.hasCutLanes;
            }
            replayWarp(lanes, static_cast<double>(weight), m_program.sites, tally.targets, tally.samples);
        }
    }

    KernelCounts countsOf(Tally tally) const
    {
        KernelCounts counts{{}, tally.isSampled};
        for (uint32_t site = 1; site < m_layout.sites; ++site) {
            const Target& target = tally.targets[site];
            const Data* data = dataOf(target);
            if (tally.executions[site] > 0)
                counts.sites.push_back({&m_program.sites[site], site, tally.executions[site], target,
                                        data ? data->name : m_program.variables.at(target.id).name,
                                        std::move(tally.samples[site])});
        }
        return counts;
    }

    InstrumentedJob m_job;
    const Instrumented& m_program;
    record::ProfileLayout m_layout;
    double m_mostCounts; ///< Each takes an atomic. So many take about a second.
    Question m_question;
    std::map<std::string, Tally> m_tallies;
};

} // namespace

uint64_t SiteCount::bytesIn(AddressSpace space) const
{
    if (site->role == Site::Role::Copy)
        return executions;
    const AddressSpace own = target.space == AddressSpace::Constant ? AddressSpace::Global : target.space;
    return own == space ? executions * target.bytes * (site->access == Access::ReadWrite ? 2 : 1) : 0;
}

double SiteCount::queuedAtomics() const
{
    double all = 0;
    double collisions = 0;
    for (const auto& [address, count] : sample.addresses) {
        all += count;
        collisions += count * (count - 1);
    }
    return all > 1 && target.space == AddressSpace::Global
               ? collisions / (all * (all - 1)) * static_cast<double>(executions)
               : 0;
}

Counts countSites(const Job& job, const KernelTotals& totals, const Device& device, const TaskContext& context)
{
    return SiteCounter(job, totals, device, context).run();
}

} // namespace kernlathe
