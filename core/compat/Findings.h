#pragma once

#include "core/compat/Verdicts.h"

#include <set>

namespace kernlathe {

/// What probes and recoveries have found out about one driver.
struct Findings {
    std::set<std::string> probed; ///< The probes that have run, whatever they found.
    Verdicts verdicts;
    uint64_t loopCap = 0; ///< The rounds after which a work-item's loops silently end; 0 for none.
    /// Why not to use them, by the fingerprint of one binary, or by "SPIR" or "SPIR-V" for all of that form.
    std::map<std::string, std::string> badBinaries;

    void add(const Findings& more);
    bool operator==(const Findings&) const = default;
};

/// Sixteen hexadecimal digits that change with the bytes, and are the same on every machine.
std::string fingerprintOf(std::string_view bytes);

/// Changes with the device, its driver, the layers over it, and the probes of this version.
std::string fingerprintOf(const Device& device);

/// For what is cached: the text under a line with its checksum, and the reverse. Throws an Error if it is damaged.
std::string withChecksum(std::string_view body);
std::string_view checkedBody(std::string_view text);

/// TOML under a checksum.
std::string textOf(const Findings& findings);

/// Throws an Error if the text is damaged.
Findings parseFindings(std::string_view text);

} // namespace kernlathe
