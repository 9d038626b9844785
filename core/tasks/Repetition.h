#pragma once

#include "core/runner/ProjectRunner.h"

namespace kernlathe {

/// The plan with its split steps in one piece each, unless they state a chunk or do not fit.
Plan inOnePiece(const Plan& plan, const Device& device);

/// Throws an Error with the report's status and its first error, unless it is Ok.
void throwIfFailed(const Report& report);

/// Makes the next run of the plan upload all its inputs, as if they were new.
void renewInputs(const Plan& plan);

/// For timing only. Jobs without results of their own write to the same buffers of the worker, so none has luckier
/// ones.
Job withoutResults(const Job& job);

/// A job that is run for its kernels' time alone, with its data on the device. It does the steps several times, each on
/// a set of data of its own, so that no launch finds its data in a cache.
class Rotation {
public:
    /// The most memory for all further sets together. It is more than any device's cache holds.
    static constexpr uint64_t bytes = 256 * limits::MiB;

    /// Enough sets to outgrow a cache, unless the data is tiny or its kernels are too slow for a cache to matter.
    static uint64_t setsFor(const Plan& plan, const Device& device, double kernelMs);

    /// The further sets of data that lies in the host's memory. Rotations that share them work on the same memory.
    class Copies {
    public:
        explicit Copies(Allocator allocate) : m_allocate(std::move(allocate)) {}

        MemoryPtr of(const MemoryPtr& original, const std::string& name);

    private:
        struct Copy {
            MemoryPtr original;
            MemoryPtr memory;
        };

        Allocator m_allocate;
        std::map<std::string, Copy> m_copies;
    };

    /// Split steps run in one piece where inOnePiece allows it.
    Rotation(const Job& job, const Device& device, uint64_t sets, Copies& copies);

    const Job& job() const { return m_job; }
    double kernelMsOf(const Report& report) const { return report.timings.kernelMs / static_cast<double>(m_sets); }
    /// Of one set.
    KernelTotals totalsOf(const Report& report) const;

private:
    Job m_job;
    uint64_t m_sets;
};

} // namespace kernlathe
