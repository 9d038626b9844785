#include "core/tasks/tune/Tuner.h"

#include "core/base/Deadline.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/Recovery.h"
#include "core/runner/TuningCache.h"
#include "core/tasks/ReferenceOutputs.h"
#include "core/tasks/Repetition.h"

#include <cmath>

namespace kernlathe {
namespace {

class Tuner {
public:
    Tuner(const Project& project, const Device& device, TuningTerms terms, Runner& runner, Control control,
          Tuning& tuning)
        : m_project(project), m_device(device), m_terms(std::move(terms)), m_space(m_terms.tunables), m_runner(runner),
          m_control(std::move(control)), m_tuning(tuning)
    {
        m_control.progress = {};
        tuning.goal = m_terms.goal;
    }

    void run(double budgetSeconds, const std::function<void(const Tuning&)>& onTrial)
    {
        constexpr double searchShare = 0.85;
        const std::stop_token stop = m_control.stop;
        const Stopwatch watch;
        tryAsWritten();
        onTrial(m_tuning);

        // A choice that is slow to build needs time, and one that hangs must not get it all. Its faults are its own.
        m_control.timeoutSeconds =
            std::min(m_control.timeoutSeconds, std::max({5.0, budgetSeconds / 5, m_longestRunMs / 200}));
        m_control.recovers = false;
        {
            const Deadline deadline(budgetSeconds * searchShare - watch.ms() / 1000, stop);
            m_control.stop = deadline.token();
            search(onTrial);
        }
        const Deadline deadline(budgetSeconds - watch.ms() / 1000, stop);
        m_control.stop = deadline.token();
        holdFinals();
        throwIfStopped(stop);
        crown();
    }

private:
    void tryAsWritten()
    {
        Report report;
        Trial& first = m_tuning.trials.emplace_back(attempt({}, report));
        first.choice = m_space.start();
        m_tuning.report.workarounds = report.workarounds;
        // The project's expectations can tell a right choice even where its own values fail.
        if (first.verdict != Trial::Verdict::Right &&
            (first.status == Status::Cancelled || m_project.root.membersOf("expect").empty())) {
            if (first.verdict == Trial::Verdict::Wrong && m_referee.hasReference())
                throw Error(Status::Mismatch,
                            "two runs of the project differ, so no choice can be verified. Look for a "
                            "race, or give [tune] a tolerance. " +
                                first.why);
            merge(m_tuning.report.diagnostics, report.diagnostics);
            m_tuning.report.status = report.status;
            throw Error(first.status, first.why);
        }
        if (first.verdict == Trial::Verdict::Right && first.locals.empty() && m_space.start().isEmpty())
            m_tuning.report.diagnostics.push_back(
                {{m_project.path},
                 Severity::Warning,
                 "there is nothing to tune: no parameter has a tune list, and every launch has its local size."});
    }

    void search(const std::function<void(const Tuning&)>& onTrial)
    {
        while (const std::optional<Choice> choice = m_space.next(m_tuning.trials)) {
            if (m_control.stop.stop_requested())
                return;
            Report report;
            m_tuning.trials.push_back(attempt(*choice, report));
            onTrial(m_tuning);
        }
        m_tuning.isExhaustive = m_tuning.trials.back().verdict != Trial::Verdict::Unfinished;
    }

    /// The fastest of many noisy times is partly luck. So the best few and the project as written take turns again.
    void holdFinals()
    {
        constexpr size_t rounds = 3;
        std::vector<Trial>& trials = m_tuning.trials;
        m_finalists = ranking(trials);
        m_finalists.resize(std::min<size_t>(m_finalists.size(), 3));
        if (trials[0].verdict == Trial::Verdict::Right && std::ranges::count(m_finalists, 0) == 0)
            m_finalists.push_back(0);
        m_fastestMs = HUGE_VAL;
        std::map<size_t, std::vector<double>> samples;
        for (size_t round = 0; round < rounds && m_finalists.size() > 1; ++round) {
            for (const size_t index : m_finalists) {
                Report report;
                const Trial again = attempt(index == 0 ? Choice{} : trials[index].choice, report, &samples[index]);
                if (again.verdict == Trial::Verdict::Unfinished)
                    return;
                if (again.verdict != Trial::Verdict::Right)
                    trials[index] = {trials[index].choice, again.verdict, again.status, again.why};
            }
            for (const size_t index : m_finalists)
                trials[index].ms = Spread::of(samples[index]);
        }
    }

    void crown()
    {
        constexpr double worthwhile = 0.98;
        const std::vector<Trial>& trials = m_tuning.trials;
        const std::vector<size_t> best = ranking(trials);
        if (best.empty())
            throw Error(Status::Mismatch, fmt::format("none of {} was right. As written: {}",
                                                      counted(trials.size(), "choice"), trials[0].why));
        const auto finalist = std::ranges::find_first_of(best, m_finalists);
        size_t winner = finalist != best.end() ? *finalist : best[0];
        if (trials[0].verdict == Trial::Verdict::Right && trials[winner].ms.median > worthwhile * trials[0].ms.median)
            winner = 0;
        keepWinner(m_device, m_terms, winner == 0 ? Choice{} : trials[winner].choice);
        m_tuning.winner = winner;
    }

    /// Adds its times to `earlier`, if that is given.
    Trial attempt(const Choice& choice, Report& report, std::vector<double>* earlier = nullptr)
    {
        Trial trial{choice};
        m_control.choice = choice;
        try {
            const std::optional<Job> job = m_runner.plan(m_project, m_device, {.allOutputs = true}, report, m_control);
            if (!job)
                throw Error(report.status, symptomOf(report));
            verify(*job, report);
            std::vector<double> own;
            std::vector<double>& samples = earlier ? *earlier : own;
            time(*job, trial, report, samples);
            trial.ms = Spread::of(samples);
            m_fastestMs = std::min(m_fastestMs, earlier ? HUGE_VAL : trial.ms.median);
        } catch (const Error& error) {
            static const std::map<Status, Trial::Verdict> verdicts{{Status::Mismatch, Trial::Verdict::Wrong},
                                                                   {Status::BadInput, Trial::Verdict::Refused},
                                                                   {Status::Cancelled, Trial::Verdict::Unfinished}};
            trial.status = error.status();
            trial.verdict = verdicts.contains(trial.status) ? verdicts.at(trial.status) : Trial::Verdict::Failed;
            trial.why = trial.status == Status::Cancelled ? "it was stopped before its end." : error.what();
        }
        return trial;
    }

    void execute(const Job& job, Report& report)
    {
        const Stopwatch watch;
        report = m_runner.execute(job, m_device, m_control);
        throwIfFailed(report);
        m_longestRunMs = std::max(m_longestRunMs, watch.ms());
    }

    void verify(const Job& job, Report& report)
    {
        if (job.outputs.empty())
            refuse({}, "the steps write no data, so no choice can be verified.");
        execute(m_referee.onTrial(job), report);
        if (m_referee.hasReference())
            return;
        m_referee.trust(job, m_terms.tolerance);
        execute(m_referee.onTrial(job), report);
        m_sets = Rotation::setsFor(job.plan, m_device, report.timings.kernelMs);
    }

    void time(const Job& job, Trial& trial, Report& report, std::vector<double>& samples)
    {
        constexpr int mostSamples = 7;
        constexpr double longestMs = 150;
        const bool isTotal = m_terms.goal == TuningTerms::Goal::Total;
        std::optional<Rotation> rotation;
        const Job timed =
            isTotal ? Job{job.plan, job.program, job.switches} : rotation.emplace(job, m_device, m_sets).job();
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
    Runner& m_runner;
    Control m_control;
    Tuning& m_tuning;
    Referee m_referee;
    uint64_t m_sets = 1;
    double m_fastestMs = HUGE_VAL;
    double m_longestRunMs = 0;
    std::vector<size_t> m_finalists;
};

} // namespace

Tuning tune(const Project& project, const Device& device, double budgetSeconds, Runner& runner, const Control& control,
            const std::function<void(const Tuning&)>& onTrial)
{
    Tuning tuning;
    if (const std::optional<TuningTerms> terms = runner.tuningTerms(project, device, tuning.report, control))
        reporting(tuning.report,
                  [&] { Tuner(project, device, *terms, runner, control, tuning).run(budgetSeconds, onTrial); });
    return tuning;
}

Report forgetTuning(const Project& project, const Device& device, Runner& runner, const Control& control)
{
    Report report;
    if (const std::optional<TuningTerms> terms = runner.tuningTerms(project, device, report, control))
        keepWinner(device, *terms, {});
    return report;
}

std::string summaryOf(const Tuning& tuning)
{
    const Trial& first = tuning.trials.at(0);
    const Trial& winner = tuning.trials.at(tuning.winner.value_or(0));
    const std::string scope =
        fmt::format("{} of {}{}", ranking(tuning.trials).size(), counted(tuning.trials.size(), "choice"),
                    tuning.isExhaustive ? " right" : " right, and the budget left others untried");
    if (&winner == &first)
        return fmt::format("Nothing beats the project as written, at {:.4g} ms ({}).", first.ms.median, scope);
    const std::string gain = first.verdict == Trial::Verdict::Right
                                 ? fmt::format(", {:.2f} times as fast as written", first.ms.median / winner.ms.median)
                                 : "";
    return fmt::format("Later runs use {}: {:.4g} ms{} ({}).", toString(winner.choice), winner.ms.median, gain, scope);
}

} // namespace kernlathe
