#pragma once

#include "core/compat/Rules.h"

namespace kernlathe {

/// Whether a driver needs a workaround, and who says so.
struct Verdict {
    enum class Origin : uint8_t { Default, Rule, Probe, Recovery, User };

    bool needed = false;
    Origin origin = Origin::Default;
    std::string reason;
    /// Bytes for pin-limit, fill-by-kernel and small-groups; commands for recycle-context; for flatten-logic and
    /// compact-div64, the operators that a program must have to be rewritten.
    uint64_t limit = 0;

    bool operator==(const Verdict&) const = default;
};

inline constexpr std::array<std::string_view, 5> originNames{"default", "rule", "probe", "recovery", "user"};

/// A workaround that is missing has not been judged.
using Verdicts = std::map<Workaround, Verdict>;

/// What the workaround does, as a sentence.
std::string_view remedyOf(Workaround workaround);

/// The limit where none is known.
uint64_t defaultLimitOf(Workaround workaround);

/// A later rule wins over an earlier one.
Verdicts verdictsByRules(const Rules& rules, const Device& device);

/// Adds what was found on the driver itself, unless a rule rules it out. Of two limits the lower holds.
void addVerdicts(Verdicts& verdicts, const Verdicts& found);

/// The verdicts once the user has had the last word.
Verdicts switched(Verdicts verdicts, const Switches& switches);

/// The verdict if the workaround is needed, and otherwise null.
const Verdict* ifNeeded(const Verdicts& verdicts, Workaround workaround);

/// Whether a probe or a recovery may still switch the workaround on, or lower its limit.
bool isOpen(const Verdicts& verdicts, Workaround workaround);

/// All but Remedies::largeBuffers, which depends on the plan.
Remedies remediesFor(const Verdicts& verdicts);

} // namespace kernlathe
