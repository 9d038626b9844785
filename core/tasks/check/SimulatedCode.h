#pragma once

#include "core/model/Plan.h"

namespace kernlathe {

/// Adapts one program's source and options to Oclgrind: it gets the driver's macros, no
/// vendor's options, and for OpenCL C 2.0 and 3.0 the built-ins that it lacks.
Code forSimulator(Code code);

/// Oclgrind refuses a whole program for one kernel that it cannot run, so those that no step launches are not compiled.
void dropUnlaunchedKernels(Code& code, const Plan& plan, const std::vector<Kernel>& kernels);

/// Works around a bug by which Oclgrind misses races. It finds a work-item's group by dividing its linear id by the
/// group's size, which is wrong with two dimensions or an offset, and may put both accesses of a race into one group.
/// So such launches are moved by `idShift` along z, where the division gives no existing group. Macros give the kernel
/// its own ids back, but get_work_dim() changes.
void shiftIds(Plan& plan);

/// Puts the lines before each program, and keeps its line map right.
void prepend(Code& code, const std::string& lines);

/// Every barrier gets both fence flags.
void fenceAllBarriers(Code& code);

/// Atomic exchanges become a plain read and write, since Oclgrind does not see that they initialise memory. The code is
/// then only right if one work-group runs at a time.
void makeExchangesPlain(Code& code);

bool isAllSource(const Code& code);

/// The features of a source that limit how far Oclgrind can be trusted. They are found by their names alone, so code
/// that is not compiled counts too.
struct SourceFeatures {
    bool hasAssembly = false;
    bool hasBarriers = false;
    bool hasMemoryFences = false;
    bool hasExchanges = false;
    bool hasGroupFunctions = false;
    bool hasWideVectors = false; ///< Of 8 or 16.
    bool hasStridedCopies = false;
    bool readsWorkDimensions = false;
    bool acquires = false; ///< It has C11 atomics that can order other accesses.
};

SourceFeatures featuresOf(const Code& code);

} // namespace kernlathe
