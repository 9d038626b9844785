#include "core/runner/hosts/RemoteHost.h"

#include "core/base/Refuse.h"
#include "core/protocol/Blocks.h"
#include "core/runner/hosts/Vetting.h"

#include <cmath>
#include <deque>

namespace kernlathe {
namespace {

/// The host keeps the time limits. Ours only catch one that does not, so they are longer by this.
constexpr double graceSeconds = 60;

} // namespace

message::Any RemoteHost::receive(double seconds)
{
    message::Any answer = m_link.receive(seconds);
    if (auto* failure = std::get_if<message::Failure>(&answer)) {
        vet(*failure);
        failure->diagnostic.message = fmt::format("on host '{}': {}", m_name, failure->diagnostic.message);
    }
    return answer;
}

DeviceList RemoteHost::listDevices(const RunOptions& runOptions)
{
    try {
        m_link.beginRequest(runOptions.stop);
        m_link.send(message::ListDevices{});
        auto list = expectAnswer<DeviceList>(receive(graceSeconds));
        vet(list);
        for (Device& device : list.devices)
            device.host = m_name;
        for (Diagnostic& failure : list.failures)
            failure.message = fmt::format("on host '{}': {}", m_name, failure.message);
        return list;
    } catch (const Error&) {
        m_link.close();
        throw;
    }
}

void RemoteHost::attach(const Memory& memory, const WaitLimits& /*waitLimits*/)
{
    m_link.send(message::Allocate{memory.id(), memory.size()});
}

void RemoteHost::sendContents(const Memory& memory, const WaitLimits& waitLimits)
{
    forEachBlock(memory, memory.id(), [&](const message::Block& block) {
        throwIfStopped(waitLimits.stop);
        m_use.bytesSent += block.bytes.size();
        m_link.send(block);
    });
}

message::Outcome RemoteHost::execute(const Plan& plan, const Device& device, bool describe,
                                     const RunOptions& runOptions)
{
    const Stopwatch watch;
    const WaitLimits waitLimits{.stop = runOptions.stop};
    m_use = {};
    m_link.beginRequest(runOptions.stop);
    message::ExecuteOn job{device, syncToWorker(plan, waitLimits), runOptions.timeoutSeconds, runOptions.buildMemory};
    job.request.describe = describe;
    // The finished pieces of an earlier attempt are gone if the link has been renewed since.
    if (job.request.plan.remedies)
        job.request.plan.remedies->finishedPieces = 0;
    try {
        m_link.send(std::move(job));
        message::Outcome outcome = receiveOutcome(plan, runOptions);
        if (outcome.report.finished())
            syncFromWorker(plan, waitLimits);
        m_use.ms = std::max(watch.ms() - outcome.hostMs, 0.0);
        outcome.report.network = m_use;
        return outcome;
    } catch (const Error&) {
        // Further answers to this request may be on their way.
        m_link.close();
        throw;
    }
}

message::Outcome RemoteHost::receiveOutcome(const Plan& plan, const RunOptions& runOptions)
{
    std::deque<MemoryPtr> missing;
    for (const Data& data : plan.data) {
        if (data.result && data.result->size() > 0)
            missing.push_back(data.result);
    }
    const double seconds =
        runOptions.timeoutSeconds + graceSeconds + std::floor(static_cast<double>(bytesOf(plan)) / 1e6);
    for (uint64_t offset = 0;;) {
        message::Any answer = receive(seconds);
        if (auto* progress = std::get_if<Progress>(&answer)) {
            vet(*progress);
            if (runOptions.progress)
                runOptions.progress(*progress);
        } else if (const auto* block = std::get_if<message::Block>(&answer); block && !missing.empty()) {
            offset = takeBlock(*block, *missing.front(), offset) % missing.front()->size();
            m_use.bytesReceived += block->bytes.size();
            if (offset == 0)
                missing.pop_front();
        } else {
            auto outcome = expectAnswer<message::Outcome>(std::move(answer));
            vet(outcome, plan);
            if (outcome.report.finished() && !missing.empty())
                throw Error(Status::Crashed, fmt::format("host '{}' has ended a run without its results.", m_name));
            return outcome;
        }
    }
}

} // namespace kernlathe
