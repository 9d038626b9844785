#include "core/platform/SharedMemory.h"
#include "core/protocol/Blocks.h"
#include "core/supervision/WorkerConnection.h"

namespace kernlathe {
namespace {

class PipeConnection final : public WorkerConnection {
public:
    PipeConnection(const std::string& worker, const std::vector<std::string>& environment)
        : WorkerConnection({worker, "--stdio"}, environment, ProcessLink::StandardStreams)
    {
    }

    bool keepsPartialResults() const override { return false; }

protected:
    void attach(const Memory& memory, const WaitLimits& waitLimits) override
    {
        helper().send(message::Allocate{memory.id(), memory.size()}, waitLimits);
    }

    void sendContents(const Memory& memory, const WaitLimits& waitLimits) override
    {
        forEachBlock(memory, memory.id(), [&](const message::Block& block) { helper().send(block, waitLimits); });
    }

    void fetchContents(const Memory& memory, const WaitLimits& waitLimits) override
    {
        helper().send(message::Fetch{memory.id()}, waitLimits);
        for (uint64_t offset = 0; offset < memory.size();)
            offset = takeBlock(expectAnswer<message::Block>(helper().receive(waitLimits)), memory, offset);
    }
};

} // namespace

Transport pipeTransport(const std::string& worker)
{
    return {allocateGuarded, [worker](const std::vector<std::string>& environment) {
                return std::make_unique<PipeConnection>(worker, environment);
            }};
}

} // namespace kernlathe
