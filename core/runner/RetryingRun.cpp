#include "core/runner/RetryingRun.h"

#include "core/base/Log.h"
#include "core/base/Text.h"
#include "core/compat/Recovery.h"
#include "core/runner/Frontend.h"
#include "core/runner/Workers.h"

#include <algorithm>

namespace kernlathe {
namespace {

struct Attempt {
    Report report;
    Prescription prescription;
    Verdicts verdicts;
};

bool isHang(const Report& report)
{
    return report.status == Status::TimedOut && !failedCompiling(report);
}

class Treatment {
public:
    Treatment(const Plan& plan, const Program* program, const Device& device, const Control& control,
              Examiner& examiner, Frontend& frontend, Workers& workers)
        : m_plan(plan), m_program(program), m_device(device), m_control(control), m_examiner(examiner),
          m_frontend(frontend), m_workers(workers)
    {
    }

    Report run()
    {
        constexpr int mostRetries = 3;
        Attempt last = attempt(m_control, 0);
        Report shown = last.report;
        std::optional<uint64_t> hungAt;
        for (int retries = 0; m_control.recovers && retries < mostRetries; ++retries) {
            const Report& failure = last.report;
            // Hangs do harm, so only a stream that got further is given another try.
            if ((isHang(failure) && hungAt >= failure.reached.finishedPieces) || !followLead(last))
                break;
            Control terms = m_control;
            if (isHang(failure)) {
                hungAt = failure.reached.finishedPieces;
                // It may be the user's own endless loop.
                terms.timeoutSeconds = std::min(terms.timeoutSeconds, std::max(terms.timeoutSeconds / 4, 5.0));
            }
            log().warn("Trying again with a workaround, after: {}", symptomOf(failure));
            last = attempt(terms, hungAt.value_or(0));
            throwIfStopped(m_control.stop);
            if (cures(last.report, shown))
                shown = curedBy(last.report, shown);
        }
        if (!m_unproven.verdicts.empty()) {
            std::vector<std::string> ids;
            for (const auto& [workaround, verdict] : m_unproven.verdicts)
                ids.emplace_back(idOf(workaround));
            shown.diagnostics.push_back({{}, Severity::Note, fmt::format("{} did not help.", joined(ids, " and "))});
        }
        return shown;
    }

    Plan plan(Report& report)
    {
        const Diagnosis known = probed();
        Attempt attempt{report, {}, known.verdicts};
        prepare(attempt, known.findings);
        // A run lists these when the executor comes to use them.
        for (const Workaround remedy : {Workaround::PinLimit, Workaround::RecycleContext, Workaround::HostClock}) {
            if (ifNeeded(known.verdicts, remedy))
                attempt.report.use(remedy);
        }
        account(attempt);
        report = std::move(attempt.report);
        return std::move(attempt.prescription.plan);
    }

private:
    Diagnosis diagnosis() { return m_examiner.lastKnown(m_device, m_control.switches, m_unproven); }

    /// Returns whether there is something new to try.
    bool followLead(const Attempt& failed)
    {
        const std::optional<Lead> lead =
            recognise(failed.report, failed.prescription, m_program, m_device, failed.verdicts);
        if (!lead)
            return false;
        const Diagnosis before = diagnosis();
        m_unproven.add(lead->remedy);
        if (lead->confirmation)
            m_examiner.insist(*lead->confirmation, m_device, m_control);
        const Diagnosis after = diagnosis();
        return after.verdicts != before.verdicts || after.findings.badBinaries != before.findings.badBinaries;
    }

    /// A build is cured even if the kernel then fails by itself.
    static bool cures(const Report& next, const Report& failure)
    {
        return next.finished() ||
               (failedCompiling(failure) && !failedCompiling(next) && next.status != Status::BadInput &&
                next.status != Status::TimedOut && next.reached.phase > Progress::Phase::Building);
    }

    Report curedBy(Report next, const Report& failure)
    {
        // What only just fits the time limit may have been luck.
        const double tookMs = failedCompiling(failure)
                                  ? next.timings.buildMs
                                  : next.timings.kernelMs / static_cast<double>(std::max<uint64_t>(next.launches, 1));
        if (failure.status != Status::TimedOut || tookMs < m_control.timeoutSeconds * 500)
            m_examiner.records.add(m_device, m_unproven);
        for (const auto& [workaround, verdict] : std::exchange(m_unproven, {}).verdicts) {
            if (workaround == Workaround::RecycleContext)
                next.use(workaround, verdict.reason);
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
        std::vector<FeatureProbe> probes = probesFor(m_plan, m_program, m_device, known.verdicts);
        std::erase_if(probes, [&](const FeatureProbe& probe) { return known.findings.probed.contains(probe.name); });
        if (probes.empty())
            return known;
        m_examiner.ask(probes, m_device, m_control);
        return diagnosis();
    }

    void prepare(Attempt& attempt, const Findings& findings)
    {
        attempt.prescription = prescribe(m_plan, m_program, m_device, attempt.verdicts, findings);
        rewrite(attempt, findings.loopCap != 0);
    }

    Attempt attempt(const Control& terms, uint64_t finishedPieces)
    {
        Diagnosis known = probed();
        Attempt attempt{.verdicts = std::move(known.verdicts)};
        try {
            prepare(attempt, known.findings);
            Prescription& prescription = attempt.prescription;
            if (std::optional<Remedies>& remedies = prescription.plan.remedies)
                remedies->finishedPieces = finishedPieces;
            attempt.report = m_workers.execute(prescription.plan, m_device, false, terms).report;
            account(attempt);
            if (prescription.plan.code.form == Code::Form::Source)
                attempt.report.source = std::make_shared<const std::string>(std::move(prescription.plan.code.text));
        } catch (const Error& error) {
            attempt.report.fail(error);
        }
        append(attempt.report.diagnostics, known.warnings);
        return attempt;
    }

    void rewrite(Attempt& attempt, bool capsLoops)
    {
        Prescription& prescription = attempt.prescription;
        if (prescription.rewrites.empty())
            return;
        Code& code = prescription.plan.code;
        const std::shared_ptr<const Rewritten> rewritten =
            m_frontend.rewrite({code, m_program->sources, m_device, prescription.rewrites, capsLoops}, m_control);
        code = rewritten->code;
        append(prescription.warnings, rewritten->hints);
        for (const Workaround workaround : rewritten->changedBy)
            prescription.used.push_back({workaround, attempt.verdicts.at(workaround).reason});
    }

    /// Says in the report what was done, and why.
    void account(Attempt& attempt)
    {
        Report& report = attempt.report;
        if (report.loweredPinLimit && report.finished()) {
            const Verdict lowered{true, Verdict::Origin::Recovery,
                                  "it cured this failure: " + report.overcome.at(0).message,
                                  report.loweredPinLimit->count};
            attempt.verdicts[Workaround::PinLimit] = lowered;
            m_examiner.records.add(m_device, {.verdicts = {{Workaround::PinLimit, lowered}}});
        }
        for (WorkaroundUse& use : report.workarounds) {
            if (const Verdict* verdict = ifNeeded(attempt.verdicts, use.which))
                use.reason = verdict->reason;
        }
        report.use(attempt.prescription.used);
        std::ranges::sort(report.workarounds, {}, &WorkaroundUse::which);
        append(report.diagnostics, attempt.prescription.warnings);
    }

    const Plan& m_plan;
    const Program* m_program;
    const Device& m_device;
    const Control& m_control;
    Examiner& m_examiner;
    Frontend& m_frontend;
    Workers& m_workers;
    Findings m_unproven;
};

} // namespace

Plan treatedPlan(const Plan& plan, const Program* program, const Device& device, const Control& control,
                 Examiner& examiner, Frontend& frontend, Workers& workers, Report& report)
{
    return Treatment(plan, program, device, control, examiner, frontend, workers).plan(report);
}

Report executeTreated(const Plan& plan, const Program* program, const Device& device, const Control& control,
                      Examiner& examiner, Frontend& frontend, Workers& workers)
{
    Report report;
    try {
        report = Treatment(plan, program, device, control, examiner, frontend, workers).run();
    } catch (const Error& error) {
        report.fail(error);
    }
    report.device = device.name;
    return report;
}

} // namespace kernlathe
