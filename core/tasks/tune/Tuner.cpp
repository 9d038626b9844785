#include "core/tasks/tune/Tuner.h"

#include "core/base/Deadline.h"
#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "core/compat/DeviceChoice.h"
#include "core/compat/Recovery.h"
#include "core/editor/LineDiff.h"
#include "core/model/Programs.h"
#include "core/runner/TuningCache.h"
#include "core/tasks/tune/Finals.h"
#include "core/tasks/tune/SavedSearch.h"
#include "core/tasks/tune/Winner.h"
#include "core/tasks/tune/WorkerPool.h"

#include <cmath>
#include <future>

namespace kernlathe {
namespace {

class Tuner {
public:
    Tuner(const TuneRequest& request, const TuningTerms& terms, const TaskContext& context, TuneResult& tuning)
        : m_request(request), m_terms(terms), m_context(context), m_options(context.quietOptions()), m_tuning(tuning),
          m_space(terms.tunables, terms.rules, std::random_device()()), m_saved(request.project, request.device, terms),
          m_first(request.project, request.device, terms, context.projects), m_pool(m_first, request.device)
    {
        tuning.goal = terms.goal;
        // The pieces' code would be one more build, and its time is not what counts.
        if (terms.goal == TuningTerms::Goal::Kernel && !m_options.streaming)
            m_options.streaming = Streaming::IfNeeded;
    }

    void run()
    {
        for (const Device& device : m_request.furtherDevices)
            m_pool.addDevice(device, m_options);
        Candidate asWritten = tryAsWritten();
        m_request.onTrial(m_tuning);
        resume();

        // A choice that is slow to build needs time, but one that hangs must not use up the budget. A choice that fails
        // is not retried with workarounds, since the choice itself is the likely cause.
        m_options.timeoutSeconds = std::min(m_options.timeoutSeconds,
                                            std::max({5.0, m_request.budgetSeconds / 5, m_first.longestRunMs() / 200}));
        m_options.recovers = false;
        try {
            search();
        } catch (const Error&) {
            save();
            throw;
        }
        save();
        throwIfStopped(m_options.stop);

        m_context.onStage("timing the fastest choices in turns");
        const Candidate winner = holdFinals(m_tuning, std::move(asWritten), m_first, secondsLeft(), m_options);
        throwIfFirstIsCutOff();
        if (m_tuning.isExhaustive)
            m_saved.forget();
        else
            save();
        keep(winner);
    }

private:
    double secondsLeft() const { return m_request.budgetSeconds - m_watch.ms() / 1000; }

    void throwIfFirstIsCutOff() const
    {
        if (const std::optional<DriverError>& error = m_first.cutOff())
            throw DriverError(*error);
    }

    void warn(const std::string& message)
    {
        merge(m_tuning.report.diagnostics, {{{m_request.project.path}, Severity::Warning, message}});
    }

    Candidate tryAsWritten()
    {
        // Counting a large space takes about as long as the first build.
        std::future<TuningSpace::RuledOut> ruledOut = std::async(std::launch::async, &TuningSpace::ruledOut, &m_space);
        std::vector<OptimisedKernel> kernels = survey();
        Candidate candidate = m_first.prepare({}, m_options);
        m_tuning.ruledOut = ruledOut.get();
        m_first.warmUp(candidate, m_options);
        m_pool.waitUntilStarted();
        m_first.screen(candidate, HUGE_VAL, m_options);
        throwIfFirstIsCutOff();
        append(m_tuning.report.diagnostics, m_pool.takeLosses());
        Trial& first = m_tuning.trials.emplace_back(candidate.trial);
        first.choice = m_space.start();
        m_tuning.report.workarounds = candidate.report.workarounds;
        // If the project has expectations, they can still verify other choices when its own values fail.
        if (!first.isRight() &&
            (first.status == Status::Cancelled || m_request.project.root.membersOf(key::expect).empty())) {
            if (first.outcome == Trial::Outcome::Wrong && m_first.hasReference())
                throw Error(Status::Mismatch,
                            "two runs of the project differ, so no choice can be verified. Look for a "
                            "race, or give [tune] a tolerance. " +
                                first.why);
            merge(m_tuning.report.diagnostics, candidate.report.diagnostics);
            m_tuning.report.status = candidate.report.status;
            throw Error(first.status, first.why);
        }
        const bool hasRewrites = addRewrites(std::move(kernels), candidate.report);
        if (first.isRight() && first.locals.empty() && m_space.start().isEmpty() && !hasRewrites)
            warn("there is nothing to tune: no parameter has a tune list, and every launch that takes time has its "
                 "local size.");
        return candidate;
    }

    /// Asks what rewrites can do for each kernel. For a large space, it starts the further workers.
    std::vector<OptimisedKernel> survey()
    {
        RunOptions options = m_options;
        options.choice = Choice{};
        std::vector<OptimisedKernel> kernels;
        Report ignored; // The first trial meets the same mistakes.
        reporting(ignored, [&] {
            Job job =
                m_context.projects.plan(m_request.project, m_request.device, {.allOutputs = true}, ignored, options);
            m_affordable = WorkerPool::affordable(job.plan, m_request.device);
            changeLaunches(job.plan.steps, [](Launch& launch) { launch.recipe = Recipe{}; });
            if (m_request.rewrites)
                kernels = m_context.runner().optimise(job, m_request.device, options).kernels;
        });
        m_mayTile =
            std::ranges::any_of(kernels, [](const OptimisedKernel& each) { return !each.refusal && !each.obstacle; });
        if (!kernels.empty())
            m_first.expectRewrites();
        // On a CPU they start at once, and would only take cores from the first.
        if (m_request.device.type != DeviceType::Cpu)
            m_pool.growTo(workersWanted(), m_options);
        return kernels;
    }

    /// For the kernels that take enough of the time. Says why the others of those get few rewrites, or none.
    bool addRewrites(std::vector<OptimisedKernel> kernels, const Report& run)
    {
        const auto msOf = [&](const OptimisedKernel& kernel) {
            return run.totals.contains(kernel.name) ? run.totals.at(kernel.name).ms : 0;
        };
        std::erase_if(kernels, [&](const OptimisedKernel& each) {
            return msOf(each) < (1 - 1 / Ratio::allowance) * run.timings.kernelMs;
        });
        std::ranges::stable_sort(kernels, std::greater(), msOf);
        bool hasAny = false;
        for (OptimisedKernel& kernel : kernels) {
            if (const std::optional<Diagnostic>& why = kernel.refusal ? kernel.refusal : kernel.obstacle)
                m_tuning.report.diagnostics.push_back(
                    {why->place, Severity::Note,
                     fmt::format("'{}' {}, because {}", kernel.name,
                                 kernel.refusal ? "is not rewritten" : "gets no coarsening and no interior",
                                 why->message)});
            if (kernel.refusal)
                continue;
            hasAny = true;
            m_space.addRewrites({std::move(kernel), m_request.device});
        }
        return hasAny;
    }

    void resume()
    {
        for (Trial& trial : m_request.restarts ? std::vector<Trial>() : m_saved.load()) {
            if ((m_request.rewrites || trial.choice.rewrites.empty()) && m_space.take(trial.choice))
                m_tuning.trials.push_back(std::move(trial));
        }
        m_tuning.resumed = m_tuning.trials.size() - 1;
    }

    void save()
    {
        try {
            m_saved.save(m_tuning.trials);
        } catch (const Error& error) {
            warn(fmt::format("the search cannot be resumed: {}", error.what()));
        }
        m_sinceSave = {};
    }

    /// The finals need about so many runs of the project as written, and some builds.
    double secondsForFinals() const
    {
        constexpr double runs = 40;
        const double budget = m_request.budgetSeconds;
        const double needed =
            runs * m_tuning.trials[0].ms.median / 1000 + (m_pool.hasRehearser() ? 1 : 3) * m_first.secondsToPrepare();
        return std::min(std::max({0.1 * budget, 1.5, needed}), 0.5 * budget);
    }

    uint64_t workersWanted() const
    {
        if (m_request.workers != 0)
            return m_request.workers;
        // Many contexts at once are just what hangs some drivers. On a host, each would be a login or a job of its own.
        if (!m_request.device.host.empty() || !m_context.runner().diagnose(m_request.device).hangWarning.empty())
            return 1;
        uint64_t locals = 1;
        for (const auto& [kernel, groups] : m_tuning.trials.empty() ? LocalSizes() : m_tuning.trials[0].locals)
            locals += groups.size();
        // A GPU's driver builds nothing for another local size. A worker pays only if it gets a few builds.
        const uint64_t builds = m_space.combinations() * (m_request.device.type == DeviceType::Cpu ? locals : 1);
        return m_mayTile ? m_affordable : std::clamp<uint64_t>(builds / 4, 1, m_affordable);
    }

    void search()
    {
        double reserve = secondsForFinals();
        const auto isLate = [&] { return secondsLeft() < reserve || m_options.stop.stop_requested(); };
        size_t open = 0; // Choices that have no verdict.
        // Builds that were stopped cannot go on, so a search that is late stays so.
        for (;; reserve = isLate() ? reserve : secondsForFinals()) {
            if (!m_hasGrown && m_first.hasReference() && !isLate()) {
                m_hasGrown = true;
                m_pool.growTo(workersWanted(), m_options);
            }
            const bool wasLate = isLate();
            const std::vector<Choice> choices =
                wasLate ? std::vector<Choice>() : m_space.next(m_tuning.trials, m_pool.roundSize());
            open += choices.size();
            if (!choices.empty() || !m_pool.isIdle()) {
                open -= runRound(choices, isLate, secondsLeft() - 0.7 * reserve);
            } else if (wasLate || m_space.isExhausted()) {
                m_tuning.isExhaustive = !wasLate && open == 0;
                return;
            }
        }
    }

    /// Returns how many choices it has decided.
    size_t runRound(const std::vector<Choice>& choices, const std::function<bool()>& isLate, double secondsToBuild)
    {
        const Deadline building(secondsToBuild, m_options.stop);
        size_t decided = 0;
        for (Trial& trial : m_pool.runRound(choices, m_tuning.trials, m_options, isLate, building.token())) {
            decided += trial.outcome == Trial::Outcome::Unfinished ? 0 : 1;
            m_tuning.workers = m_pool.size();
            add(std::move(trial));
        }
        append(m_tuning.report.diagnostics, m_pool.takeLosses());
        if (m_sinceSave.ms() > 2000)
            save();
        return decided;
    }

    void add(Trial trial)
    {
        if (trial.outcome == Trial::Outcome::RuledOut) {
            ++m_tuning.ruledOut.count;
            return;
        }
        m_tuning.trials.push_back(std::move(trial));
        m_request.onTrial(m_tuning);
    }

    void keep(const Candidate& winner)
    {
        Choice choice = winner.trial.choice;
        choice.rewrites = winner.report.tuned.rewrites;
        keepWinner(m_request.device, m_terms, choice);
        m_tuning.flags = flagsOf(winner.timed.program->sources.defines);
        m_tuning.writable = writablePart(choice, m_space.start(), m_request.project, winner.timed);
        if (!choice.rewrites.empty())
            keepRewrites(winner, choice);
        if (!m_request.writes)
            return;
        for (const auto& [kernel, local] : choice.locals) {
            if (!m_tuning.writable.locals.contains(kernel))
                warn(fmt::format(
                    "the local size of '{}' is not written, because it may not divide the range of each launch.{}",
                    kernel, m_tuning.writable.isEmpty() ? "" : " Tune again to have later runs use one."));
        }
        if (!m_tuning.writable.isEmpty())
            writeWinner(m_request.project.path, m_tuning.writable);
    }

    void keepRewrites(const Candidate& winner, const Choice& choice)
    {
        const Device& device = m_request.device;
        const Code rewritten = m_context.runner().optimise(winner.timed, device, m_options).code;
        m_tuning.diff = lineDiff(textOfAll(winner.timed.plan.code), textOfAll(rewritten));
        if (m_tuning.writable.isEmpty())
            return;
        // Rewrites stand in no file, so they must outlast the writing of the rest.
        Project written = m_request.project;
        applyWinner(written, m_tuning.writable);
        Report ignored;
        keepWinner(device, m_context.projects.tuningTerms(written, device, ignored, m_options), choice);
    }

    const TuneRequest& m_request;
    const TuningTerms& m_terms;
    const TaskContext& m_context;
    RunOptions m_options;
    TuneResult& m_tuning;
    Stopwatch m_watch;
    Stopwatch m_sinceSave;
    TuningSpace m_space;
    SavedSearch m_saved;
    TrialRunner m_first;
    WorkerPool m_pool;
    uint64_t m_affordable = 1;
    bool m_mayTile = false;
    bool m_hasGrown = false;
};

TuneResult tuneOnce(const TuneRequest& request, const TaskContext& context)
{
    TuneResult result;
    reporting(result.report, [&] {
        if (request.writes && request.project.path.empty())
            refuse({}, "a bare source file has no project to write the winner into.");
        std::vector<Device> devices = request.furtherDevices;
        devices.push_back(request.device);
        if (groupedByModel(devices).size() > 1)
            refuse({}, "one search cannot compare the times of different models or drivers.");
        if (request.writes)
            checkWritable(request.project.path);
        const TuningTerms terms =
            context.projects.tuningTerms(request.project, request.device, result.report, context.options);
        if (request.forgets) {
            keepWinner(request.device, terms, {});
            SavedSearch(request.project, request.device, terms).forget();
        } else {
            Tuner(request, terms, context, result).run();
        }
    });
    return result;
}

} // namespace

TuneResult runTask(const TuneRequest& request, const TaskContext& context)
{
    const Stopwatch watch;
    Diagnostics losses;
    for (TuneRequest rest = request;;) {
        TuneResult result = tuneOnce(rest, context);
        if (!wasCutOff(result.report) || rest.furtherDevices.empty()) {
            append(result.report.diagnostics, losses);
            return result;
        }
        losses.push_back(warningOfLoss(rest.device, symptomOf(result.report)));
        rest.device = rest.furtherDevices.front();
        rest.furtherDevices.erase(rest.furtherDevices.begin());
        rest.restarts = rest.restarts && result.trials.empty();
        // The finals need their time, whatever the failure has cost.
        rest.budgetSeconds = std::max(request.budgetSeconds - watch.ms() / 1000, request.budgetSeconds / 4);
    }
}

} // namespace kernlathe
