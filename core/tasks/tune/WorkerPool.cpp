#include "core/tasks/tune/WorkerPool.h"

#include "core/base/Log.h"
#include "core/compat/Recovery.h"
#include "core/platform/System.h"

#include <QThread>

#include <cmath>
#include <thread>

namespace kernlathe {

WorkerPool::WorkerPool(TrialRunner& first, const Device& device) : m_first(first), m_device(device)
{
    m_members.push_back({&device, &first});
}

WorkerPool::~WorkerPool()
{
    m_stop.request_stop();
    // A driver takes a while to let go of its device, so all end at once.
    std::vector<std::jthread> ending;
    for (Member& member : m_members)
        ending.emplace_back([&member] {
            member.start = {};
            member.work = {};
            member.further.reset();
        });
}

uint64_t WorkerPool::affordable(const Plan& plan, const Device& device)
{
    constexpr uint64_t mostWorkers = 16;
    // Clang, the driver's compiler and its context take about so much.
    constexpr uint64_t ownBytes = 512 * limits::MiB;
    const uint64_t each = 2 * Rotation::setsFor(plan, device, 0) * bytesOf(plan) + ownBytes;
    const uint64_t room =
        std::min(physicalMemory().count, device.sharesHostMemory ? UINT64_MAX : device.globalBytes) / 3;
    return std::clamp<uint64_t>(std::min<uint64_t>(QThread::idealThreadCount(), room / each), 1, mostWorkers);
}

void WorkerPool::growTo(uint64_t workers, const RunOptions& options)
{
    while (static_cast<uint64_t>(std::ranges::count(m_members, &m_device, &Member::device)) < workers)
        addDevice(m_device, options);
}

void WorkerPool::addDevice(const Device& device, const RunOptions& options)
{
    Member& member = m_members.emplace_back(Member{.device = &device, .further = std::make_unique<Further>()});
    RunOptions starting = options;
    starting.stop = m_stop.get_token();
    member.start = std::async(std::launch::async, [this, &member, starting, stop = options.stop] {
        const std::stop_callback passOn(stop, [this] { m_stop.request_stop(); });
        // A device may allow only one process. That must not count against a choice.
        return member.further->runner.execute({{{Code::Form::Source, "kernel void nothing(void) {}"}}}, *member.device,
                                              starting);
    });
}

Diagnostic warningOfLoss(const Device& device, const std::string& why)
{
    return {{},
            Severity::Warning,
            fmt::format("the search goes on without {}: {}", deviceAtHost(device.name, device.host), why)};
}

void WorkerPool::noteLoss(const Member& member, const std::string& why)
{
    log().info("The tuner does without a further worker: {}", why);
    if (member.device != &m_device)
        m_losses.push_back(warningOfLoss(*member.device, why));
}

void WorkerPool::waitUntilStarted()
{
    m_members.remove_if([this](Member& member) {
        const Report report = member.start.valid() ? member.start.get() : Report();
        if (report.status != Status::Ok)
            noteLoss(member, symptomOf(report));
        return report.status != Status::Ok;
    });
}

bool WorkerPool::Member::isBusy() const
{
    return work.valid() && work.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

size_t WorkerPool::busy() const
{
    return static_cast<size_t>(std::ranges::count_if(m_members, &Member::isBusy));
}

size_t WorkerPool::roundSize() const
{
    // The search learns only between rounds, so one should last about a second.
    const double each =
        size() == 1 ? 1 : std::clamp(std::round(1 / m_first.secondsToPrepare()), hasRehearser() ? 2.0 : 1.0, 3.0);
    const size_t wanted = static_cast<size_t>(each) * (size() - busy());
    const std::scoped_lock lock(m_mutex);
    return std::max(wanted, m_waiting.size() + 1) - m_waiting.size();
}

bool WorkerPool::isIdle() const
{
    const std::scoped_lock lock(m_mutex);
    return m_waiting.empty() && std::ranges::none_of(m_members, [](const Member& each) { return each.work.valid(); });
}

std::optional<Choice> WorkerPool::takeChoice()
{
    const std::scoped_lock lock(m_mutex);
    if (m_waiting.empty())
        return std::nullopt;
    Choice choice = std::move(m_waiting.front());
    m_waiting.pop_front();
    return choice;
}

std::vector<Candidate> WorkerPool::build(Member& member, const RunOptions& options)
{
    // A worker keeps eight programs.
    constexpr size_t mostHeld = 6;
    std::vector<Candidate> built;
    while (built.size() < mostHeld && !member.trials->cutOff()) {
        const std::optional<Choice> choice = takeChoice();
        if (!choice)
            break;
        built.push_back(member.trials->prepare(*choice, options));
    }
    // A choice that crashes takes the programs of the earlier ones with it, so this comes last.
    for (Candidate& candidate : built)
        member.trials->warmUp(candidate, options);
    return built;
}

/// Once only `few` workers are busy, those get a third as long again.
void WorkerPool::waitUntilFew(size_t few, const std::function<bool()>& isLate)
{
    double endMs = HUGE_VAL;
    for (const Stopwatch watch; watch.ms() < endMs;) {
        if (isLate()) {
            const std::scoped_lock lock(m_mutex);
            m_waiting.clear();
        }
        const auto member = std::ranges::find_if(m_members, &Member::isBusy);
        if (member == m_members.end())
            return;
        member->work.wait_for(std::chrono::milliseconds(5));
        if (busy() <= few)
            endMs = std::min(endMs, watch.ms() * 4 / 3);
    }
}

void WorkerPool::startWork(const std::vector<Trial>& soFar, const RunOptions& options, bool isLate)
{
    constexpr size_t leaders = 4;
    constexpr size_t mostRehearsed = 7;
    RunOptions building = options;
    building.pause = &m_pause;
    for (Member& member : m_members) {
        if (member.further && !member.trials)
            member.trials = &member.further->trials.emplace(m_first, *member.device, member.further->projects);
    }
    const std::vector<size_t> best = ranking(soFar, &Spread::least);
    Member& first = m_members.front();
    for (size_t rank = 0; hasRehearser() && !isLate && !first.work.valid() && rank < std::min(best.size(), leaders);
         ++rank) {
        const Choice& choice = soFar[best[rank]].choice;
        if (best[rank] == 0 || std::ranges::count(m_rehearsed, choice) > 0)
            continue;
        m_rehearsed.push_front(choice);
        m_rehearsed.resize(std::min(m_rehearsed.size(), mostRehearsed));
        first.work = std::async(std::launch::async, [this, choice, building] {
            m_first.prepare(choice, building);
            return std::vector<Candidate>();
        });
    }
    building.stop = m_stop.get_token();
    const std::scoped_lock lock(m_mutex);
    size_t waiting = m_waiting.size();
    for (Member& member : m_members) {
        if (waiting == 0 || member.work.valid() || (&member == &first && hasRehearser()))
            continue;
        --waiting;
        member.work = std::async(std::launch::async, &WorkerPool::build, this, std::ref(member), building);
    }
}

std::vector<Trial> WorkerPool::runRound(const std::vector<Choice>& choices, const std::vector<Trial>& soFar,
                                        const RunOptions& options, const std::function<bool()>& isLate,
                                        const std::stop_token& stopBuilding)
{
    const std::stop_callback passOn(stopBuilding, [this] { m_stop.request_stop(); });
    waitUntilStarted();
    const size_t few = choices.empty() ? std::max<size_t>(busy(), 1) - 1 : size() / 2;
    {
        const std::scoped_lock lock(m_mutex);
        m_waiting.insert(m_waiting.end(), choices.begin(), choices.end());
    }
    startWork(soFar, options, isLate());
    waitUntilFew(few, isLate);

    const std::vector<size_t> best = ranking(soFar);
    double fastestMs = best.empty() ? HUGE_VAL : soFar[best[0]].ms.median;
    m_pause.setWanted(true);
    while (m_pause.held() < busy())
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::vector<Trial> trials;
    for (Member& member : m_members) {
        for (Candidate& candidate :
             member.isBusy() || !member.work.valid() ? std::vector<Candidate>() : member.work.get()) {
            member.trials->screen(candidate, fastestMs, options);
            if (member.trials->cutOff()) {
                const std::scoped_lock lock(m_mutex);
                m_waiting.push_front(std::move(candidate.trial.choice));
                continue;
            }
            fastestMs = std::min(fastestMs, candidate.trial.isRight() ? candidate.trial.ms.median : HUGE_VAL);
            trials.push_back(std::move(candidate.trial));
        }
    }
    m_pause.setWanted(false);
    dropCutOff();
    return trials;
}

void WorkerPool::dropCutOff()
{
    m_members.remove_if([&](const Member& member) {
        if (member.work.valid() || !member.trials)
            return false;
        const std::optional<DriverError>& error = member.trials->cutOff();
        if (error && !member.further)
            throw DriverError(*error);
        if (error)
            noteLoss(member, error->what());
        return error.has_value();
    });
}

} // namespace kernlathe
