#include "core/platform/windows/Inflow.h"

#include "core/base/Limits.h"
#include "core/platform/windows/Handles.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace kernlathe {
namespace {

struct Inflow {
    std::string bytes;
    size_t taken = 0;
    bool hasEnded = false;

    bool isReady() const { return taken < bytes.size() || hasEnded; }
};

std::mutex inflowMutex;
std::condition_variable inflowChanged;
std::map<int, std::shared_ptr<Inflow>> inflows;

void pump(const Descriptor& pipe, Inflow& inflow)
{
    for (std::string block;;) {
        block.resize(256 * limits::KiB);
        DWORD size = 0;
        const bool isOpen =
            ::ReadFile(handleOf(pipe), block.data(), static_cast<DWORD>(block.size()), &size, nullptr) != 0;
        block.resize(size);
        std::unique_lock lock(inflowMutex);
        inflowChanged.wait(lock, [&] { return inflow.bytes.size() - inflow.taken < limits::MiB || inflow.hasEnded; });
        inflow.bytes.erase(0, std::exchange(inflow.taken, 0));
        inflow.bytes += block;
        inflow.hasEnded = inflow.hasEnded || !isOpen || size == 0;
        inflowChanged.notify_all();
        if (inflow.hasEnded)
            return;
    }
}

} // namespace

void startInflow(int handle, void (*atEnd)())
{
    const auto inflow = std::make_shared<Inflow>();
    std::thread([pipe = duplicated(handleOf(handle)), inflow, atEnd] {
        pump(pipe, *inflow);
        if (atEnd)
            atEnd();
    }).detach();
    const std::scoped_lock lock(inflowMutex);
    inflows[handle] = inflow;
}

void dropInflow(int handle)
{
    const std::scoped_lock lock(inflowMutex);
    if (const auto dropped = inflows.extract(handle))
        dropped.mapped()->hasEnded = true;
    inflowChanged.notify_all();
}

std::optional<size_t> takeInflow(int handle, std::span<char> bytes)
{
    const std::scoped_lock lock(inflowMutex);
    Inflow& inflow = *inflows.at(handle);
    const size_t size = inflow.bytes.copy(bytes.data(), bytes.size(), inflow.taken);
    inflow.taken += size;
    inflowChanged.notify_all();
    return size == 0 && inflow.hasEnded ? std::nullopt : std::optional(size);
}

bool waitForInflow(const std::vector<int>& handles, int ms)
{
    const auto isReady = [](int handle) { return handle >= 0 && inflows.at(handle)->isReady(); };
    std::unique_lock lock(inflowMutex);
    inflowChanged.wait_for(lock, std::chrono::milliseconds(ms), [&] { return std::ranges::any_of(handles, isReady); });
    return isReady(handles.at(0));
}

} // namespace kernlathe
