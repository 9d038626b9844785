#include "core/tasks/tune/Finals.h"

#include "core/base/Text.h"
#include "core/tasks/TimingInTurns.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace kernlathe {
namespace {

struct Finalist {
    size_t index = 0;
    Candidate candidate;
    std::vector<double> samples;

    /// The mean of the faster half. Other work on the machine only ever adds time.
    double score() const
    {
        std::vector<double> sorted = samples;
        std::ranges::sort(sorted);
        sorted.resize((sorted.size() + 1) / 2);
        return std::reduce(sorted.begin(), sorted.end()) / static_cast<double>(sorted.size());
    }
};

/// A gain is shown, or there can be none that is worth having.
bool isDecided(const Ratio& ratio)
{
    return ratio.high < 1.06 || (ratio.pairs >= 16 && ratio.isAboveOne() && ratio.high < 1.15 * ratio.low) ||
           (ratio.pairs >= 128 && ratio.isAboveOne());
}

class Finals {
public:
    Finals(TuneResult& tuning, TrialRunner& runner, double seconds, const RunOptions& options)
        : m_trials(tuning.trials), m_runner(runner), m_seconds(seconds), m_options(options)
    {
    }

    double secondsLeft() const { return m_seconds - m_watch.ms() / 1000; }

    /// Trials enter in the order of their best times, while there is time. The faster half of each heat goes on to the
    /// next, so trials are only ever compared in turns.
    std::optional<Finalist> race()
    {
        const std::vector<size_t> queue = ranking(m_trials, &Spread::least);
        auto next = queue.begin();
        for (size_t rounds = 4;; rounds *= next == queue.end() ? 2 : 1) {
            // With the project as written, they are as many programs as a worker keeps.
            constexpr size_t mostFinalists = 7;
            for (; next != queue.end() && m_field.size() < mostFinalists; ++next) {
                if (!m_field.empty() && !mayEnter(m_trials[*next]))
                    next = queue.end() - 1;
                else if (*next != 0)
                    enter(*next);
            }
            if (m_field.size() <= 1)
                return m_field.empty() ? std::nullopt : std::optional(std::move(m_field[0]));
            holdHeat(rounds);
        }
    }

private:
    /// A machine that is busy now and then can make a good choice look twice as slow.
    bool mayEnter(const Trial& trial) const
    {
        return trial.ms.least < 2.2 * m_leastMs && m_entered < 28 &&
               secondsLeft() - m_runner.secondsToPrepare() > m_seconds * 0.45;
    }

    void enter(size_t index)
    {
        Candidate candidate = m_runner.prepare(m_trials[index].choice, m_options);
        m_runner.warmUp(candidate, m_options);
        throwIfStopped(m_options.stop);
        if (!candidate.trial.isRight()) {
            m_trials[index] = candidate.trial;
            return;
        }
        ++m_entered;
        m_leastMs = std::min(m_leastMs, m_trials[index].ms.least);
        m_field.push_back({index, std::move(candidate)});
    }

    void holdHeat(size_t rounds)
    {
        // The times of an earlier heat count only as long as all in this one were in it.
        const bool hasNewcomers =
            std::ranges::any_of(m_field, [](const Finalist& each) { return each.samples.empty(); });
        for (Finalist& each : m_field)
            each.samples.resize(hasNewcomers ? 0 : each.samples.size());
        for (size_t round = 0; round < rounds && ((round == 0 && hasNewcomers) || secondsLeft() > m_seconds * 0.35);
             ++round)
            std::erase_if(m_field, [this](Finalist& each) { return !timeAgain(each); });
        std::ranges::stable_sort(m_field, {}, &Finalist::score);
        m_field.resize((m_field.size() + 1) / 2);
    }

    bool timeAgain(Finalist& finalist)
    {
        Trial& trial = m_trials[finalist.index];
        try {
            finalist.samples.push_back(m_runner.timeOnce(finalist.candidate, m_options));
            trial.ms = Spread::of(finalist.samples);
        } catch (const Error& error) {
            throwIfStopped(m_options.stop);
            trial.fail(error);
        }
        return trial.isRight();
    }

    std::vector<Trial>& m_trials;
    TrialRunner& m_runner;
    double m_seconds;
    const RunOptions& m_options;
    Stopwatch m_watch;
    std::vector<Finalist> m_field;
    size_t m_entered = 0;
    double m_leastMs = HUGE_VAL;
};

} // namespace

Candidate holdFinals(TuneResult& tuning, Candidate asWritten, TrialRunner& runner, double seconds,
                     const RunOptions& options)
{
    constexpr double longestSeconds = 20;
    std::vector<Trial>& trials = tuning.trials;
    // A search that has tried everything early need not spend the rest of its budget on a close race.
    const double affordable = std::max(longestSeconds, trials[0].ms.median / 10);
    Finals finals(tuning, runner, std::min(seconds, affordable), options);
    // Its worker may have to build it again, and that should come out of the race's time.
    runner.warmUp(asWritten, options);
    std::optional<Finalist> best = finals.race();
    if (!best && !trials[0].isRight())
        throw Error(Status::Mismatch, fmt::format("none of {} was right. As written: {}",
                                                  counted(trials.size(), "choice"), trials[0].why));
    if (best && trials[0].isRight()) {
        runner.warmUp(asWritten, options);
        const TimesInTurns times =
            timeInTurns([&] { return runner.timeOnce(best->candidate, options); },
                        [&] { return runner.timeOnce(asWritten, options); }, finals.secondsLeft(), isDecided);
        trials[best->index].ms = times.first;
        trials[0].ms = times.second;
        tuning.ratio = times.ratio;
        if (!times.ratio.isAboveOne())
            best.reset();
    }
    tuning.winner = best ? best->index : 0;
    return best ? std::move(best->candidate) : std::move(asWritten);
}

} // namespace kernlathe
