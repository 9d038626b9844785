#pragma once

#include "core/runner/RunOptions.h"
#include "core/runner/connection/Helper.h"
#include "core/runner/connection/SpareCache.h"

#include <utility>

namespace kernlathe {

/// Supervises one kernlathe-worker for each driver. A worker lives from run to run, and is started anew after it dies.
class Workers {
public:
    Workers() = default;
    /// For a simulator: its workers get these changes to their environment, as a Helper takes them, and what they write
    /// to standard error goes to the listener.
    Workers(std::vector<std::string> settings, Helper::Listener listener)
        : m_settings(std::move(settings)), m_listener(std::move(listener))
    {
    }

    /// Asks all those drivers at once, so that a broken one hides no other.
    DeviceList listDevices(const std::vector<std::string>& libraries, const RunOptions& runOptions);

    /// The plan's memory must be SharedMemory. Crashes and time-outs come back in the Report.
    /// Where PoCL seems to fail because of its cache, it is given an empty one, which it keeps if that helps.
    message::Outcome execute(const Plan& plan, const Device& device, bool describe, const RunOptions& runOptions);

    /// Ends the workers of all other drivers.
    void keepOnly(const Device& device);

private:
    struct Worker {
        std::unique_ptr<Helper> helper;
        std::map<uint64_t, std::weak_ptr<Memory>> attached;
    };

    DeviceList askForDevices(const std::vector<std::string>& libraries, const RunOptions& runOptions);
    message::Outcome executeOnce(const Plan& plan, const Device& device, bool describe, const RunOptions& runOptions);
    Worker& workerFor(const std::string& library);
    static uint64_t attach(Worker& worker, const MemoryPtr& memory, const WaitLimits& waitLimits);
    static message::Outcome exchange(Worker& worker, message::Execute request, const RunOptions& runOptions,
                                     double wakefulMs, Progress& reached);

    std::map<std::string, SpareCache> m_spareCaches; ///< By library. They outlive the workers that use them.
    std::map<std::string, Worker> m_workers;
    std::vector<std::string> m_settings;
    Helper::Listener m_listener;
};

} // namespace kernlathe
