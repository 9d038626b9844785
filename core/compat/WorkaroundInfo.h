#pragma once

#include "core/model/Program.h"

namespace kernlathe {

struct Findings;
struct ProbeHost;

/// What a workaround is, and how it is decided on. Code that treats kinds of workaround differently asks here.
struct WorkaroundInfo {
    std::string_view remedy;   ///< What it does, as a sentence.
    uint64_t defaultLimit = 0; ///< The Decision's limit where no rule or probe gives one; 0 if it needs none.
    bool isOnByDefault = false;
    bool waitsForLargeSizes = false; ///< Few runs need it, so `doctor` lists it as held in reserve.
    bool onlyMovesData = false;      ///< It cannot change a result, so a batch keeps what was computed without it.
    bool isExported = false;         ///< The executor carries it out, and so does an exported program.
    bool isAppliedByRetry = false;   ///< Running again in a new worker is itself this remedy.

    // The rest is for workarounds that rewrite the source.

    std::string_view extension; ///< It applies only on devices that have this extension.
    /// Set if the kernel's signature alone shows that it applies. Otherwise Traits::targets says so.
    bool (*appliesTo)(const Kernel&) = nullptr;
    /// It only spares the compiler work. It is tried when a build crashes, or takes too much time or memory.
    bool easesBuild = false;
    bool suitsOfflineBuilds = false; ///< It needs no help from the host, so `compile` applies it.
    bool rulesOutBinaries = false;   ///< Code without it may give wrong results, so a binary cannot take its place.
    bool needsSeveralItems = false;  ///< A plan whose launches have one work-item each does without it.
    /// It is tried when the log of a failed build has one of these phrases. They are in lower case.
    std::vector<std::string_view> logPhrases;
    /// A probe that runs before the first program that the workaround applies to, and its name in the cache.
    std::string_view probeName;
    Findings (*probe)(const ProbeHost&) = nullptr;
};

const WorkaroundInfo& infoOf(Workaround workaround);

/// The workarounds that rewrite the source, in the order in which they do.
std::vector<Workaround> allRewrites();

/// The operators in the source that burden a compiler, which is all that the rewrites with `easesBuild` would change.
uint64_t costlyOperatorsIn(const Traits& traits);

// Defined in core/compat/workarounds.
#define KERNLATHE_WORKAROUND(Name, id) WorkaroundInfo describe##Name();
#define KERNLATHE_REWRITE(Name, id) WorkaroundInfo describe##Name();
#include "core/model/Workarounds.inc"

} // namespace kernlathe
