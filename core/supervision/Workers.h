#pragma once

#include "core/model/RunOptions.h"
#include "core/supervision/SpareCache.h"
#include "core/supervision/WorkerConnection.h"

namespace kernlathe {

/// Supervises one kernlathe-worker for each driver. A worker lives from run to run, and is started anew after it dies.
class Workers {
public:
    /// For a simulator, `settings` change the workers' environment as ChildProcess describes, and the listener gets
    /// what they write to standard error.
    explicit Workers(Transport transport, std::vector<std::string> settings = {}, Helper::Listener listener = {})
        : m_transport(std::move(transport)), m_settings(std::move(settings)), m_listener(std::move(listener))
    {
    }

    /// For all memory of the plans that are given to execute().
    const Allocator& allocator() const { return m_transport.allocate; }

    /// Asks all those drivers at once, so that a broken one hides no other.
    DeviceList listDevices(const std::vector<std::string>& libraries, const RunOptions& runOptions);

    /// The same for all installed drivers or, if those have no device, for the one that Kernlathe brings.
    DeviceList listInstalled(const RunOptions& runOptions);

    /// Crashes and time-outs come back in the Report. If PoCL seems to fail because of its cache, the run is tried
    /// again with an empty cache, which PoCL keeps if that helps.
    message::Outcome execute(const Plan& plan, const Device& device, bool describe, const RunOptions& runOptions);

    /// Lets a GPU's worker wake up while its plan is still being prepared.
    void wake(const Device& device);

    /// Ends the workers of all other drivers.
    void keepOnly(const Device& device);

private:
    DeviceList askForDevices(const std::vector<std::string>& libraries, const RunOptions& runOptions);
    message::Outcome executeOnce(const Plan& plan, const Device& device, bool describe, const RunOptions& runOptions);
    WorkerConnection& workerFor(const std::string& library);

    Transport m_transport;
    std::vector<std::string> m_settings;
    Helper::Listener m_listener;
    std::map<std::string, SpareCache> m_spareCaches; ///< By library. They outlive the workers that use them.
    std::map<std::string, std::unique_ptr<WorkerConnection>> m_workers;
};

} // namespace kernlathe
