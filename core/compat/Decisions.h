#pragma once

#include "core/compat/Rules.h"
#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

/// Whether a driver needs a workaround, and who says so.
struct Decision {
    enum class Origin : uint8_t { Default, Rule, Probe, Recovery, User };

    bool needed = false;
    Origin origin = Origin::Default;
    std::string reason;
    /// Bytes for pin-limit, fill-by-kernel and small-groups; commands for recycle-context; for flatten-logic and
    /// compact-div64, the operators that a program must have to be rewritten.
    uint64_t limit = 0;

    bool operator==(const Decision&) const = default;
};

inline constexpr std::array<std::string_view, 5> originNames{"default", "rule", "probe", "recovery", "user"};

/// A workaround that is missing has not been decided on.
using Decisions = std::map<Workaround, Decision>;

/// A later rule wins over an earlier one.
Decisions decisionsByRules(const Rules& rules, const Device& device);

/// Adds what was found on the driver itself, unless a rule rules it out. Of two limits the lower holds.
void addDecisions(Decisions& decisions, const Decisions& found);

/// The decisions with the user's switches applied.
Decisions switched(Decisions decisions, const Switches& switches);

/// The decision if the workaround is needed, and otherwise null.
const Decision* ifNeeded(const Decisions& decisions, Workaround workaround);

/// Whether a probe or a recovery may still switch the workaround on, or lower its limit.
bool isOpen(const Decisions& decisions, Workaround workaround);

/// All but Remedies::largeBuffers, which depends on the plan.
Remedies remediesFor(const Decisions& decisions);

} // namespace kernlathe
