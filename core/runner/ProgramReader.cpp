#include "core/runner/ProgramReader.h"

#include "core/base/Text.h"
#include "core/compat/Layouts.h"
#include "core/compat/MacroProbe.h"
#include "core/compat/PatchedPlan.h"
#include "core/compat/Recovery.h"
#include "core/model/BuildOptions.h"
#include "core/model/MacroAnswers.h"
#include "core/runner/DriverProber.h"
#include "core/runner/Frontend.h"
#include "core/runner/Machines.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

/// The driver's errors are the ones that count. Clang's add their advice, and stand in if the driver's have no place.
void addClangsErrors(Diagnostics& drivers, const Diagnostics& clangs)
{
    const bool arePlaced = std::ranges::any_of(
        drivers, [](const Diagnostic& each) { return each.severity == Severity::Error && each.place.line != 0; });
    for (const Diagnostic& each : clangs) {
        const bool explains =
            each.severity == Severity::Note ||
            std::ranges::any_of(drivers, [&](const Diagnostic& known) { return isSameRemark(each, known); });
        if (!arePlaced || explains)
            merge(drivers, {each});
    }
}

/// A driver gives only the names of the program's own types. Clang may know what is in them.
void resolveTypes(std::vector<Kernel>& drivers, const Program& program)
{
    for (Kernel& kernel : drivers) {
        if (const Kernel* clangs = findNamed(program.kernels, kernel.name)) {
            kernel.place = clangs->place;
            kernel.dimensions = clangs->dimensions;
        }
        for (Parameter& parameter : kernel.parameters) {
            if (parameter.type.kind == Type::Kind::Opaque)
                parameter.type = program.typeNamed(parameter.type.name).value_or(parameter.type);
        }
    }
}

bool isSameParameter(const Parameter& clangs, const Parameter& drivers)
{
    if (clangs.name != drivers.name || clangs.space != drivers.space)
        return false;
    if (clangs.kind == Parameter::Kind::Image || drivers.kind == Parameter::Kind::Image)
        return clangs.kind == drivers.kind && clangs.image == drivers.image && clangs.access == drivers.access;
    // Drivers spell some types, such as pointers to arrays, in ways that are not read here.
    return drivers.type.kind == Type::Kind::Opaque ||
           (clangs.type.size == drivers.type.size && leavesOf(clangs.type) == leavesOf(drivers.type));
}

bool isSameKernel(const Kernel* clangs, const Kernel& drivers)
{
    return clangs && clangs->requiredGroup == drivers.requiredGroup &&
           std::ranges::equal(clangs->parameters, drivers.parameters, isSameParameter);
}

class ProgramReader {
public:
    ProgramReader(const Device& device, const RunOptions& runOptions, DriverProber& prober, Frontend& frontend,
                  Machines& machines)
        : m_device(device), m_runOptions(runOptions), m_prober(prober), m_frontend(frontend), m_machines(machines)
    {
    }

    std::shared_ptr<const Program> read(Sources sources, Report& report)
    {
        std::shared_ptr<const Program> program = readWithDriversMacros(sources);
        const bool mayDiffer = program->doubt || hasErrors(program->diagnostics) ||
                               (!program->foreignMacros.empty() && mayTakeNewerStandard(*program, m_device));
        if (mayDiffer && !program->isConfirmed) {
            Program confirmed = *program;
            if (hasErrors(program->diagnostics)) {
                if (!overruleErrors(confirmed, report))
                    return program;
            } else if (program->doubt) {
                settleDoubt(confirmed);
            } else if (!macrosSurviveNewerStandard(confirmed)) {
                confirmed.distrust();
            }
            confirmed.isConfirmed = true;
            program = std::make_shared<const Program>(std::move(confirmed));
            m_frontend.amend(sources, m_device, program);
        }
        program = m_prober.withDeviceLayouts(program, m_device, m_runOptions);
        merge(report.diagnostics, program->diagnostics);
        return program;
    }

private:
    std::shared_ptr<const Program> readWithDriversMacros(Sources& sources)
    {
        // An answer can lead to a further include, with further macros.
        constexpr int mostRounds = 8;
        const std::string options = driverOptions(sources, m_device);
        for (int round = 0;; ++round) {
            sources.driverMacros = m_prober.records.macrosOf(m_device, options);
            std::shared_ptr<const Program> program = m_frontend.analyse(sources, m_device, m_runOptions);
            if (program->isConfirmed || program->openMacros.empty() || round == mostRounds ||
                !askFor(program->openMacros, options))
                return program;
        }
    }

    bool askFor(const std::vector<std::string>& macros, const std::string& options)
    {
        if (m_runOptions.progress)
            m_runOptions.progress({Progress::Phase::Starting, "macros"});
        const std::optional<std::string> answers =
            probeMacros(macros, options, m_prober.probeHostFor(m_device, m_runOptions));
        if (answers)
            m_prober.records.addMacros(m_device, options, *answers);
        return answers.has_value();
    }

    /// Whether the macros would stay as they are if newer-standard were to build the program as OpenCL C 3.0.
    bool macrosSurviveNewerStandard(const Program& program)
    {
        const std::string newer = withNewerStandard(program.code.options);
        const auto answersUnder = [&](const std::string& options) {
            MacroAnswers all = parseMacroAnswers(m_prober.records.macrosOf(m_device, options));
            std::erase_if(all, [&](const auto& entry) {
                return !std::ranges::binary_search(program.foreignMacros, entry.first);
            });
            return all;
        };
        if (answersUnder(newer).size() < program.foreignMacros.size())
            askFor(program.foreignMacros, newer);
        return answersUnder(newer) == answersUnder(program.code.options);
    }

    message::Outcome describe(Code code)
    {
        if (m_device.version >= 120)
            code.options += " -cl-kernel-arg-info";
        message::Outcome outcome = m_machines.execute({std::move(code)}, m_device, true, m_runOptions);
        if (const Report& report = outcome.report; wasCutOff(report))
            throw errorOf(report);
        return outcome;
    }

    /// Returns whether the driver accepts what Clang does not.
    bool overruleErrors(Program& program, Report& report)
    {
        message::Outcome outcome = describe(program.code);
        report = std::move(outcome.report);
        if (report.status != Status::Ok) {
            if (report.status != Status::Cancelled)
                addClangsErrors(report.diagnostics, program.diagnostics);
            return false;
        }
        const Diagnostic objection = *firstError(program.diagnostics);
        program.diagnostics = {
            {objection.place, Severity::Warning,
             fmt::format("the driver accepts this source, but Clang does not ({}). The kernels' parameters "
                         "are taken from the driver's own argument information.",
                         objection.message)}};
        resolveTypes(outcome.kernels, program);
        program.kernels = std::move(outcome.kernels);
        program.traits.reset();
        program.distrust();
        measureTypes(program);
        return true;
    }

    void settleDoubt(Program& program)
    {
        message::Outcome outcome = describe(program.code);
        throwIfStopped(m_runOptions.stop);
        // Neither the macro probe nor the program builds, so the driver refuses an option. The run will say which.
        if (outcome.report.status == Status::BuildFailed && !program.openMacros.empty())
            return;
        program.diagnostics.push_back(
            {program.doubt->place, Severity::Note,
             fmt::format("{}, so the driver may read a different program from Clang. All data "
                         "is therefore cleared and copied in full.",
                         program.doubt->message)});
        if (outcome.report.status != Status::Ok) {
            program.diagnostics.push_back(
                {program.doubt->place, Severity::Warning,
                 "the driver did not confirm the kernels' parameters: " + symptomOf(outcome.report)});
            return;
        }
        resolveTypes(outcome.kernels, program);
        std::erase_if(program.kernels, [&](const Kernel& each) { return !findNamed(outcome.kernels, each.name); });
        for (Kernel& drivers : outcome.kernels) {
            Kernel* clangs = findNamed(program.kernels, drivers.name);
            if (isSameKernel(clangs, drivers))
                continue;
            (clangs ? *clangs : program.kernels.emplace_back()) = std::move(drivers);
            // A rewrite would change the branch that Clang took.
            program.traits.reset();
        }
        measureTypes(program);
    }

    void measureTypes(Program& program)
    {
        try {
            adoptDeviceLayouts(program, Measure::TypesOfParameters, m_prober.probeHostFor(m_device, m_runOptions));
        } catch (const Error& error) {
            throwIfStopped(m_runOptions.stop);
            throwIfCutOff(error);
            program.diagnostics.push_back({{}, Severity::Warning, error.what()});
        }
    }

    const Device& m_device;
    const RunOptions& m_runOptions;
    DriverProber& m_prober;
    Frontend& m_frontend;
    Machines& m_machines;
};

} // namespace

Sources withReadingOptions(Sources sources, const Decisions& decisions, const Switches& switches)
{
    sources.dropsLegacyQualifiers = switches.of(Workaround::LegacyQualifiers) != Switch::Off;
    sources.lintsDivisions = ifNeeded(decisions, Workaround::CompactDiv64) != nullptr;
    sources.lintsChains = ifNeeded(decisions, Workaround::FlattenLogic) != nullptr;
    return sources;
}

std::shared_ptr<const Program> readAsDriver(Sources sources, const Device& device, const RunOptions& runOptions,
                                            DriverProber& prober, Frontend& frontend, Machines& machines,
                                            Report& report)
{
    return ProgramReader(device, runOptions, prober, frontend, machines).read(std::move(sources), report);
}

} // namespace kernlathe
