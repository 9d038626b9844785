#include "core/tasks/tune/WorkerPool.h"

#include "core/base/Log.h"
#include "core/compat/Recovery.h"
#include "core/platform/System.h"

#include <QThread>

#include <atomic>
#include <future>

namespace kernlathe {

uint64_t WorkerPool::affordable(const TrialRunner& first, const Device& device)
{
    constexpr uint64_t mostWorkers = 16;
    // Clang, the driver's compiler and its context take about so much.
    constexpr uint64_t ownBytes = 512 * limits::MiB;
    const uint64_t each = 2 * first.bytes() + ownBytes;
    const uint64_t room =
        std::min(physicalMemory().count, device.sharesHostMemory ? UINT64_MAX : device.globalBytes) / 3;
    return std::clamp<uint64_t>(std::min<uint64_t>(QThread::idealThreadCount(), room / each), 1, mostWorkers);
}

void WorkerPool::growTo(uint64_t workers)
{
    while (size() < workers)
        m_further.emplace_back(m_first);
}

WorkerPool::~WorkerPool()
{
    // A driver takes a while to let go of its device, so all end at once.
    std::vector<std::jthread> ending;
    while (!m_further.empty()) {
        std::list<Member> one;
        one.splice(one.end(), m_further, m_further.begin());
        ending.emplace_back([member = std::move(one)]() mutable { member.clear(); });
    }
}

/// A device may allow only one process. That must not count against a choice.
bool WorkerPool::open(Member& member, const RunOptions& options) const
{
    if (!member.hasDevice) {
        const Report report =
            member.runner.execute({{{Code::Form::Source, "kernel void nothing(void) {}"}}}, m_device, options);
        member.hasDevice = report.status == Status::Ok;
        if (report.status != Status::Ok)
            log().info("The tuner does without a further worker: {}", symptomOf(report));
    }
    return member.hasDevice.value_or(false);
}

std::vector<Trial> WorkerPool::tryAll(const std::vector<Choice>& choices, double fastestMs, const RunOptions& options,
                                      const std::function<bool()>& isLate, const std::stop_token& stopBuilding)
{
    // A worker keeps eight programs.
    constexpr size_t mostHeld = 6;
    RunOptions building = options;
    building.stop = stopBuilding;
    std::vector<std::pair<TrialRunner*, Candidate>> built(choices.size());
    std::atomic<size_t> taken = 0;
    const auto work = [&](TrialRunner& runner) {
        std::vector<size_t> own;
        while (own.size() < mostHeld && !isLate() && own.emplace_back(taken++) < choices.size())
            built[own.back()] = {&runner, runner.prepare(choices[own.back()], building)};
        // A choice that crashes takes the programs of the earlier ones with it, so this comes last.
        for (const size_t index : own) {
            if (index < choices.size())
                runner.warmUp(built[index].second, building);
        }
    };
    std::vector<std::future<void>> further;
    for (Member& member : m_further)
        further.push_back(std::async(std::launch::async, [&] {
            if (open(member, building))
                work(member.trials);
        }));
    work(m_first);
    std::ranges::for_each(further, &std::future<void>::get);
    m_further.remove_if([](const Member& member) { return member.hasDevice == false; });

    std::vector<Trial> trials;
    for (size_t i = 0; i < choices.size() && (built[i].first || !isLate()); ++i) {
        auto& [runner, candidate] = built[i];
        // There were fewer workers than it seemed.
        if (!runner) {
            built[i] = {&m_first, m_first.prepare(choices[i], building)};
            m_first.warmUp(candidate, building);
        }
        runner->screen(candidate, fastestMs, options);
        fastestMs = std::min(fastestMs, candidate.trial.isRight() ? candidate.trial.ms.median : HUGE_VAL);
        trials.push_back(std::move(candidate.trial));
    }
    return trials;
}

} // namespace kernlathe
