#include "core/offload/Backlog.h"

namespace kernlathe {

Backlog::~Backlog()
{
    for (const Command& command : m_commands)
        clWaitForEvents(1, &command.event());
}

void Backlog::add(cl::Event event, Span span, bool isTimed)
{
    m_run.report.reached.contextAge += span.kind == Span::Kind::Kernel ? 1 : 0;
    m_commands.push_back({std::move(event), std::move(span), isTimed});
}

void Backlog::endPiece()
{
    ++(m_commands.empty() ? m_run.report.reached.finishedPieces : m_commands.back().endedPieces);
}

void Backlog::settle(size_t left)
{
    for (; m_commands.size() > left; m_commands.pop_front()) {
        auto& [event, span, isTimed, endedPieces] = m_commands.front();
        const bool isLaunch = span.kind == Span::Kind::Kernel;
        if (isLaunch)
            m_run.announce(Progress::Phase::Running, span.name);
        event.wait();
        if (!isTimed) {
            const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
            const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
            const auto [deviceTime, reportTime] =
                m_origin.emplace(m_origin.value_or(std::pair(end, m_run.report.clock.ms())));
            span.startMs = reportTime + static_cast<double>(static_cast<int64_t>(start - deviceTime)) / 1e6;
            span.ms = static_cast<double>(end - start) / 1e6;
        }
        m_run.report.add(std::move(span));
        m_run.report.launches += isLaunch ? 1 : 0;
        m_run.report.reached.finishedPieces += endedPieces;
    }
}

} // namespace kernlathe
