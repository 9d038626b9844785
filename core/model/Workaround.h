#pragma once

#include "core/base/Error.h"
#include "core/base/Units.h"

#include <array>
#include <map>
#include <optional>

namespace kernlathe {

/// docs/workarounds.md describes them. Rewrites of the source are made in this order.
enum class Workaround : uint8_t {
    PinLimit,
    RecycleContext,
    HostClock,
    FillByKernel,
    LargeBuffers,
    SmallGroups,
    KernelGroupLimit,
    DeviceGroupLimit,
    ImageByHost,
    BinaryWidth,
    NewerStandard,
    StructLayout,
    LegacyQualifiers,
    VariadicMacros,
    Fp64Pragma,
    StaticInline,
    StructByBuffer,
    StructByField,
    FlattenLogic,
    CompactDiv64
};

inline constexpr std::array<std::string_view, 20> workaroundIds{
    "pin-limit",      "recycle-context",    "host-clock",         "fill-by-kernel",  "large-buffers",
    "small-groups",   "kernel-group-limit", "device-group-limit", "image-by-host",   "binary-width",
    "newer-standard", "struct-layout",      "legacy-qualifiers",  "variadic-macros", "fp64-pragma",
    "static-inline",  "struct-by-buffer",   "struct-by-field",    "flatten-logic",   "compact-div64"};

std::string_view idOf(Workaround workaround);

/// Takes any letter case. Throws an Error that suggests another id.
Workaround workaroundNamed(std::string_view id, const Place& place);

std::vector<Workaround> allWorkarounds();

/// A rewrite that only spares the compiler work, and mends no wrong result.
constexpr bool easesBuild(Workaround workaround)
{
    return workaround == Workaround::FlattenLogic || workaround == Workaround::CompactDiv64;
}

/// A remedy for sizes that few runs reach.
constexpr bool waitsForLargeSizes(Workaround workaround)
{
    return workaround == Workaround::FillByKernel || workaround == Workaround::LargeBuffers ||
           workaround == Workaround::SmallGroups;
}

enum class Switch : uint8_t { Auto, On, Off };

inline constexpr std::array<std::string_view, 3> switchNames{"auto", "on", "off"};

/// The user's say, which wins over rules, probes and recovery.
class Switches {
public:
    /// The id "all" stands for every workaround that is not named. Throws an Error for an unknown id.
    void set(std::string_view id, Switch position, const Place& place = {});

    Switch of(Workaround workaround) const;

    /// These switches, where `stronger` says nothing.
    Switches under(const Switches& stronger) const;

private:
    std::optional<Switch> m_all;
    std::map<Workaround, Switch> m_named;
};

/// The workarounds that an executor carries out itself, as they apply to one run.
struct Remedies {
    std::optional<Bytes> pinLimit; ///< The most that is pinned in one piece; 0 for pageable memory only.
    bool lowersPinLimit = true;    ///< When a pin fails, the run starts again with a smaller limit.
    uint64_t contextLife = 0;      ///< Commands after which the context is renewed; 0 for never.
    uint64_t finishedPieces = 0;   ///< By a run of this plan that hung. They are skipped where their results are safe.
    bool hostClock = false;
    std::optional<Bytes> fillByKernelFrom;
    bool largeBuffers = false;
    bool ignoresKernelGroupLimit = false;
    bool ignoresDeviceGroupLimit = false;
    bool imagesByHost = false; ///< Arrays of 1D images are loaded and unloaded through the host's memory.
};

/// Goes with Remedies::largeBuffers.
constexpr const char* largeBuffersOption = "-cl-intel-greater-than-4GB-buffer-required";

struct WorkaroundUse {
    Workaround which = Workaround::PinLimit;
    std::string reason;
};

} // namespace kernlathe
