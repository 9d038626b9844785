#pragma once

namespace kernlathe {

struct Timings {
    double buildMs = 0;
    double uploadMs = 0;
    double kernelMs = 0;
    double downloadMs = 0;
    double totalMs = 0;       ///< Wall time from the first upload to the last download.
    double firstLaunchMs = 0; ///< Wall time of kernels' first launches since their build, where some drivers compile.
};

} // namespace kernlathe
