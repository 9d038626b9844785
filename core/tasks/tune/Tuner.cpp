#include "core/tasks/tune/Tuner.h"

#include "core/base/Deadline.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/Recovery.h"
#include "core/runner/TuningCache.h"
#include "core/tasks/ReferenceOutputs.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/ReportJson.h"

#include <cmath>

namespace kernlathe {
namespace {

class Tuner {
public:
    Tuner(const TuneRequest& request, TuningTerms terms, const TaskContext& context, TuneResult& tuning)
        : m_project(request.project), m_device(request.device), m_terms(std::move(terms)), m_space(m_terms.tunables),
          m_projects(context.projects), m_runner(context.runner()), m_runOptions(context.quietOptions()),
          m_tuning(tuning), m_reference(m_runner.allocator())
    {
        tuning.goal = m_terms.goal;
    }

    void run(double budgetSeconds, const std::function<void(const TuneResult&)>& onTrial)
    {
        constexpr double searchShare = 0.85;
        const std::stop_token stop = m_runOptions.stop;
        const Stopwatch watch;
        tryAsWritten();
        onTrial(m_tuning);

        // A choice that is slow to build needs time, but one that hangs must not use up the budget. A choice that fails
        // is not retried with workarounds, since the choice itself is the likely cause.
        m_runOptions.timeoutSeconds =
            std::min(m_runOptions.timeoutSeconds, std::max({5.0, budgetSeconds / 5, m_longestRunMs / 200}));
        m_runOptions.recovers = false;
        {
            const Deadline deadline(budgetSeconds * searchShare - watch.ms() / 1000, stop);
            m_runOptions.stop = deadline.token();
            search(onTrial);
        }
        const Deadline deadline(budgetSeconds - watch.ms() / 1000, stop);
        m_runOptions.stop = deadline.token();
        retimeFastest();
        throwIfStopped(stop);
        pickWinner();
    }

private:
    void tryAsWritten()
    {
        Report report;
        Trial& first = m_tuning.trials.emplace_back(attempt({}, report));
        first.choice = m_space.start();
        m_tuning.report.workarounds = report.workarounds;
        // If the project has expectations, they can still verify other choices when its own values fail.
        if (first.outcome != Trial::Outcome::Right &&
            (first.status == Status::Cancelled || m_project.root.membersOf(key::expect).empty())) {
            if (first.outcome == Trial::Outcome::Wrong && m_reference.hasReference())
                throw Error(Status::Mismatch,
                            "two runs of the project differ, so no choice can be verified. Look for a "
                            "race, or give [tune] a tolerance. " +
                                first.why);
            merge(m_tuning.report.diagnostics, report.diagnostics);
            m_tuning.report.status = report.status;
            throw Error(first.status, first.why);
        }
        if (first.outcome == Trial::Outcome::Right && first.locals.empty() && m_space.start().isEmpty())
            m_tuning.report.diagnostics.push_back(
                {{m_project.path},
                 Severity::Warning,
                 "there is nothing to tune: no parameter has a tune list, and every launch has its local size."});
    }

    void search(const std::function<void(const TuneResult&)>& onTrial)
    {
        while (const std::optional<Choice> choice = m_space.next(m_tuning.trials)) {
            if (m_runOptions.stop.stop_requested())
                return;
            Report report;
            m_tuning.trials.push_back(attempt(*choice, report));
            onTrial(m_tuning);
        }
        m_tuning.isExhaustive = m_tuning.trials.back().outcome != Trial::Outcome::Unfinished;
    }

    /// The fastest of many noisy times is partly luck. So the best few and the project as written are timed again, in
    /// turns.
    void retimeFastest()
    {
        constexpr size_t rounds = 3;
        std::vector<Trial>& trials = m_tuning.trials;
        m_finalists = ranking(trials);
        m_finalists.resize(std::min<size_t>(m_finalists.size(), 3));
        if (trials[0].outcome == Trial::Outcome::Right && std::ranges::count(m_finalists, 0) == 0)
            m_finalists.push_back(0);
        m_fastestMs = HUGE_VAL;
        std::map<size_t, std::vector<double>> samples;
        for (size_t round = 0; round < rounds && m_finalists.size() > 1; ++round) {
            for (const size_t index : m_finalists) {
                Report report;
                const Trial again = attempt(index == 0 ? Choice{} : trials[index].choice, report, &samples[index]);
                if (again.outcome == Trial::Outcome::Unfinished)
                    return;
                if (again.outcome != Trial::Outcome::Right)
                    trials[index] = {trials[index].choice, again.outcome, again.status, again.why};
            }
            for (const size_t index : m_finalists)
                trials[index].ms = Spread::of(samples[index]);
        }
    }

    void pickWinner()
    {
        constexpr double worthwhile = 0.98;
        const std::vector<Trial>& trials = m_tuning.trials;
        const std::vector<size_t> best = ranking(trials);
        if (best.empty())
            throw Error(Status::Mismatch, fmt::format("none of {} was right. As written: {}",
                                                      counted(trials.size(), "choice"), trials[0].why));
        const auto finalist = std::ranges::find_first_of(best, m_finalists);
        size_t winner = finalist != best.end() ? *finalist : best[0];
        if (trials[0].outcome == Trial::Outcome::Right && trials[winner].ms.median > worthwhile * trials[0].ms.median)
            winner = 0;
        keepWinner(m_device, m_terms, winner == 0 ? Choice{} : trials[winner].choice);
        m_tuning.winner = winner;
    }

    /// Adds its times to `earlier`, if that is given.
    Trial attempt(const Choice& choice, Report& report, std::vector<double>* earlier = nullptr)
    {
        Trial trial{choice};
        m_runOptions.choice = choice;
        try {
            Job job;
            reporting(report,
                      [&] { job = m_projects.plan(m_project, m_device, {.allOutputs = true}, report, m_runOptions); });
            throwIfFailed(report);
            verify(job, report);
            std::vector<double> own;
            std::vector<double>& samples = earlier ? *earlier : own;
            time(job, trial, report, samples);
            trial.ms = Spread::of(samples);
            m_fastestMs = std::min(m_fastestMs, earlier ? HUGE_VAL : trial.ms.median);
        } catch (const Error& error) {
            static const std::map<Status, Trial::Outcome> outcomes{{Status::Mismatch, Trial::Outcome::Wrong},
                                                                   {Status::BadInput, Trial::Outcome::Refused},
                                                                   {Status::Cancelled, Trial::Outcome::Unfinished}};
            trial.status = error.status();
            trial.outcome = outcomes.contains(trial.status) ? outcomes.at(trial.status) : Trial::Outcome::Failed;
            trial.why = trial.status == Status::Cancelled ? "it was stopped before its end." : error.what();
        }
        return trial;
    }

    void execute(const Job& job, Report& report)
    {
        const Stopwatch watch;
        report = m_runner.execute(job, m_device, m_runOptions);
        throwIfFailed(report);
        m_longestRunMs = std::max(m_longestRunMs, watch.ms());
    }

    void verify(const Job& job, Report& report)
    {
        if (job.outputs.empty())
            refuse({}, "the steps write no data, so no choice can be verified.");
        execute(m_reference.checkedJob(job), report);
        if (m_reference.hasReference())
            return;
        m_reference.trust(job, m_terms.tolerance);
        execute(m_reference.checkedJob(job), report);
        m_sets = Rotation::setsFor(job.plan, m_device, report.timings.kernelMs);
    }

    void time(const Job& job, Trial& trial, Report& report, std::vector<double>& samples)
    {
        constexpr int mostSamples = 7;
        constexpr double longestMs = 150;
        const bool isTotal = m_terms.goal == TuningTerms::Goal::Total;
        std::optional<Rotation> rotation;
        const Job timed = isTotal ? Job{job.plan, job.program, job.switches}
                                  : rotation.emplace(job, m_device, m_sets, m_runner.allocator()).job();
        trial.locals = localSizesFor(timed.plan, m_device, report.kernels);
        execute(timed, report);
        const Stopwatch watch;
        for (int sample = 0; sample < mostSamples; ++sample) {
            if (isTotal)
                renewInputs(timed.plan);
            execute(timed, report);
            samples.push_back(isTotal ? report.timings.totalMs : rotation->kernelMsOf(report));
            if (samples.back() > 2 * m_fastestMs || (sample >= 2 && watch.ms() > longestMs))
                break;
        }
    }

    const Project& m_project;
    const Device& m_device;
    TuningTerms m_terms;
    TuningSpace m_space;
    ProjectRunner& m_projects;
    Runner& m_runner;
    RunOptions m_runOptions;
    TuneResult& m_tuning;
    ReferenceOutputs m_reference;
    uint64_t m_sets = 1;
    double m_fastestMs = HUGE_VAL;
    double m_longestRunMs = 0;
    std::vector<size_t> m_finalists;
};

Json trialJson(const Trial& trial)
{
    Json json = toJson(trial.choice);
    json["result"] = outcomeName(trial);
    json["ms"] = trial.outcome == Trial::Outcome::Right ? Json(trial.ms.median) : Json();
    json["reason"] = trial.why;
    return json;
}

} // namespace

TuneResult runTask(const TuneRequest& request, const TaskContext& context)
{
    TuneResult result;
    reporting(result.report, [&] {
        const TuningTerms terms =
            context.projects.tuningTerms(request.project, request.device, result.report, context.options);
        if (request.forgets)
            keepWinner(request.device, terms, {});
        else
            Tuner(request, terms, context, result).run(request.budgetSeconds, request.onTrial);
    });
    return result;
}

Json toJson(const TuneResult& result)
{
    Json json{{"winner", result.winner ? trialJson(result.trials.at(*result.winner)) : Json()},
              {"candidates", Json::array()},
              {"goal", goalNames.at(static_cast<size_t>(result.goal))},
              {"exhaustive", result.isExhaustive}};
    for (const Trial& trial : result.trials)
        json["candidates"].push_back(trialJson(trial));
    return taskJson(result.report, deviceJson(result.report, json));
}

std::string summaryOf(const TuneResult& tuning)
{
    const Trial& first = tuning.trials.at(0);
    const Trial& winner = tuning.trials.at(tuning.winner.value_or(0));
    const std::string scope =
        fmt::format("{} of {}{}", ranking(tuning.trials).size(), counted(tuning.trials.size(), "choice"),
                    tuning.isExhaustive ? " gave the right output"
                                        : " gave the right output, and the budget ended before all were tried");
    if (&winner == &first)
        return fmt::format("Nothing beats the project as written, at {:.4g} ms ({}).", first.ms.median, scope);
    const std::string gain =
        first.outcome == Trial::Outcome::Right
            ? fmt::format(", {:.2f} times as fast as the project as written", first.ms.median / winner.ms.median)
            : "";
    return fmt::format("Later runs use {}: {:.4g} ms{} ({}).", toString(winner.choice), winner.ms.median, gain, scope);
}

} // namespace kernlathe
