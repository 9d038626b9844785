#pragma once

#include "core/tasks/Task.h"
#include "core/tasks/profile/Warps.h"

namespace kernlathe {

/// What happened at one site, over all launches of one kernel.
struct SiteCount {
    const Site* site = nullptr;
    uint32_t index = 0;
    uint64_t executions = 0;
    Target target;
    std::string memory; ///< The name of the target.
    SiteSample sample;

    /// Turns a sum of the sample into one over all executions. It gives 0 if no recorded warp came here.
    double scaled(double sum) const
    {
        return sample.lanes > 0 ? sum / sample.lanes * static_cast<double>(executions) : 0;
    }
    /// The bytes that the work-items asked for, in that address space. Constant memory counts as global.
    uint64_t bytesIn(AddressSpace space) const;
    /// Of an atomic in global memory: how many of its executions have the address of a typical one. Otherwise 0.
    double queuedAtomics() const;
};

struct KernelCounts {
    std::vector<SiteCount> sites; ///< Those that ran.
    bool isSampled = false;       ///< The executions are scaled from some of the work-groups.

    template <typename Measure>
    double sumOf(Measure measure) const
    {
        double sum = 0;
        for (const SiteCount& each : sites)
            sum += static_cast<double>(measure(each));
        return sum;
    }
    /// Of that part of each statement's arithmetic.
    double sumOf(uint32_t Arithmetic::* part) const
    {
        return sumOf([part](const SiteCount& each) {
            return static_cast<double>(each.executions) * (each.site->arithmetic.*part);
        });
    }
};

struct Counts {
    std::shared_ptr<const Instrumented> program; ///< Holds the sites.
    std::map<std::string, KernelCounts> kernels;
    Diagnostics remarks;
};

/// Runs an instrumented copy of the job, up to three times. `totals` are those of a plain run. Throws an Error whose
/// sentence can follow "because".
Counts countSites(const Job& job, const KernelTotals& totals, const Device& device, const TaskContext& context);

} // namespace kernlathe
