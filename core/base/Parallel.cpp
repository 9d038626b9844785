#include "core/base/Parallel.h"

#include "core/base/Error.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

namespace kernlathe {

void forBlocks(uint64_t count, uint64_t block, const std::function<void(uint64_t, uint64_t)>& work,
               const std::stop_token& stop)
{
    block = std::max<uint64_t>(block, 1);
    std::atomic<uint64_t> next = 0;
    std::atomic<uint64_t> failedAt = count;
    std::exception_ptr failure;
    std::mutex failureMutex;

    const auto takeBlocks = [&] {
        for (uint64_t begin = next.fetch_add(block); begin < failedAt; begin = next.fetch_add(block)) {
            try {
                throwIfStopped(stop);
                work(begin, std::min(begin + block, count));
            } catch (...) {
                const std::scoped_lock lock(failureMutex);
                if (begin < failedAt) {
                    failedAt = begin;
                    failure = std::current_exception();
                }
            }
        }
    };
    {
        static const uint64_t cores = std::thread::hardware_concurrency();
        std::vector<std::jthread> others;
        for (uint64_t thread = 1; thread < cores && thread * block < count; ++thread)
            others.emplace_back(takeBlocks);
        takeBlocks();
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace kernlathe
