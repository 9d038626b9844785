#pragma once

#include "core/base/Error.h"
#include "core/base/Units.h"

#include <array>
#include <map>
#include <optional>

namespace kernlathe {

enum class Workaround : uint8_t {
#define KERNLATHE_WORKAROUND(Name, id) Name,
#define KERNLATHE_REWRITE(Name, id) Name,
#include "core/model/Workarounds.inc"
};

inline constexpr std::array workaroundIds{
#define KERNLATHE_WORKAROUND(Name, id) std::string_view(id),
#define KERNLATHE_REWRITE(Name, id) std::string_view(id),
#include "core/model/Workarounds.inc"
};

std::string_view idOf(Workaround workaround);

/// Takes any letter case. Throws an Error that suggests another id.
Workaround workaroundNamed(std::string_view id, const Place& place);

std::vector<Workaround> allWorkarounds();

enum class Switch : uint8_t { Auto, On, Off };

inline constexpr std::array<std::string_view, 3> switchNames{"auto", "on", "off"};

/// The workarounds that the user has switched on or off. They override rules, probes and recovery.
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
