#include "core/tasks/bench/Against.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Programs.h"
#include "core/tasks/ReferenceOutputs.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/ReportJson.h"

namespace kernlathe {
namespace {

/// Precise enough to show a change of a few per cent, or far from 1.
bool isPrecise(const Ratio& ratio)
{
    const double reach = ratio.high / ratio.value / Ratio::allowance - 1;
    return ratio.pairs >= 16 && (reach < 0.01 || (reach < 0.05 && (ratio.low > 1.1 || ratio.high < 1 / 1.1)));
}

class Duel {
public:
    Duel(const AgainstRequest& request, const TaskContext& context, AgainstResult& result)
        : m_request(request), m_context(context), m_options(context.quietOptions()), m_result(result)
    {
    }

    void run()
    {
        const Device& device = m_request.device;
        const Job own = checked(m_request.project, m_result.report, m_context.options);
        Report ofOther;
        Job other;
        RunOptions options = m_context.options;
        options.choice = m_request.otherChoice ? m_request.otherChoice : options.choice;
        reporting(ofOther, [&] { other = checked(otherProject(), ofOther, options); });
        if (ofOther.status != Status::Ok) {
            append(m_result.report.diagnostics, ofOther.diagnostics);
            throw Error(ofOther.status, "the other version fails, so there is nothing to time against.");
        }
        compareOutputs(own, other);

        const uint64_t sets = std::min(Rotation::setsFor(own.plan, device, m_result.report.timings.kernelMs),
                                       Rotation::setsFor(other.plan, device, ofOther.timings.kernelMs));
        Rotation::Copies copies(m_context.runner().allocator());
        const Rotation first(withoutResults(own), device, sets, copies);
        const Rotation second(withoutResults(other), device, sets, copies);
        const auto onDevice = [this](const Rotation& rotation) -> Timer {
            execute(rotation.job());
            return [this, &rotation] { return rotation.kernelMsOf(execute(rotation.job())); };
        };
        m_context.onStage("timing the kernels of both versions in turns");
        m_result.kernels = timeInTurns(onDevice(first), onDevice(second), m_request.seconds, isPrecise);

        // The run before the timed one pins the memory, which the other version has taken over.
        const auto hostToHost = [this](const Job& job) -> Timer {
            return [this, timed = Job{job.plan, job.program, job.switches}] {
                execute(timed);
                renewInputs(timed.plan);
                return execute(timed).timings.totalMs;
            };
        };
        m_context.onStage("timing both versions in turns, from host to host");
        m_result.total = timeInTurns(hostToHost(own), hostToHost(other), m_request.seconds / 2, isPrecise);
    }

private:
    Project otherProject() const
    {
        Project project = m_request.other;
        if (!m_request.otherSource || m_request.otherSource->empty())
            return project;
        project.unsaved.clear();
        for (const Path& program : programsIn(project.root)) {
            const std::string own = program.size() > 1 ? program[1] : "";
            const std::string_view text = textOfPart(*m_request.otherSource, own);
            if (text.empty())
                continue;
            // That text has its includes and its defines in it.
            const Value name = Value::ofText(qualifiedName(own, "(the baseline).cl"));
            project.root.set(extended(program, key::sources), name);
            project.root.erase(extended(program, key::defines));
            project.root.erase(extended(program, key::defineParams));
            project.unsaved[canonicalPath(project.resolve(name))] = text;
        }
        return project;
    }

    /// Plans the project, and runs it once against its expectations.
    Job checked(const Project& project, Report& report, const RunOptions& options)
    {
        Job job = m_context.projects.plan(project, m_request.device, {.allOutputs = true}, report, options);
        report = withPreparation(report, m_context.runner().execute(job, m_request.device, options));
        if (report.status != Status::Ok)
            throw Error(report.status, "the run failed, so there are no timings.");
        if (report.launches == 0)
            refuse({project.path}, "the project launches no kernel, so there is nothing to time.");
        return job;
    }

    void compareOutputs(const Job& own, Job other)
    {
        other.expectations.clear();
        for (const Expectation& each : expectationsFrom(other, {})) {
            const auto output = own.outputs.find(each.data);
            if (output == own.outputs.end() || output->second.shape != each.wanted.shape)
                continue;
            if (const Difference found = differenceOf(each, *output->second.memory, m_options.stop); found.elements > 0)
                m_result.report.diagnostics.push_back(
                    {{},
                     Severity::Warning,
                     fmt::format("the two versions differ in {} of '{}', by up to {:g}.",
                                 counted(found.elements, "element"), each.data, found.worstError)});
        }
    }

    Report execute(const Job& job)
    {
        Report report = m_context.runner().execute(job, m_request.device, m_options);
        throwIfFailed(report);
        return report;
    }

    const AgainstRequest& m_request;
    const TaskContext& m_context;
    RunOptions m_options;
    AgainstResult& m_result;
};

Json timesJson(const TimesInTurns& times)
{
    const Ratio& ratio = times.ratio;
    return {{"ratio", ratio.value},
            {"low", ratio.low},
            {"high", ratio.high},
            {"verdict", ratio.isAboveOne()   ? "faster"
                        : ratio.isBelowOne() ? "slower"
                                             : "same"},
            {"pairs", ratio.pairs},
            {"ms", times.first.median},
            {"other_ms", times.second.median}};
}

} // namespace

AgainstResult runTask(const AgainstRequest& request, const TaskContext& context)
{
    AgainstResult result;
    reporting(result.report, [&] { Duel(request, context, result).run(); });
    return result;
}

Json toJson(const AgainstResult& result)
{
    Json against;
    if (result.report.status == Status::Ok) {
        against = timesJson(result.kernels);
        against["total"] = timesJson(result.total);
    }
    return taskJson(result.report, deviceJson(result.report, {{"against", against}}));
}

std::string verdictText(const TimesInTurns& times, std::string_view other)
{
    const Ratio& ratio = times.ratio;
    const std::string figures = fmt::format("{:.4g} ms against {:.4g} ms in {}", times.first.median,
                                            times.second.median, counted(ratio.pairs, "pair"));
    if (ratio.isAboveOne())
        return fmt::format("{:.2f} times as fast as {} ({:.2f} to {:.2f}); {}.", ratio.value, other, ratio.low,
                           ratio.high, figures);
    if (ratio.isBelowOne())
        return fmt::format("{:.2f} times as slow as {} ({:.2f} to {:.2f}); {}.", 1 / ratio.value, other, 1 / ratio.high,
                           1 / ratio.low, figures);
    return fmt::format("cannot be told apart from {} ({:.2f} to {:.2f} times as fast); {}.", other, ratio.low,
                       ratio.high, figures);
}

} // namespace kernlathe
