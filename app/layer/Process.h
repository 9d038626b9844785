#pragma once

#include "app/layer/Keeper.h"
#include "app/layer/Objects.h"
#include "app/layer/Programs.h"
#include "app/layer/Timeline.h"

namespace kernlathe::layer {

/// All that the layer knows in one process. It is never destroyed, since a program may call OpenCL while it exits. The
/// child of a fork gets a new one.
struct Process {
    /// Returns false if no capture is under way.
    static bool start();
    static Process& get();

    explicit Process(const std::string& path);

    const spool::Settings settings;
    Folder folder;
    Objects objects;
    Programs programs{settings, folder};
    Timeline timeline{settings, folder, objects};
    Keeper keeper{settings, folder, objects};
};

} // namespace kernlathe::layer
