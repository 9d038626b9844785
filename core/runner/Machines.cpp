#include "core/runner/Machines.h"

#include "core/base/Refuse.h"
#include "core/runner/hosts/RemoteHost.h"

#include <future>

namespace kernlathe {
namespace {

RemoteHost& connected(std::unique_ptr<RemoteHost>& remote, const std::string& name, const RunOptions& runOptions)
{
    if (remote && remote->isConnected())
        return *remote;
    remote.reset();
    const Host host = hostNamed(name);
    try {
        remote = std::make_unique<RemoteHost>(host, runOptions);
    } catch (const Error& error) {
        throwIfStopped(runOptions.stop);
        throw DriverError(error, {.death = FailureCause::Death::CutOff});
    }
    return *remote;
}

DeviceList devicesOfHost(std::unique_ptr<RemoteHost>& remote, const std::string& name, const RunOptions& runOptions)
{
    DeviceList list = connected(remote, name, runOptions).listDevices(runOptions);
    if (list.devices.empty())
        throw Error(Status::DeviceError,
                    list.failures.empty() ? fmt::format("host '{}' has no OpenCL device. Install a driver there.", name)
                                          : list.failures[0].message);
    return list;
}

} // namespace

Machines::Machines() : m_local(defaultTransport()) {}

Machines::~Machines() = default;

DeviceList Machines::listDevices(const RunOptions& runOptions)
{
    if (runOptions.hosts.empty())
        return m_local.listInstalled(runOptions);
    // All are asked at once. Only the first is asked on this thread, and so only it may show progress.
    RunOptions quiet = runOptions;
    quiet.progress = {};
    std::vector<std::future<DeviceList>> answers;
    std::set<std::string> asked;
    for (const std::string& name : runOptions.hosts) {
        const std::launch when = answers.empty() ? std::launch::deferred : std::launch::async;
        const auto options = std::cref(answers.empty() ? runOptions : quiet);
        if (asked.insert(name).second)
            answers.push_back(name == localHost
                                  ? std::async(when, &Workers::listInstalled, &m_local, options)
                                  : std::async(when, devicesOfHost, std::ref(m_hosts[name]), name, options));
    }
    DeviceList all;
    std::optional<Error> failure;
    for (std::future<DeviceList>& answer : answers) {
        try {
            const DeviceList list = answer.get();
            all.devices.insert(all.devices.end(), list.devices.begin(), list.devices.end());
            append(all.failures, list.failures);
        } catch (const Error& error) {
            failure = failure.value_or(error);
            all.failures.push_back({error.place(), Severity::Warning, error.what()});
        }
    }
    throwIfStopped(runOptions.stop);
    if (failure && (all.devices.empty() || !runOptions.skipsFailedHosts))
        throw Error(*failure);
    return all;
}

message::Outcome Machines::execute(const Plan& plan, const Device& device, bool describe, const RunOptions& runOptions)
{
    if (device.host.empty())
        return m_local.execute(plan, device, describe, runOptions);
    message::Outcome outcome;
    reporting(outcome.report, [&] {
        throwIfStopped(runOptions.stop);
        outcome = connected(m_hosts[device.host], device.host, runOptions).execute(plan, device, describe, runOptions);
    });
    outcome.report.setDevice(device);
    if (!outcome.report.finished())
        touchResults(plan);
    return outcome;
}

void Machines::wake(const Device& device)
{
    if (device.host.empty())
        m_local.wake(device);
}

void Machines::keepOnly(const Device& device)
{
    m_local.keepOnly(device.host.empty() ? device : Device{});
    std::erase_if(m_hosts, [&](const auto& entry) { return entry.first != device.host; });
}

} // namespace kernlathe
