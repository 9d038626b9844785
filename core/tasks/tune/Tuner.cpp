#include "core/tasks/tune/Tuner.h"

#include "core/base/Deadline.h"
#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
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
    }

    void run()
    {
        Candidate asWritten = tryAsWritten();
        m_request.onTrial(m_tuning);
        resume();

        // A choice that is slow to build needs time, but one that hangs must not use up the budget. A choice that fails
        // is not retried with workarounds, since the choice itself is the likely cause.
        m_options.timeoutSeconds = std::min(m_options.timeoutSeconds,
                                            std::max({5.0, m_request.budgetSeconds / 5, m_first.longestRunMs() / 200}));
        m_options.recovers = false;
        search();
        save();
        throwIfStopped(m_options.stop);

        m_context.onStage("timing the fastest choices in turns");
        const Candidate winner = holdFinals(m_tuning, std::move(asWritten), m_first, secondsLeft(), m_options);
        if (m_tuning.isExhaustive)
            m_saved.forget();
        else
            save();
        keep(winner);
    }

private:
    double secondsLeft() const { return m_request.budgetSeconds - m_watch.ms() / 1000; }

    void warn(const std::string& message)
    {
        merge(m_tuning.report.diagnostics, {{{m_request.project.path}, Severity::Warning, message}});
    }

    Candidate tryAsWritten()
    {
        // Counting a large space takes about as long as the first build.
        std::future<TuningSpace::RuledOut> ruledOut = std::async(std::launch::async, &TuningSpace::ruledOut, &m_space);
        Candidate candidate = m_first.prepare({}, m_options);
        m_tuning.ruledOut = ruledOut.get();
        m_first.warmUp(candidate, m_options);
        m_first.screen(candidate, HUGE_VAL, m_options);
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
        if (first.isRight() && first.locals.empty() && m_space.start().isEmpty())
            warn("there is nothing to tune: no parameter has a tune list, and every launch that takes time has its "
                 "local size.");
        return candidate;
    }

    void resume()
    {
        for (Trial& trial : m_request.restarts ? std::vector<Trial>() : m_saved.load()) {
            if (m_space.take(trial.choice))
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
        const double needed = runs * m_tuning.trials[0].ms.median / 1000 + 3 * m_first.secondsToPrepare();
        return std::min(std::max({0.1 * budget, 1.5, needed}), 0.5 * budget);
    }

    uint64_t workersWanted() const
    {
        if (m_request.workers != 0)
            return m_request.workers;
        // Many contexts at once are just what hangs some drivers.
        if (!m_context.runner().diagnose(m_request.device).hangWarning.empty())
            return 1;
        uint64_t locals = 1;
        for (const auto& [kernel, groups] : m_tuning.trials[0].locals)
            locals += groups.size();
        // A GPU's driver builds nothing for another local size. A worker pays only if it gets a few builds.
        const uint64_t builds = m_space.combinations() * (m_request.device.type == DeviceType::Cpu ? locals : 1);
        return std::clamp<uint64_t>(builds / 4, 1, WorkerPool::affordable(m_first, m_request.device));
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
                m_pool.growTo(workersWanted());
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
        const std::vector<size_t> best = ranking(m_tuning.trials);
        const double fastestMs = best.empty() ? HUGE_VAL : m_tuning.trials[best[0]].ms.median;
        size_t decided = 0;
        for (Trial& trial : m_pool.runRound(choices, fastestMs, m_options, isLate, building.token())) {
            decided += trial.outcome == Trial::Outcome::Unfinished ? 0 : 1;
            m_tuning.workers = m_pool.size();
            add(std::move(trial));
        }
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
        const Choice& choice = winner.trial.choice;
        keepWinner(m_request.device, m_terms, choice);
        m_tuning.flags = flagsOf(winner.timed.program->sources.defines);
        m_tuning.writable = writablePart(choice, m_space.start(), m_request.project, winner.timed);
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
    bool m_hasGrown = false;
};

} // namespace

TuneResult runTask(const TuneRequest& request, const TaskContext& context)
{
    TuneResult result;
    reporting(result.report, [&] {
        if (request.writes && request.project.path.empty())
            refuse({}, "a bare source file has no project to write the winner into.");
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

} // namespace kernlathe
