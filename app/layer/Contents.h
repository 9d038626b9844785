#pragma once

#include "app/layer/Objects.h"
#include "app/layer/Programs.h"

namespace kernlathe::layer {

/// Says why a launch cannot be captured, in a sentence for the user.
using Obstacle = std::runtime_error;

/// The memory that a launch is given, and the reading of it.
class Contents {
public:
    /// Fills in the launch's arguments and memories. Sub-buffers that overlap share one memory. With `isWhole`, that is
    /// all of their parent, so that it is the same in every launch. Throws an Obstacle.
    Contents(const Kernel& kernel, const Objects& objects, bool isWhole, spool::Launch& launch);

    /// Waits until the memory at that position of the launch has been read. Throws an Obstacle.
    void read(size_t position, cl_command_queue queue, char* to) const;

private:
    /// Some bytes of a buffer or of shared virtual memory, or all of an image.
    struct Part {
        uint64_t id = 0;
        cl_mem memory = nullptr;
        const char* shared = nullptr;
        uint64_t begin = 0;
        uint64_t end = 0;
        std::optional<spool::ImageForm> image;
        uint64_t pointsAt = 0;
        uint64_t backing = 0; ///< The id of the buffer in which an image lies.
    };

    static std::optional<Part> partOf(const Kernel::Argument& argument, const Objects& objects, bool isWhole);
    void merge(Part part);

    std::vector<Part> m_parts;
};

} // namespace kernlathe::layer
