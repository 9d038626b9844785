// An OpenCL layer that acts out the faults of drivers that are not at hand, over a real runtime.
// FAULTS holds its settings, as "key=value;key=value". Each key is described where it is read.

#pragma once

#include "tests/drivers/Layer.h"

#include <cstdint>
#include <string>

namespace layer {

std::string setting(const std::string& key);
uint64_t number(const std::string& key, uint64_t otherwise = UINT64_MAX);

/// trace: a file that gets a line for each context, build and launch.
void trace(const char* line);
uint64_t timesTraced(const std::string& line);

/// old=1: the runtime has OpenCL 1.1, and refuses all that is newer.
bool isOld();

[[noreturn]] void hang();

template <typename Result>
Result refuse(cl_int code, cl_int* problem)
{
    if (problem)
        *problem = code;
    return nullptr;
}

/// Since the last context was made.
struct Counts {
    uint64_t transfers = 0;
    uint64_t launches = 0;
};
Counts& counts();

void changeIdentity(cl_icd_dispatch& calls);
void limitMemory(cl_icd_dispatch& calls);
void limitImages(cl_icd_dispatch& calls);
void limitPrograms(cl_icd_dispatch& calls);
void refuseNewerCalls(cl_icd_dispatch& calls);

} // namespace layer
