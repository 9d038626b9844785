#pragma once

#include <functional>
#include <future>
#include <stop_token>

namespace kernlathe::python {

/// Lets Python's other threads run meanwhile. The work must not touch Python's objects.
void withoutGil(const std::function<void()>& work);

/// Has another thread do such work, which must not throw, so that this one can serve signals. If a handler raises, as
/// for Ctrl+C, the work is stopped, and that exception comes out once it has ended.
void waitInterruptibly(const std::function<void(const std::stop_token&)>& work);

/// The same for work that has a result, or throws.
template <typename Work>
auto interruptibly(const Work& work)
{
    std::packaged_task<std::invoke_result_t<Work, std::stop_token>(const std::stop_token&)> task(std::cref(work));
    auto result = task.get_future();
    waitInterruptibly(std::ref(task));
    return result.get();
}

} // namespace kernlathe::python
