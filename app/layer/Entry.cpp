// How the layer gets between a program and its drivers: as a layer, or as a driver if the loader has no layers.

#include "app/layer/Hooks.h"

#include <CL/cl_layer.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace kernlathe::layer {
namespace {

constexpr size_t allEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

/// A driver's own table has been given the hooks.
struct HookedDriver {
    const void* table = nullptr;
    cl_icd_dispatch original{};
};

cl_icd_dispatch nextLayer{};
cl_icd_dispatch ownTable{};
std::array<HookedDriver, 32> hookedDrivers;
size_t hookedCount = 0;

/// Each object of a driver starts with a pointer to its table.
cl_icd_dispatch* tableOf(const void* handle)
{
    return *static_cast<cl_icd_dispatch* const*>(handle);
}

void installHooks(cl_icd_dispatch& table, size_t entries)
{
    Hooks hooks(table, entries);
    hookQueues(hooks);
    hookCommands(hooks);
    hookPrograms(hooks);
    if (Process::get().settings.keepsLaunches)
        hookArguments(hooks);
}

/// The table of an older driver ends sooner.
size_t entriesOf(cl_platform_id platform)
{
    std::array<char, 256> text{};
    tableOf(platform)->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, text.size() - 1, text.data(), nullptr);
    const std::string_view version(text.data());
    const size_t bytes = version >= "OpenCL 3.0"   ? sizeof(cl_icd_dispatch)
                         : version >= "OpenCL 2.2" ? offsetof(cl_icd_dispatch, clCreateBufferWithProperties)
                         : version >= "OpenCL 2.1" ? offsetof(cl_icd_dispatch, clSetProgramReleaseCallback)
                         : version >= "OpenCL 2.0" ? offsetof(cl_icd_dispatch, clCloneKernel)
                         : version >= "OpenCL 1.2" ? offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties)
                                                   : offsetof(cl_icd_dispatch, clCreateSubDevices);
    return bytes / sizeof(void*);
}

void hookDriver(const std::string& library)
{
    const auto find = reinterpret_cast<void* (*)(const char*)>(functionIn(library, "clGetExtensionFunctionAddress"));
    const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find ? find("clIcdGetPlatformIDsKHR") : nullptr);
    std::array<cl_platform_id, 8> platforms{};
    if (!list || list(platforms.size(), platforms.data(), nullptr) != CL_SUCCESS)
        return;
    for (cl_platform_id platform : platforms) {
        if (!platform || hookedCount == hookedDrivers.size() ||
            std::ranges::count(hookedDrivers, tableOf(platform), &HookedDriver::table) > 0)
            continue;
        cl_icd_dispatch* table = tableOf(platform);
        const size_t entries = entriesOf(platform);
        if (!makeWritable(table, entries * sizeof(void*)))
            continue;
        HookedDriver& driver = hookedDrivers.at(hookedCount++);
        driver.table = table;
        std::memcpy(&driver.original, table, entries * sizeof(void*));
        installHooks(*table, entries);
    }
}

bool willBeLoadedAsLayer(const void* loader)
{
    const char* layers = std::getenv("OPENCL_LAYERS");
    return layers && std::strstr(layers, "kernlathe") &&
           contentsOf(libraryAt(loader)).value_or("").find("OPENCL_LAYERS") != std::string::npos;
}

cl_int CL_API_CALL listNoPlatforms(cl_uint /*room*/, cl_platform_id* /*platforms*/, cl_uint* count)
{
    if (count)
        *count = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

} // namespace

const cl_icd_dispatch& below(const void* handle)
{
    for (size_t i = 0; handle && i < hookedCount; ++i) {
        if (hookedDrivers[i].table == tableOf(handle))
            return hookedDrivers[i].original;
    }
    return hookedCount > 0 ? hookedDrivers[0].original : nextLayer;
}

} // namespace kernlathe::layer

using namespace kernlathe::layer;

#pragma GCC visibility push(default)
extern "C" {

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info what, size_t room, void* answer, size_t* size)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (what != CL_LAYER_API_VERSION || (answer && room < sizeof version))
        return CL_INVALID_VALUE;
    if (answer)
        std::memcpy(answer, &version, sizeof version);
    if (size)
        *size = sizeof version;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries,
                               const cl_icd_dispatch** own)
{
    // A second loader in the process would need a table of its own.
    if (!target || !ownEntries || !own || nextLayer.clGetPlatformIDs || hookedCount > 0 || !Process::start())
        return CL_INVALID_VALUE;
    const size_t count = std::min<size_t>(entries, allEntries);
    std::memcpy(&nextLayer, target, count * sizeof(void*));
    ownTable = nextLayer;
    installHooks(ownTable, count);
    *own = &ownTable;
    *ownEntries = static_cast<cl_uint>(count);
    return CL_SUCCESS;
}

// Newer loaders ignore a layer that lacks these two.
cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries,
                                             const cl_icd_dispatch** own, const cl_ulong* /*properties*/)
{
    return clInitLayer(entries, target, ownEntries, own);
}

cl_int CL_API_CALL clDeinitLayer()
{
    return CL_SUCCESS;
}

/// A loader calls it in each driver that it loads. This one has no platforms, but hooks the tables of the others.
void* CL_API_CALL clGetExtensionFunctionAddress(const char* name)
{
    static bool hasLooked = false;
    if (!std::exchange(hasLooked, true) && !nextLayer.clGetPlatformIDs &&
        !willBeLoadedAsLayer(__builtin_return_address(0)) && Process::start())
        std::ranges::for_each(Process::get().settings.drivers, hookDriver);
    return std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(listNoPlatforms) : nullptr;
}
}
#pragma GCC visibility pop
