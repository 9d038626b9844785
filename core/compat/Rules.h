#pragma once

#include "core/model/Device.h"
#include "core/model/Workaround.h"

namespace kernlathe {

/// What is known of some drivers by their names. docs/workarounds.md describes the file that rules come from.
struct Rule {
    /// By key, such as "platform": one of its patterns must match, in any letter case. `*` stands for any text.
    std::map<std::string, std::vector<std::string>> patterns;
    std::string driverFrom;
    std::string driverTo;

    std::vector<Workaround> workarounds;
    bool needed = true; ///< False takes back what earlier rules say, and keeps probes from asking.
    std::optional<uint64_t> limit;
    bool hangs = false; ///< Provoking the fault can harm the system.
    bool lastResort = false;

    std::string symptom;
    std::string advice;
    std::string evidence;
    bool reproduced = false;
    Place place; ///< No file for a built-in rule.

    bool matches(const Device& device) const;

    /// The symptom, the advice and the evidence, as sentences.
    std::string account() const;
};

using Rules = std::vector<Rule>;

/// Throws an Error with the place of the first mistake.
Rules parseRules(std::string_view text, const std::string& file);

const Rules& builtInRules();

/// "linux", "windows" or "macos", unless the variable KERNLATHE_SYSTEM names another.
std::string currentSystem();

} // namespace kernlathe
