#pragma once

#include "core/tasks/Task.h"
#include "core/tasks/batch/BatchFiles.h"

namespace kernlathe {

struct BatchResult {
    struct Failure {
        std::string file;
        Status status = Status::BadInput;
        std::string message;
    };

    /// What one device has done.
    struct Share {
        std::string device;
        std::string host;
        uint64_t done = 0;
    };

    Report report; ///< Its status is the worst of any file.
    uint64_t files = 0;
    uint64_t done = 0;
    uint64_t resumed = 0;          ///< Skipped, because an earlier batch had done them.
    std::vector<Failure> failures; ///< In order of name.
    std::vector<Share> shares;
    double totalMs = 0;
    std::vector<std::string> metExpectations;
};

struct BatchRequest {
    Project project;
    Device device;
    std::vector<BatchItem> items;
    bool resumes = false; ///< Skip what an earlier batch has done from the same project, settings and inputs.
    uint64_t threads = 0; ///< Files that are under way at once; 0 to choose by cores and memory.
    std::string ending;   ///< The one that listBatch was given.
    /// Called after each file, on any thread but on one at a time.
    std::function<void(const BatchResult&)> onItem = [](const BatchResult&) {};
    std::vector<Device> furtherDevices; ///< They share the work with `device`.
    Shard shard;
};

/// Runs the project once for each item. While one is on the device, others are read and written. Nothing runs if an
/// output would replace an input or another output. A file that fails is skipped. What a device fails on is tried on
/// the others. A device gets no more work if the program does not build, if it fails three times in a row or, unless it
/// is the last, if its host is cut off.
BatchResult runTask(const BatchRequest& request, const TaskContext& context);
Json toJson(const BatchResult& result);

/// Throws an Error unless the file is of a known kind by its contents or its ending. Without this, any file would be
/// read as raw bytes.
void checkIsData(const std::string& path);

} // namespace kernlathe
