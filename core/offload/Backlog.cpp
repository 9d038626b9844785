#include "core/offload/Backlog.h"

#include <algorithm>

namespace kernlathe {

Backlog::~Backlog()
{
    for (const Command& command : m_commands)
        clWaitForEvents(1, &command.event());
}

void Backlog::add(cl::Event event, std::optional<Span> span, bool isTimed)
{
    m_run.report.reached.contextAge += span && span->kind == Span::Kind::Kernel ? 1 : 0;
    m_commands.push_back({std::move(event), std::move(span), isTimed});
}

void Backlog::endPiece()
{
    ++(m_commands.empty() ? m_run.report.reached.finishedPieces : m_commands.back().endedPieces);
}

void Backlog::settle(size_t left)
{
    for (; m_commands.size() > left; m_commands.pop_front()) {
        auto& [event, span, isTimed, endedPieces, act] = m_commands.front();
        if (span && span->kind == Span::Kind::Kernel)
            m_run.announce(Progress::Phase::Running, span->name);
        event.wait();
        if (act)
            act();
        if (span) {
            if (!isTimed)
                takeTimes(event, *span);
            m_run.report.launches += span->kind == Span::Kind::Kernel ? 1 : 0;
            m_run.report.add(std::move(*span));
        }
        m_run.report.reached.finishedPieces += endedPieces;
    }
}

void Backlog::settleAllButLastPiece()
{
    const auto endsPiece = [](const Command& command) { return command.endedPieces > 0; };
    while (std::ranges::count_if(m_commands, endsPiece) > 1)
        settleOldest();
}

void Backlog::takeTimes(const cl::Event& event, Span& span)
{
    const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    if (cl_ulong complete = 0;
        m_run.hasChildKernels && clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_COMPLETE, sizeof complete,
                                                         &complete, nullptr) == CL_SUCCESS)
        end = std::max(end, complete);
    if (!m_origin)
        m_origin = {event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), span.startMs};
    span.startMs = m_origin->second + static_cast<double>(static_cast<int64_t>(start - m_origin->first)) / 1e6;
    span.ms = static_cast<double>(end - start) / 1e6;
}

} // namespace kernlathe
