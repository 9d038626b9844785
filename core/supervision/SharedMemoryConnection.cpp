#include "core/base/Refuse.h"
#include "core/platform/SharedMemory.h"
#include "core/supervision/WorkerConnection.h"

namespace kernlathe {
namespace {

class SharedMemoryConnection final : public WorkerConnection {
public:
    SharedMemoryConnection(const std::string& worker, const std::vector<std::string>& environment)
        : WorkerConnection({worker}, environment, ProcessLink::Socket)
    {
    }

    bool keepsPartialResults() const override { return true; }

protected:
    void attach(const Memory& memory, const WaitLimits& waitLimits) override
    {
        if (memory.sharingHandle() < 0)
            refuse({}, "a plan that runs in a worker needs memory from the Runner's allocator.");
        helper().send(message::Attach{memory.id(), memory.size()}, waitLimits, memory.sharingHandle());
    }

    // Both processes see the same bytes.
    void sendContents(const Memory& /*memory*/, const WaitLimits& /*waitLimits*/) override {}
    void fetchContents(const Memory& /*memory*/, const WaitLimits& /*waitLimits*/) override {}
};

} // namespace

Transport sharedMemoryTransport(const std::string& worker)
{
    return {allocateShared, [worker](const std::vector<std::string>& environment) {
                return std::make_unique<SharedMemoryConnection>(worker, environment);
            }};
}

} // namespace kernlathe
