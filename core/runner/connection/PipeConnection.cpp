#include "core/base/Limits.h"
#include "core/platform/SharedMemory.h"
#include "core/platform/System.h"
#include "core/runner/connection/WorkerConnection.h"

#include <cstring>

namespace kernlathe {
namespace {

class PipeConnection final : public WorkerConnection {
public:
    explicit PipeConnection(const std::vector<std::string>& environment)
        : WorkerConnection({helperPath("kernlathe-worker"), "--stdio"}, environment, ProcessLink::StandardStreams)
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
        for (uint64_t offset = 0; offset < memory.size(); offset += blockBytes) {
            const auto* start = reinterpret_cast<const char*>(memory.data()) + offset;
            helper().send(message::Block{memory.id(), offset, {start, std::min(blockBytes, memory.size() - offset)}},
                          waitLimits);
        }
    }

    void fetchContents(const Memory& memory, const WaitLimits& waitLimits) override
    {
        for (uint64_t offset = 0; offset < memory.size(); offset += blockBytes) {
            const uint64_t size = std::min(blockBytes, memory.size() - offset);
            helper().send(message::Fetch{memory.id(), offset, size}, waitLimits);
            const auto block = expectAnswer<message::Block>(helper().receive(waitLimits));
            if (block.id != memory.id() || block.offset != offset || block.bytes.size() != size)
                throw Error(Status::Crashed, "the worker sent data that it was not asked for.");
            std::memcpy(memory.data() + offset, block.bytes.data(), size);
        }
    }

private:
    static constexpr uint64_t blockBytes = limits::MiB;
};

} // namespace

Transport pipeTransport()
{
    return {allocateGuarded,
            [](const std::vector<std::string>& environment) { return std::make_unique<PipeConnection>(environment); }};
}

} // namespace kernlathe
