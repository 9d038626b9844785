#include "core/runner/RetryingRun.h"

#include "core/base/Log.h"
#include "core/base/Text.h"
#include "core/compat/Recovery.h"
#include "core/model/Programs.h"
#include "core/runner/Frontend.h"
#include "core/runner/Machines.h"
#include "core/runner/Offsets.h"

#include <algorithm>

namespace kernlathe {
namespace {

struct Attempt {
    Report report;
    PatchedPlan patched;
    Decisions decisions;
};

bool isHang(const Report& report)
{
    return report.status == Status::TimedOut && !failedCompiling(report);
}

class RetryingRun {
public:
    RetryingRun(const Plan& plan, const Program* program, const Device& device, const RunOptions& runOptions,
                DriverProber& prober, Frontend& frontend, Machines& machines)
        : m_plan(plan), m_program(program), m_device(device), m_runOptions(runOptions), m_prober(prober),
          m_frontend(frontend), m_machines(machines)
    {
    }

    Report run()
    {
        constexpr int mostRetries = 3;
        Attempt last = attempt(m_runOptions, 0);
        Report shown = last.report;
        std::optional<uint64_t> hungAt;
        for (int retries = 0; m_runOptions.recovers && retries < mostRetries; ++retries) {
            const Report& failure = last.report;
            // A hang can harm the system, so a second one is retried only if the run finished more pieces than before.
            if ((isHang(failure) && hungAt >= failure.reached.finishedPieces) || !findRemedy(last))
                break;
            RunOptions terms = m_runOptions;
            if (isHang(failure)) {
                hungAt = failure.reached.finishedPieces;
                // The hang may be the user's own endless loop, so the retry gets less time.
                terms.timeoutSeconds = std::min(terms.timeoutSeconds, std::max(terms.timeoutSeconds / 4, 5.0));
            }
            log().warn("Trying again with a workaround, after: {}", symptomOf(failure));
            last = attempt(terms, hungAt.value_or(0));
            throwIfStopped(m_runOptions.stop);
            if (cures(last.report, shown))
                shown = curedBy(last.report, shown);
        }
        if (!m_unproven.decisions.empty()) {
            std::vector<std::string> ids;
            for (const auto& [workaround, decision] : m_unproven.decisions)
                ids.emplace_back(idOf(workaround));
            shown.diagnostics.push_back({{}, Severity::Note, fmt::format("{} did not help.", joined(ids, " and "))});
        }
        return shown;
    }

    Plan plan(Report& report)
    {
        const Diagnosis known = probed();
        Attempt attempt{report, {}, known.decisions};
        prepare(attempt, known.findings);
        // A run lists these only when the executor uses them, but here nothing is executed.
        for (const auto& [workaround, decision] : known.decisions) {
            if (decision.needed && infoOf(workaround).isExported)
                attempt.report.use(workaround);
        }
        recordWorkarounds(attempt);
        report = std::move(attempt.report);
        return std::move(attempt.patched.plan);
    }

private:
    Diagnosis diagnosis() { return m_prober.lastKnown(m_device, m_runOptions.switches, m_unproven); }

    /// Returns whether there is something new to try.
    bool findRemedy(const Attempt& failed)
    {
        const std::optional<RecoveryCandidate> candidate =
            recognise(failed.report, failed.patched, m_program, m_device, failed.decisions);
        if (!candidate)
            return false;
        const Diagnosis before = diagnosis();
        m_unproven.add(candidate->remedy);
        if (candidate->confirmation)
            m_prober.ensureProbed(*candidate->confirmation, m_device, m_runOptions);
        const Diagnosis after = diagnosis();
        return after.decisions != before.decisions || after.findings.badBinaries != before.findings.badBinaries;
    }

    /// A failed build counts as cured once it succeeds, even if the kernel then fails for a reason of its own.
    static bool cures(const Report& next, const Report& failure)
    {
        return next.finished() ||
               (failedCompiling(failure) && !failedCompiling(next) && next.status != Status::BadInput &&
                next.status != Status::TimedOut && next.reached.phase > Progress::Phase::Building);
    }

    Report curedBy(Report next, const Report& failure)
    {
        // After a time-out, the remedy is remembered only if the retry took under half the limit. More may be luck.
        const double tookMs = failedCompiling(failure)
                                  ? next.timings.buildMs
                                  : next.timings.kernelMs / static_cast<double>(std::max<uint64_t>(next.launches, 1));
        if (failure.status != Status::TimedOut || tookMs < m_runOptions.timeoutSeconds * 500)
            m_prober.records.add(m_device, m_unproven);
        for (const auto& [workaround, decision] : std::exchange(m_unproven, {}).decisions) {
            if (infoOf(workaround).isAppliedByRetry)
                next.use(workaround, decision.reason);
        }
        next.overcome.insert(next.overcome.begin(), {{}, Severity::Error, symptomOf(failure)});
        next.overcome.insert(next.overcome.begin(), failure.overcome.begin(), failure.overcome.end());
        if (next.launches < next.reached.finishedPieces)
            next.printed.insert(0, failure.printed);
        return next;
    }

    /// What is known once the features that the plan uses have been probed.
    Diagnosis probed()
    {
        Diagnosis known = diagnosis();
        std::vector<FeatureProbe> probes = probesFor(m_plan, m_program, m_device, known.decisions);
        std::erase_if(probes, [&](const FeatureProbe& probe) { return known.findings.probed.contains(probe.name); });
        if (probes.empty())
            return known;
        m_prober.ask(probes, m_device, m_runOptions);
        return diagnosis();
    }

    void prepare(Attempt& attempt, const Findings& findings)
    {
        attempt.patched = patchPlan(m_plan, m_program, m_device, attempt.decisions, findings);
        for (size_t part = 0; part < attempt.patched.rewrites.size(); ++part)
            rewrite(attempt, part, findings.loopCap != 0);
        if (m_program)
            moveOffsetsIntoKernels(attempt.patched.plan, *m_program, m_device, m_frontend, m_runOptions);
    }

    Attempt attempt(const RunOptions& terms, uint64_t finishedPieces)
    {
        Diagnosis known = probed();
        Attempt attempt{.decisions = std::move(known.decisions)};
        try {
            prepare(attempt, known.findings);
            PatchedPlan& patched = attempt.patched;
            if (std::optional<Remedies>& remedies = patched.plan.remedies)
                remedies->finishedPieces = finishedPieces;
            attempt.report = m_machines.execute(patched.plan, m_device, false, terms).report;
            recordWorkarounds(attempt);
            if (std::string text = textOfAll(patched.plan.code); !text.empty())
                attempt.report.source = std::make_shared<const std::string>(std::move(text));
        } catch (const Error& error) {
            attempt.report.fail(error);
        }
        append(attempt.report.diagnostics, known.warnings);
        return attempt;
    }

    void rewrite(Attempt& attempt, size_t part, bool capsLoops)
    {
        PatchedPlan& patched = attempt.patched;
        if (patched.rewrites[part].empty())
            return;
        Code& code = *partsOf(patched.plan.code).at(part);
        const std::shared_ptr<const Rewritten> rewritten = m_frontend.rewrite(
            {alone(code), alone(partsOf(*m_program).at(part)->sources), m_device, patched.rewrites[part], capsLoops},
            m_runOptions);
        replacePart(code, rewritten->code);
        append(patched.warnings, rewritten->hints);
        for (const Workaround workaround : rewritten->changedBy)
            patched.used.push_back({workaround, attempt.decisions.at(workaround).reason});
    }

    /// Says in the report what was done, and why.
    void recordWorkarounds(Attempt& attempt)
    {
        Report& report = attempt.report;
        if (report.loweredPinLimit && report.finished()) {
            const Decision lowered{true, Decision::Origin::Recovery,
                                   "it cured this failure: " + report.overcome.at(0).message,
                                   report.loweredPinLimit->count};
            attempt.decisions[Workaround::PinLimit] = lowered;
            m_prober.records.add(m_device, {.decisions = {{Workaround::PinLimit, lowered}}});
        }
        for (WorkaroundUse& use : report.workarounds) {
            if (const Decision* decision = ifNeeded(attempt.decisions, use.which))
                use.reason = decision->reason;
        }
        report.use(attempt.patched.used);
        std::ranges::sort(report.workarounds, {}, &WorkaroundUse::which);
        append(report.diagnostics, attempt.patched.warnings);
    }

    const Plan& m_plan;
    const Program* m_program;
    const Device& m_device;
    const RunOptions& m_runOptions;
    DriverProber& m_prober;
    Frontend& m_frontend;
    Machines& m_machines;
    Findings m_unproven;
};

} // namespace

Plan patchedPlanFor(const Plan& plan, const Program* program, const Device& device, const RunOptions& runOptions,
                    DriverProber& prober, Frontend& frontend, Machines& machines, Report& report)
{
    return RetryingRun(plan, program, device, runOptions, prober, frontend, machines).plan(report);
}

Report runWithRetries(const Plan& plan, const Program* program, const Device& device, const RunOptions& runOptions,
                      DriverProber& prober, Frontend& frontend, Machines& machines)
{
    Report report;
    try {
        report = RetryingRun(plan, program, device, runOptions, prober, frontend, machines).run();
    } catch (const Error& error) {
        report.fail(error);
    }
    report.setDevice(device);
    return report;
}

} // namespace kernlathe
