#include "core/runner/DriverProber.h"

#include "core/base/Log.h"
#include "core/base/Stopwatch.h"
#include "core/compat/DeviceChoice.h"
#include "core/compat/Layouts.h"
#include "core/compat/Recovery.h"
#include "core/platform/SharedMemory.h"
#include "core/runner/Frontend.h"
#include "core/runner/Spirv.h"
#include "core/runner/Workers.h"

namespace kernlathe {

Diagnosis Examiner::known(const Device& device, const Switches& switches)
{
    m_known.reset();
    return lastKnown(device, switches);
}

Diagnosis Examiner::lastKnown(const Device& device, const Switches& switches, const Findings& unproven)
{
    if (!m_known || m_known->edition != records.edition() || m_known->device != device) {
        const Rules& rules = records.rules();
        Diagnosis byRules{verdictsByRules(rules, device), records.findingsOf(device), warningsAbout(device, rules)};
        for (const Rule& rule : rules) {
            if (rule.hangs && rule.matches(device))
                byRules.hangWarning = rule.account();
        }
        m_known = {device, records.edition(), std::move(byRules)};
    }
    Diagnosis diagnosis = m_known->diagnosis;
    diagnosis.findings.add(unproven);
    addVerdicts(diagnosis.verdicts, diagnosis.findings.verdicts);
    diagnosis.verdicts = switched(std::move(diagnosis.verdicts), switches);
    return diagnosis;
}

void Examiner::ask(const std::vector<FeatureProbe>& probes, const Device& device, const Control& control)
{
    const Verdicts verdicts = known(device, control.switches).verdicts;
    for (const FeatureProbe& probe : probes) {
        // Binaries are always chosen with care, and the probe says which can be trusted.
        if (probe.remedy == Workaround::BinaryWidth ? isOpen(verdicts, Workaround::BinaryWidth)
                                                    : !probe.remedy || !verdicts.contains(*probe.remedy))
            insist(probe, device, control);
    }
}

void Examiner::insist(const FeatureProbe& probe, const Device& device, const Control& control)
{
    if (records.findingsOf(device).probed.contains(probe.name))
        return;
    // The probe of pins is itself a loop of transfers.
    if (probe.remedy == Workaround::PinLimit && !known(device, {}).hangWarning.empty())
        return;
    if (control.progress)
        control.progress({Progress::Phase::Starting, probe.name});
    const Stopwatch watch;
    Findings findings = probe.run(benchFor(device, control));
    log().info("Probed {} on {} in {:.0f} ms: {}", probe.name, device.name, watch.ms(),
               findings == Findings{} ? "no fault" : "it has a fault");
    findings.probed.insert(probe.name);
    records.add(device, findings);
}

Diagnosis Examiner::examine(const Device& device, bool forgetsRecoveries, const Control& control)
{
    const Findings before = records.findingsOf(device);
    Findings kept{.verdicts = before.verdicts, .badBinaries = before.badBinaries};
    std::erase_if(kept.verdicts, [](const auto& entry) { return entry.second.origin != Verdict::Origin::Recovery; });
    std::erase_if(kept.badBinaries, [](const auto& entry) { return entry.first.starts_with("SPIR"); });
    records.keep(device, forgetsRecoveries ? Findings{} : kept);
    records.forgetMacros(device);
    for (const FeatureProbe& probe : allProbes(device))
        insist(probe, device, control);
    return known(device, control.switches);
}

std::shared_ptr<const Program> Examiner::withDeviceLayouts(std::shared_ptr<const Program> program, const Device& device,
                                                           const Control& control)
{
    if (!program->traits || !passesStructs(*program))
        return program;
    ask({layoutProbe()}, device, control);
    if (!ifNeeded(known(device, control.switches).verdicts, Workaround::StructLayout))
        return program;
    if (m_lastMeasured.first != program) {
        auto measured = std::make_shared<Program>(*program);
        try {
            measured->relaidTypes = adoptDeviceLayouts(*measured, Measure::Structs, benchFor(device, control));
        } catch (const Error& error) {
            throwIfStopped(control.stop);
            measured->diagnostics.push_back({{}, Severity::Warning, error.what()});
        }
        m_lastMeasured = {program, measured};
    }
    return m_lastMeasured.second;
}

Bench Examiner::benchFor(const Device& device, const Control& control)
{
    // The user's limits are for the user's code.
    const Control terms{.timeoutSeconds = 30, .stop = control.stop};
    // No probe may age a context to where an unknown driver might hang.
    constexpr uint64_t safeAge = 64;
    const uint64_t life = remediesFor(known(device, {}).verdicts).contextLife;
    const auto run = [=, this](Plan plan, const std::vector<Workaround>& rewrites) {
        if (!rewrites.empty())
            plan.code = m_frontend.rewrite({plan.code, {}, device, rewrites}, terms)->code;
        if (plan.remedies)
            plan.remedies->contextLife = life == 0 ? safeAge : std::min(life, safeAge);
        Report report = m_workers.execute(plan, device, false, terms).report;
        if (wasKilled(report))
            report = m_workers.execute(plan, device, false, terms).report;
        throwIfStopped(terms.stop);
        // That says nothing about the driver, so the probe ends with no finding.
        if (wasKilled(report))
            throw Error(report.status, symptomOf(report));
        return report;
    };
    const auto compile = [=, this](const std::string& source, Code::Form form) -> std::optional<Code> {
        try {
            Code spir = m_frontend.compile({{Code::Form::Source, source}, {}, device}, terms).code;
            return form == Code::Form::Spir ? spir : Code{form, spirvFrom(spir.text, terms)};
        } catch (const Error& error) {
            throwIfStopped(terms.stop);
            log().info("{} is not probed: {}", nameOf(form), error.what());
            return std::nullopt;
        }
    };
    return {device, allocateShared, run, compile};
}

} // namespace kernlathe
