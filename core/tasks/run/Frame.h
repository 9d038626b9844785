#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

/// What a frame starts from. The default is frame 0, with the project's own contents.
struct PlayState {
    uint64_t frame = 0;
    uint64_t onDevice = 0; ///< See Plan::resumedState.
    /// By the name of the data that starts from it. It has memory only if the frame before kept copies.
    std::map<std::string, Array> carried;
};

/// One run of a project, which takes its carried data from the run before.
class Frame {
public:
    /// Plans the frame. With `keepsCopies`, the carried data also comes to the host, so that the next frame can start
    /// even on a device that has lost it. The outputs are then copies too, which no later run touches.
    /// Throws an Error. `report` gets the build's log and diagnostics.
    Frame(Project project, const Device& device, Wanted wanted, PlayState start, bool keepsCopies,
          const TaskContext& context, Report& report);

    const Job& job() const { return m_job; }
    /// A job that takes the carried data from the host's copies, and leaves no state on the device.
    Job jobFromCopies();

    /// The frame ends after that launch, so its expectations are not checked and no frame can follow it.
    void stopAfter(uint64_t launch);

    /// Fails with FailureCause::lacksState if neither the device nor the host has the state.
    Report run();

    /// Only after a run that has finished.
    const PlayState& next() const { return m_next; }

private:
    void resumeFromCopies();

    const Device& m_device;
    const TaskContext& m_context;
    PlayState m_start;
    PlayState m_next;
    bool m_keepsCopies;
    Job m_job;
};

} // namespace kernlathe
