#pragma once

#include "core/model/Plan.h"

namespace kernlathe {

/// Adapts a device's source and options to Oclgrind: it gets the driver's macros, no
/// vendor's options, and for OpenCL C 2.0 and 3.0 the built-ins that it lacks.
Code forSimulator(Code code);

/// Oclgrind refuses a whole program for one kernel that it cannot run, so those that no step launches are not compiled.
void dropIdleKernels(Plan& plan, const std::vector<Kernel>& kernels);

/// Oclgrind finds a work-item's group by dividing its linear id by the group's size. With two dimensions or an offset
/// that can give the group of the other access, and the race is missed. So such launches move by `idShift` along z,
/// where it gives no group at all. The code still sees its own ids, but not its own get_work_dim().
void shiftIds(Plan& plan);

/// Puts the lines before the code. Places in the code stay right.
void prepend(Code& code, const std::string& lines);

/// Every barrier gets both fence flags.
void fenceAllBarriers(Code& code);

/// Atomic exchanges become a plain read and write, since Oclgrind does not see that they initialise memory. The code is
/// then only right if one work-group runs at a time.
void makeExchangesPlain(Code& code);

/// What a source's words say of how far Oclgrind can be trusted with it. Code that is not compiled counts too.
struct Vocabulary {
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

Vocabulary vocabularyOf(const Code& code);

} // namespace kernlathe
