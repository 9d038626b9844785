#include "core/supervision/WorkerConnection.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/platform/System.h"

#include <cstdlib>

namespace kernlathe {

WorkerConnection::WorkerConnection(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                                   ProcessLink link)
    : m_helper(command, "the driver", environment, link)
{
}

std::string installedWorker()
{
    return helperPath("kernlathe-worker");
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
