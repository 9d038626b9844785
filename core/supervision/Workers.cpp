#include "core/supervision/Workers.h"

#include "core/base/Log.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/BuildLog.h"
#include "core/compat/Recovery.h"
#include "core/platform/System.h"

#include <algorithm>
#include <cmath>
#include <future>

namespace kernlathe {
namespace {

constexpr double listingSeconds = 15;

void logErrors(Helper& helper)
{
    if (const std::string errors = helper.takeErrors(); !trimmed(errors).empty())
        log().info("The driver wrote: {}", trimmed(errors).substr(0, 16 * limits::KiB));
}

WaitLimits waitLimitsFor(const Progress& progress, const RunOptions& runOptions, uint64_t dataBytes)
{
    constexpr double slowestBytesPerSecond = 20e6;
    WaitLimits waitLimits{toString(progress), runOptions.timeoutSeconds, {}, runOptions.stop};
    if (progress.phase == Progress::Phase::Building) {
        waitLimits.growth = runOptions.buildMemory;
    } else if (progress.phase == Progress::Phase::Running) {
        waitLimits.adviceOnCrash = "Run check (F9 in the window) to look for the line that caused it.";
        // The launch may compile the kernel. On a CPU it also touches the data, and the driver's copies of it.
        if (progress.isFirstLaunch)
            waitLimits.growth = {std::max(runOptions.buildMemory.count, 64 * limits::MiB) + 4 * dataBytes};
    } else if (progress.phase == Progress::Phase::Starting) {
        waitLimits.seconds = std::max(waitLimits.seconds, listingSeconds);
    } else {
        // The user's limit is for the user's code. This one is the watchdog on transfers.
        waitLimits.seconds = std::clamp(waitLimits.seconds, 5.0, listingSeconds) +
                             std::floor(static_cast<double>(dataBytes) / slowestBytesPerSecond);
    }
    return waitLimits;
}

/// `reached` follows the run, so that it is known where a failure happened.
message::Outcome runInWorker(WorkerConnection& worker, const Plan& plan, const Device& device, bool describe,
                             const RunOptions& runOptions, Progress& reached)
{
    // A CPU device needs the core more than the runner needs a quick answer.
    const double busyWaitMs = device.type == DeviceType::Cpu ? 0 : 10;
    const uint64_t dataBytes = bytesOf(plan);
    const WaitLimits forSyncing = waitLimitsFor({}, runOptions, dataBytes);
    message::Execute request = worker.syncToWorker(plan, forSyncing);
    request.device = device.position;
    request.describe = describe;
    if (request.plan.remedies && !worker.keepsPartialResults())
        request.plan.remedies->finishedPieces = 0;
    worker.helper().send(std::move(request), forSyncing);

    WaitLimits waitLimits = forSyncing;
    for (const Stopwatch age;;) {
        waitLimits.busyWaitMs = busyWaitMs - age.ms();
        message::Any answer = worker.helper().receive(waitLimits);
        const auto* progress = std::get_if<Progress>(&answer);
        if (!progress) {
            auto outcome = expectAnswer<message::Outcome>(std::move(answer));
            if (outcome.report.finished())
                worker.syncFromWorker(plan, forSyncing);
            return outcome;
        }
        reached = *progress;
        waitLimits = waitLimitsFor(reached, runOptions, dataBytes);
        // A GPU would go on with its commands.
        if (device.type == DeviceType::Cpu || reached.phase == Progress::Phase::Building)
            waitLimits.pause = runOptions.pause;
        if (runOptions.progress)
            runOptions.progress(*progress);
    }
}

} // namespace

WorkerConnection& Workers::workerFor(const std::string& library)
{
    std::unique_ptr<WorkerConnection>& worker = m_workers[library];
    if (!worker || !worker->helper().isRunning()) {
        std::vector<std::string> environment = environmentForDriver(library);
        environment.insert(environment.end(), m_settings.begin(), m_settings.end());
        if (const auto spare = m_spareCaches.find(library); spare != m_spareCaches.end())
            environment.push_back(spare->second.setting());
        worker = m_transport.connect(environment);
        worker->helper().listenToErrors(m_listener);
        log().info("Started worker {} for {}", worker->helper().processId(), library);
    }
    return *worker;
}

DeviceList Workers::listDevices(const std::vector<std::string>& libraries, const RunOptions& runOptions)
{
    DeviceList list = askForDevices(libraries, runOptions);
    const bool hasPocl = std::ranges::any_of(list.devices, isPocl, &Device::library);
    // PoCL has no device, and says nothing, if it cannot write its cache.
    const auto silent = std::ranges::find_if(libraries, isPocl);
    if (hasPocl || silent == libraries.end() || !m_spareCaches.try_emplace(*silent, "cannot be written").second)
        return list;
    const std::vector<Device> found = askForDevices({*silent}, runOptions).devices;
    list.devices.insert(list.devices.end(), found.begin(), found.end());
    if (found.empty())
        m_spareCaches.erase(*silent);
    return list;
}

DeviceList Workers::listInstalled(const RunOptions& runOptions)
{
    DeviceList list = listDevices(installedDrivers(), runOptions);
    if (const std::string spare = bundledDriver(); list.devices.empty() && !spare.empty()) {
        DeviceList ours = listDevices({spare}, runOptions);
        list.devices = std::move(ours.devices);
        append(list.failures, ours.failures);
    }
    return list;
}

DeviceList Workers::askForDevices(const std::vector<std::string>& libraries, const RunOptions& runOptions)
{
    const WaitLimits waitLimits{
        "listing its devices", std::clamp(runOptions.timeoutSeconds, 5.0, listingSeconds), {}, runOptions.stop};
    std::vector<std::pair<std::string, std::future<DeviceList>>> answers;
    answers.reserve(libraries.size());
    for (const std::string& library : libraries) {
        answers.emplace_back(
            library, std::async(std::launch::async, [&waitLimits, library, helper = &workerFor(library).helper()] {
                helper->send(message::ListDevices{library}, waitLimits);
                return expectAnswer<DeviceList>(helper->receive(waitLimits));
            }));
    }
    DeviceList list;
    std::vector<std::vector<Device>> answered;
    for (auto& [library, answer] : answers) {
        const size_t before = list.devices.size();
        try {
            std::vector<Device> devices = answer.get().devices;
            // The two loaders' variables may name one driver by two file names.
            if (std::ranges::count(answered, devices) > 0)
                devices.clear();
            answered.push_back(devices);
            for (Device& device : devices) {
                device.library = library;
                log().info("Found {} on {}, driver {}", device.name, device.platform, device.driver);
                list.devices.push_back(std::move(device));
            }
        } catch (const Error& error) {
            list.failures.push_back({{}, Severity::Warning, fmt::format("{} is left out: {}", library, error.what())});
            log().warn("{}", list.failures.back().message);
        }
        logErrors(m_workers.at(library)->helper());
        if (list.devices.size() == before)
            m_workers.erase(library);
    }
    throwIfStopped(runOptions.stop);
    return list;
}

void Workers::wake(const Device& device)
{
    const auto worker = m_workers.find(device.library);
    if (device.type == DeviceType::Cpu || worker == m_workers.end() || !worker->second)
        return;
    try {
        worker->second->helper().send(message::Wake{500}, waitLimitsFor({}, {}, 0));
    } catch (const Error& error) {
        log().info("A worker has ended between runs: {}", error.what());
    }
}

void Workers::keepOnly(const Device& device)
{
    std::erase_if(m_workers, [&](const auto& entry) { return entry.first != device.library; });
}

message::Outcome Workers::execute(const Plan& plan, const Device& device, bool describe, const RunOptions& runOptions)
{
    const std::string& library = device.library;
    message::Outcome outcome = executeOnce(plan, device, describe, runOptions);
    if (mayComeFromCache(outcome.report) && isPocl(library) &&
        m_spareCaches.try_emplace(library, "is full or damaged").second) {
        m_workers.erase(library);
        message::Outcome again = executeOnce(plan, device, describe, runOptions);
        if (!mayComeFromCache(again.report)) {
            outcome = std::move(again);
        } else {
            m_workers.erase(library);
            m_spareCaches.erase(library);
            outcome.report.diagnostics.push_back(
                {{},
                 Severity::Note,
                 fmt::format(
                     "PoCL also fails like this when the disk that holds '{}' and the temporary folder is full.",
                     poclCacheFolder())});
        }
    }
    if (const auto spare = m_spareCaches.find(library); spare != m_spareCaches.end())
        outcome.report.diagnostics.push_back(spare->second.warning());
    return outcome;
}

message::Outcome Workers::executeOnce(const Plan& plan, const Device& device, bool describe,
                                      const RunOptions& runOptions)
{
    message::Outcome outcome;
    Report& report = outcome.report;
    bool isSound = false;
    try {
        throwIfStopped(runOptions.stop);
        outcome = runInWorker(workerFor(device.library), plan, device, describe, runOptions, report.reached);
        // A driver that has failed once is not trusted with the next run.
        isSound = report.status != Status::DeviceError;
    } catch (const Error& error) {
        report.fail(error);
    }
    report.setDevice(device);
    report.buildOptions = plan.code.options;
    if (report.status == Status::BuildFailed)
        nameRefusedOptions(report.diagnostics, report.buildLog, plan.code.options);
    if (const std::unique_ptr<WorkerConnection>& worker = m_workers[device.library]) {
        report.printed = worker->helper().takePrinted();
        // Taking the errors hands their rest to the listener.
        if (m_listener)
            worker->helper().takeErrors();
        else
            logErrors(worker->helper());
    }
    if (!isSound)
        m_workers.erase(device.library);
    if (!report.finished())
        touchResults(plan);
    return outcome;
}

} // namespace kernlathe
