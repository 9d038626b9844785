#pragma once

#include "core/compat/Decisions.h"

#include <set>

namespace kernlathe {

/// What probes and recoveries have found out about one driver.
struct Findings {
    std::set<std::string> probed; ///< The probes that have run, whatever they found.
    Decisions decisions;
    uint64_t loopCap = 0; ///< The rounds after which a work-item's loops silently end; 0 for none.
    /// Why not to use them, by the fingerprint of one binary, or by "SPIR" or "SPIR-V" for all of that form.
    std::map<std::string, std::string> badBinaries;

    void add(const Findings& more);
    bool operator==(const Findings&) const = default;
};

/// Changes with the device, its driver, the layers over it, and the probes of this version.
std::string fingerprintOf(const Device& device);

/// TOML under a checksum.
std::string textOf(const Findings& findings);

/// Throws an Error if the text is damaged.
Findings parseFindings(std::string_view text);

} // namespace kernlathe
