#pragma once

#include "core/compat/Probes.h"

namespace kernlathe {

/// Builds a plan of one launch, whose kernel's first parameter is a buffer of uint that it may read and write.
class ProbePlan {
public:
    ProbePlan(const ProbeHost& host, const std::string& source, const std::string& kernel, uint64_t words,
              uint64_t workItems = 1);

    /// The buffer's first contents, which start as zeros.
    std::span<uint32_t> input() const;

    /// What the kernel left in the buffer.
    std::span<const uint32_t> output() const;

    void addArgument(std::span<const std::byte> bytes);
    void addArgument(uint32_t number) { addArgument(std::as_bytes(std::span(&number, 1))); }

    Report run(const std::vector<Workaround>& rewrites = {}) const { return m_host.run(plan, rewrites); }

    /// Runs it, and says what went wrong; empty if the output is as wanted.
    std::string faultAgainst(std::span<const uint32_t> wanted, const std::vector<Workaround>& rewrites = {}) const;

    Plan plan;

private:
    const ProbeHost& m_host;
};

/// Findings in which a probe says that the workaround is needed.
Findings foundNeeded(Workaround workaround, const std::string& observation, uint64_t limit = 0);

Findings probeStructArguments(const ProbeHost& host);
Findings probeStructCopies(const ProbeHost& host);
Findings probeStructLayout(const ProbeHost& host);

} // namespace kernlathe
