#include "core/runner/DriverProber.h"

#include "core/base/Log.h"
#include "core/base/Stopwatch.h"
#include "core/compat/DeviceChoice.h"
#include "core/compat/Layouts.h"
#include "core/compat/Recovery.h"
#include "core/runner/Frontend.h"
#include "core/runner/Machines.h"
#include "core/runner/OfflineCompiler.h"

namespace kernlathe {

Diagnosis DriverProber::known(const Device& device, const Switches& switches)
{
    // These calls read the files again if they have changed. Only then does lastKnown match the rules again.
    records.rules();
    records.findingsOf(device);
    return lastKnown(device, switches);
}

Diagnosis DriverProber::lastKnown(const Device& device, const Switches& switches, const Findings& unproven)
{
    if (!m_known || m_known->edition != records.edition() || m_known->device != device) {
        const Rules& rules = records.rules();
        Diagnosis byRules{decisionsByRules(rules, device), records.findingsOf(device), warningsAbout(device, rules)};
        for (const Rule& rule : rules) {
            if (rule.hangs && rule.matches(device))
                byRules.hangWarning = rule.account();
        }
        m_known = {device, records.edition(), std::move(byRules)};
    }
    Diagnosis diagnosis = m_known->diagnosis;
    diagnosis.findings.add(unproven);
    addDecisions(diagnosis.decisions, diagnosis.findings.decisions);
    diagnosis.decisions = switched(std::move(diagnosis.decisions), switches);
    return diagnosis;
}

void DriverProber::ask(const std::vector<FeatureProbe>& probes, const Device& device, const RunOptions& runOptions)
{
    const Decisions decisions = known(device, runOptions.switches).decisions;
    for (const FeatureProbe& probe : probes) {
        // A workaround that is on by default is decided already, but still needs what its probe finds.
        if (!probe.remedy || !decisions.contains(*probe.remedy) ||
            (infoOf(*probe.remedy).isOnByDefault && isOpen(decisions, *probe.remedy)))
            ensureProbed(probe, device, runOptions);
    }
}

void DriverProber::ensureProbed(const FeatureProbe& probe, const Device& device, const RunOptions& runOptions)
{
    if (records.findingsOf(device).probed.contains(probe.name))
        return;
    if (probe.repeatsTransfers && !known(device, {}).hangWarning.empty())
        return;
    if (runOptions.progress)
        runOptions.progress({Progress::Phase::Starting, probe.name});
    const Stopwatch watch;
    Findings findings = probe.run(probeHostFor(device, runOptions));
    log().info("Probed {} on {} in {:.0f} ms: {}", probe.name, device.name, watch.ms(),
               findings == Findings{} ? "no fault" : "it has a fault");
    findings.probed.insert(probe.name);
    records.add(device, findings);
}

Diagnosis DriverProber::examine(const Device& device, bool forgetsRecoveries, const RunOptions& runOptions)
{
    const Findings before = records.findingsOf(device);
    Findings kept{.decisions = before.decisions, .badBinaries = before.badBinaries};
    std::erase_if(kept.decisions, [](const auto& entry) { return entry.second.origin != Decision::Origin::Recovery; });
    std::erase_if(kept.badBinaries, [](const auto& entry) { return entry.first.starts_with("SPIR"); });
    records.keep(device, forgetsRecoveries ? Findings{} : kept);
    records.forgetMacros(device);
    for (const FeatureProbe& probe : allProbes(device))
        ensureProbed(probe, device, runOptions);
    return known(device, runOptions.switches);
}

std::shared_ptr<const Program> DriverProber::withDeviceLayouts(std::shared_ptr<const Program> program,
                                                               const Device& device, const RunOptions& runOptions)
{
    if (!program->traits || !passesStructs(*program))
        return program;
    ask({layoutProbe()}, device, runOptions);
    if (!ifNeeded(known(device, runOptions.switches).decisions, Workaround::StructLayout))
        return program;
    if (m_lastMeasured.first != program) {
        auto measured = std::make_shared<Program>(*program);
        try {
            measured->relaidTypes = adoptDeviceLayouts(*measured, Measure::Structs, probeHostFor(device, runOptions));
        } catch (const Error& error) {
            throwIfStopped(runOptions.stop);
            throwIfCutOff(error);
            measured->diagnostics.push_back({{}, Severity::Warning, error.what()});
        }
        m_lastMeasured = {program, measured};
    }
    return m_lastMeasured.second;
}

ProbeHost DriverProber::probeHostFor(const Device& device, const RunOptions& runOptions)
{
    // A short time limit that the user has set for a kernel must not make a probe fail.
    const RunOptions terms{.timeoutSeconds = 30, .stop = runOptions.stop};
    // Some drivers hang after a few hundred commands in one context, so probes renew it early.
    constexpr uint64_t safeAge = 64;
    const uint64_t life = remediesFor(known(device, {}).decisions).contextLife;
    const auto run = [=, this](Plan plan, const std::vector<Workaround>& rewrites) {
        if (!rewrites.empty())
            plan.code = m_frontend.rewrite({plan.code, {}, device, rewrites}, terms)->code;
        if (plan.remedies)
            plan.remedies->contextLife = life == 0 ? safeAge : std::min(life, safeAge);
        Report report = m_machines.execute(plan, device, false, terms).report;
        if (wasKilled(report) && !wasCutOff(report))
            report = m_machines.execute(plan, device, false, terms).report;
        throwIfStopped(terms.stop);
        // That says nothing about the driver, so the probe ends with no finding.
        if (wasKilled(report))
            throw errorOf(report);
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
    return {device, m_machines.allocator(), run, compile};
}

} // namespace kernlathe
