#include "core/tasks/tune/TrialRunner.h"

#include "core/base/Refuse.h"
#include "core/compat/Recovery.h"

namespace kernlathe {

TrialRunner::TrialRunner(const Project& project, const Device& device, const TuningTerms& terms,
                         ProjectRunner& projects)
    : m_project(project), m_device(device), m_terms(terms), m_projects(projects),
      m_reference(projects.runner().allocator()), m_copies(projects.runner().allocator())
{
}

TrialRunner::TrialRunner(const TrialRunner& first, const Device& device, ProjectRunner& projects)
    : TrialRunner(first.m_project, device, first.m_terms, projects)
{
    m_reference = first.m_reference;
    m_sets = first.m_sets;
    m_bitsChoice = first.m_bitsChoice;
    m_bits = first.m_bits;
}

Candidate TrialRunner::prepare(const Choice& choice, RunOptions options)
{
    Candidate candidate{{choice}};
    Report& report = candidate.report;
    options.choice = choice;
    const Stopwatch watch;
    try {
        if (m_cutOff)
            throw DriverError(*m_cutOff);
        if (!choice.rewrites.empty())
            provideBits({choice.parameters, choice.locals}, report, options);
        const Job job = m_projects.plan(m_project, m_device, {.allOutputs = true}, report, options);
        for (const OptimisedKernel& kernel : m_projects.runner().optimise(job, m_device, options).kernels) {
            if (kernel.refusal)
                refuse({}, "'{}' cannot be rewritten so, because {}", kernel.name, kernel.refusal->message);
        }
        verify(job, report, options);
        candidate.timed = m_terms.goal == TuningTerms::Goal::Total
                              ? Job{job.plan, job.program, job.switches, {}, {}, {}, job.tuned}
                              : Rotation(withoutResults(job), m_device, m_sets, m_copies).job();
        // The first also starts the driver, so it counts only until there is a second.
        m_preparingMs = watch.ms() + (++m_prepared > 2 ? m_preparingMs : 0);
        m_secondsToPrepare = m_preparingMs / 1000 / std::max(m_prepared - 1, 1);
    } catch (const Error& error) {
        if (isCutOff(error))
            m_cutOff.emplace(error, causeOf(error));
        // A build that failed has said why in its report.
        if (report.finished())
            candidate.trial.fail(error);
        else
            candidate.trial.fail(errorOf(report));
        if (report.status == Status::Ok)
            report.fail(error);
    }
    // The next choice can then use the same memory, which is pinned already.
    report.outputs.clear();
    report.inputs.clear();
    return candidate;
}

Report TrialRunner::execute(const Job& job, const RunOptions& options)
{
    if (m_cutOff)
        throw DriverError(*m_cutOff);
    const Stopwatch watch;
    Report report = m_projects.runner().execute(job, m_device, options);
    if (wasCutOff(report))
        m_cutOff = errorOf(report);
    m_longestRunMs = std::max(m_longestRunMs, report.status == Status::Ok ? watch.ms() : 0);
    m_lastRun = job.tuned;
    return report;
}

void TrialRunner::verify(const Job& job, Report& report, const RunOptions& options)
{
    if (job.outputs.empty())
        refuse({}, "the steps write no data, so no choice can be verified.");
    Job checked = m_reference.checkedJob(job);
    if (!job.tuned.rewrites.empty()) {
        checked.expectations = m_bits;
        // Outputs are then cleared, so what the last choice left in them cannot pass for this one's.
        changeLaunches(checked.plan.steps, [](Launch& launch) {
            for (Argument& argument : launch.arguments)
                argument.fillsOwnElement = false;
        });
    }
    throwIfFailed(report = execute(checked, options));
    if (m_reference.hasReference())
        return;
    m_reference.trust(job, m_terms.tolerance);
    if (m_keepsFirstBits)
        keepBits(job);
    throwIfFailed(report = execute(m_reference.checkedJob(job), options));
    if (m_terms.goal == TuningTerms::Goal::Kernel)
        m_sets = Rotation::setsFor(job.plan, m_device, report.timings.kernelMs);
}

void TrialRunner::keepBits(const Job& job)
{
    m_bits = expectationsFrom({job.plan}, m_terms.tolerance.value_or(Tolerance{}));
    if (m_terms.tolerance)
        m_bits.insert(m_bits.end(), job.expectations.begin(), job.expectations.end());
    m_bitsChoice = job.tuned;
    for (const Tunable& tunable : m_terms.tunables)
        m_bitsChoice.parameters.try_emplace(tunable.name, tunable.value);
}

void TrialRunner::provideBits(const Choice& choice, Report& report, RunOptions options)
{
    if (!m_bits.empty() && m_bitsChoice == choice)
        return;
    options.choice = choice;
    const Job job = m_projects.plan(m_project, m_device, {.allOutputs = true}, report, options);
    verify(job, report, options);
    keepBits(job);
    report.outputs.clear();
}

void TrialRunner::warmUp(Candidate& candidate, const RunOptions& options)
{
    if (!candidate.trial.isRight())
        return;
    try {
        const Report report = execute(candidate.timed, options);
        throwIfFailed(report);
        candidate.trial.locals = localSizesFor(candidate.timed.plan, m_device, report);
    } catch (const Error& error) {
        candidate.trial.fail(error);
    }
}

double TrialRunner::timeOnce(const Candidate& candidate, const RunOptions& options)
{
    const bool isTotal = m_terms.goal == TuningTerms::Goal::Total;
    // Another choice's results have taken the place of this one's among the pinned memory.
    if (isTotal && m_lastRun != candidate.timed.tuned)
        execute(candidate.timed, options);
    if (isTotal)
        renewInputs(candidate.timed.plan);
    const Report report = execute(candidate.timed, options);
    throwIfFailed(report);
    return isTotal ? report.timings.totalMs : report.timings.kernelMs / static_cast<double>(m_sets);
}

void TrialRunner::screen(Candidate& candidate, double fastestMs, const RunOptions& options)
{
    constexpr size_t mostSamples = 7;
    constexpr double enoughMs = 10;
    std::vector<double> samples;
    try {
        for (const Stopwatch watch; candidate.trial.isRight() && samples.size() < mostSamples;) {
            samples.push_back(timeOnce(candidate, options));
            candidate.trial.ms = Spread::of(samples);
            const double behind = candidate.trial.ms.least / fastestMs;
            if (behind > (samples.size() == 1 ? 2 : 1.25) || (samples.size() >= 3 && watch.ms() > enoughMs))
                break;
        }
    } catch (const Error& error) {
        candidate.trial.fail(error);
    }
}

} // namespace kernlathe
