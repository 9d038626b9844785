#include "core/runner/Simulator.h"

#include "core/base/Refuse.h"
#include "core/model/Programs.h"
#include "core/platform/System.h"
#include "core/supervision/Workers.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// The user's settings could send the reports elsewhere, or change what is built and checked.
constexpr const char* withoutUsersSettings = "OCLGRIND_";

} // namespace

Device findSimulator(const RunOptions& runOptions)
{
    const std::string library = simulatorDriver();
    const DeviceList list =
        library.empty() ? DeviceList{}
                        : Workers(defaultTransport(), {withoutUsersSettings}).listDevices({library}, runOptions);
    if (list.devices.empty())
        refuse({},
               "a check needs Oclgrind. Install Debian's package oclgrind, or set KERNLATHE_OCLGRIND to the path of "
               "liboclgrind-rt-icd.so.{}",
               list.failures.empty() ? "" : " " + list.failures[0].message);
    return list.devices[0];
}

Report simulate(Plan plan, const Device& simulator, const Device& target, const CheckOptions& checkOptions,
                const std::function<void(std::string_view)>& listener, const RunOptions& runOptions)
{
    // Oclgrind tracks uninitialised values correctly only in unoptimised code, and in its own buffers if those are
    // written whole. It fills a buffer byte by byte, which is slow, so zeros are uploaded instead.
    for (Code* code : partsOf(plan.code))
        code->options += " -cl-opt-disable";
    plan.isSimulated = true;
    plan.remedies = Remedies{};
    const Transport transport = defaultTransport();
    for (Data& data : plan.data) {
        data.mode = MemoryMode::Pageable;
        data.pin = {};
        data.result = nullptr;
        if (!data.initial || data.initial->sharingHandle() < 0) {
            const MemoryPtr given = std::exchange(data.initial, transport.allocate(data.shape.bytes()));
            if (given)
                std::ranges::copy(given->bytes(), data.initial->data());
        }
        data.isOverwritten = data.isOverwritten && !checkOptions.endsOnly;
    }
    // Work-groups that are left out overwrite nothing.
    changeLaunches(plan.steps, [](Launch& launch) {
        for (Argument& argument : launch.arguments)
            argument.fillsOwnElement = false;
    });
    const auto setting = [](std::string_view name, uint64_t value) {
        return fmt::format("OCLGRIND_{}={}", name, value);
    };
    const auto limit = [&](uint64_t Device::* which) {
        return std::max(simulator.*which, std::min(target.*which, limits::GiB));
    };
    // Oclgrind reads these numbers as 32 bits.
    std::vector<std::string> settings{withoutUsersSettings,
                                      setting("DATA_RACES", checkOptions.races),
                                      setting("UNINITIALIZED", checkOptions.uninitialised),
                                      setting("QUICK", checkOptions.endsOnly),
                                      setting("MAX_ERRORS", UINT32_MAX),
                                      setting("MAX_WGSIZE", limit(&Device::groupSize)),
                                      setting("LOCAL_MEM_SIZE", limit(&Device::localBytes)),
                                      setting("CONSTANT_MEM_SIZE", limit(&Device::constantBytes)),
                                      setting("GLOBAL_MEM_SIZE", UINT32_MAX)};
    if (checkOptions.inOrder || checkOptions.endsOnly)
        settings.push_back(setting("NUM_THREADS", 1));
    return Workers(transport, settings, listener).execute(plan, simulator, false, runOptions).report;
}

} // namespace kernlathe
