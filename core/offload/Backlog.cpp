#include "core/offload/Backlog.h"

namespace kernlathe {

Backlog::~Backlog()
{
    for (const Command& command : m_commands)
        clWaitForEvents(1, &command.event());
}

void Backlog::addLaunch(cl::Event event, const std::string& kernel, bool byEvent)
{
    ++m_run.report.reached.contextAge;
    m_commands.push_back({std::move(event), byEvent ? &Timings::kernelMs : nullptr, &kernel});
}

void Backlog::addTransfer(cl::Event event, double Timings::* time)
{
    m_commands.push_back({std::move(event), time, nullptr});
}

void Backlog::endPiece()
{
    ++(m_commands.empty() ? m_run.report.reached.finishedPieces : m_commands.back().endedPieces);
}

void Backlog::settle(size_t left)
{
    for (; m_commands.size() > left; m_commands.pop_front()) {
        const auto& [event, time, kernel, endedPieces] = m_commands.front();
        if (kernel)
            m_run.announce(Progress::Phase::Running, *kernel);
        event.wait();
        if (time) {
            const cl_ulong nanoseconds = event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                         event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
            m_run.report.timings.*time += static_cast<double>(nanoseconds) / 1e6;
        }
        m_run.report.launches += kernel ? 1 : 0;
        m_run.report.reached.finishedPieces += endedPieces;
    }
}

} // namespace kernlathe
