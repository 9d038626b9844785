#pragma once

#include "core/model/Device.h"
#include "core/model/Report.h"

namespace kernlathe {

/// The devices of every driver that the ICD loader finds. This loads the drivers into the calling process.
std::vector<Device> listDevices();

struct ExecutorHooks {
    ProgressHandler progress;
    /// Where a CPU device's own buffers come from, so that they can have guard pages. Default: the driver.
    Allocator scratch;
    /// Told of each stretch of host memory that kernels are about to work on.
    std::function<void(std::string_view data, const Memory&)> inPlace;
    /// Told of each launch of a simulated plan before it starts, as a LaunchMark's text.
    std::function<void(const std::string&)> mark;
};

/// Runs Plans on one device, in this process. It keeps programs, buffers and pins from one run to the next, so
/// that only what changed is built, pinned or uploaded. One thread at a time may use it.
class Executor {
public:
    /// `position` is that of a device from listDevices(). The driver is first used by run().
    explicit Executor(int position, ExecutorHooks hooks = {});
    ~Executor();
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;

    /// Failures come back in the Report. After a device error the next run starts with a new context.
    /// With `signatures`, the driver's own account of the kernels' parameters is stored there.
    Report run(const Plan& plan, std::vector<Kernel>* signatures = nullptr);

private:
    struct State;

    int m_position;
    ExecutorHooks m_hooks;
    std::optional<Remedies> m_remedies; ///< For plans that bring none.
    std::unique_ptr<State> m_state;
};

} // namespace kernlathe
