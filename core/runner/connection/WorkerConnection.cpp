#include "core/runner/connection/WorkerConnection.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <cstdlib>

namespace kernlathe {

WorkerConnection::WorkerConnection(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                                   ProcessLink link)
    : m_helper(command, "the driver", environment, link)
{
}

uint64_t WorkerConnection::sync(const MemoryPtr& memory, bool isInput, const WaitLimits& waitLimits)
{
    if (!memory)
        return 0;
    if (!m_attached.contains(memory->id())) {
        attach(*memory, waitLimits);
        // What a result holds before its first run does not matter.
        m_attached[memory->id()] = {memory, isInput ? 0 : memory->revision()};
    }
    if (std::exchange(m_attached.at(memory->id()).revision, memory->revision()) != memory->revision())
        sendContents(*memory, waitLimits);
    return memory->id();
}

message::Execute WorkerConnection::syncToWorker(const Plan& plan, const WaitLimits& waitLimits)
{
    message::Execute request{.plan = plan};
    for (const Data& data : plan.data)
        request.bindings.push_back({sync(data.initial, true, waitLimits), data.initial ? data.initial->revision() : 0,
                                    sync(data.result, false, waitLimits)});
    for (const auto& [id, attached] : m_attached) {
        if (attached.memory.expired())
            request.released.push_back(id);
    }
    for (const uint64_t id : request.released)
        m_attached.erase(id);
    return request;
}

void WorkerConnection::syncFromWorker(const Plan& plan, const WaitLimits& waitLimits)
{
    for (const Data& data : plan.data) {
        if (!data.result)
            continue;
        fetchContents(*data.result, waitLimits);
        data.result->touch();
        m_attached.at(data.result->id()).revision = data.result->revision();
    }
}

Transport defaultTransport()
{
    const char* setting = std::getenv("KERNLATHE_CONNECTION");
    const std::string name = lowered(setting ? setting : "");
    if (name == "pipe")
        return pipeTransport();
    if (!name.empty() && name != "shared-memory")
        refuse({}, "KERNLATHE_CONNECTION must be shared-memory or pipe, not '{}'.", excerpt(name));
    return sharedMemoryTransport();
}

} // namespace kernlathe
