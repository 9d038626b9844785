#include "core/tasks/run/Frame.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace kernlathe {

Frame::Frame(Project project, const Device& device, Wanted wanted, PlayState start, bool keepsCopies,
             const TaskContext& context, Report& report)
    : m_device(device), m_context(context), m_start(std::move(start)), m_keepsCopies(keepsCopies)
{
    static std::atomic<uint64_t> lastState = 0;
    project.frame = m_start.frame;
    for (const Value& carry : project.carries()) {
        if (keepsCopies && project.root.find(Path{key::data, carry.text}))
            wanted.names.insert(carry.text);
    }
    m_job = context.projects.plan(project, device, wanted, report, context.options);

    Plan& plan = m_job.plan;
    for (const auto& [to, from] : m_job.carries) {
        Data& data = plan.data[to];
        data.carriesFrom = from;
        const auto held = m_start.carried.find(data.name);
        if (held != m_start.carried.end() && haveSameLayout(held->second.shape, data.shape)) {
            data.isResumed = true;
            data.initial.reset();
            plan.resumedState = m_start.onDevice;
        } else if (held != m_start.carried.end()) {
            m_job.warnings.push_back(
                {data.place, Severity::Warning,
                 fmt::format("'{}' has changed its shape, so frame {} starts it from its first contents.", data.name,
                             m_start.frame)});
        }
    }
    plan.keptState = m_job.carries.empty() ? 0 : ++lastState;
}

void Frame::stopAfter(uint64_t launch)
{
    m_job.plan.lastLaunch = launch;
    m_job.plan.keptState = 0;
    m_job.expectations.clear();
}

void Frame::resumeFromCopies()
{
    m_job.plan.resumedState = 0;
    for (Data& data : m_job.plan.data) {
        if (!std::exchange(data.isResumed, false))
            continue;
        data.initial = m_context.runner().allocator()(data.shape.bytes());
        std::ranges::copy(m_start.carried.at(data.name).memory->bytes(), data.initial->data());
        data.initial->touch();
    }
}

Job Frame::jobFromCopies()
{
    resumeFromCopies();
    Job job = m_job;
    job.plan.keptState = 0;
    return job;
}

Report Frame::run()
{
    const auto execute = [&] { return m_context.runner().execute(m_job, m_device, m_context.options); };
    const bool hasCopies =
        std::ranges::all_of(m_start.carried, [](const auto& each) { return each.second.memory != nullptr; });
    Report report = execute();
    if (report.cause.lacksState && hasCopies) {
        const Report built{.timings = report.timings, .rebuilt = report.rebuilt};
        resumeFromCopies();
        report = withPreparation(built, execute());
        // They are no inputs of the project.
        for (const auto& [name, array] : m_start.carried)
            report.inputs.erase(name);
    }
    if (!report.finished())
        return report;

    for (auto& [name, array] : report.outputs)
        array = m_keepsCopies ? copyOf(array) : array;
    m_next = {m_start.frame + 1, m_job.plan.keptState};
    for (const auto& [to, from] : m_job.carries) {
        const Data& source = m_job.plan.data[from];
        m_next.carried[m_job.plan.data[to].name] = m_keepsCopies ? report.outputs.at(source.name) : Array{source.shape};
    }
    return report;
}

} // namespace kernlathe
