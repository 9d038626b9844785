#include "core/offload/OpenCl.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/Rules.h"

#include <algorithm>

namespace kernlathe {
namespace {

std::string tidy(const std::string& text)
{
    return std::string(trimmed(text.substr(0, text.find('\0'))));
}

/// "OpenCL C 1.2 PoCL" gives 120.
int versionIn(std::string_view text)
{
    const size_t dot = text.find('.');
    if (dot == std::string_view::npos || dot == 0 || dot + 1 == text.size() || !isDigit(text[dot - 1]) ||
        !isDigit(text[dot + 1]))
        return 100;
    return (text[dot - 1] - '0') * 100 + (text[dot + 1] - '0') * 10;
}

DeviceType typeOf(cl_device_type bits)
{
    // A simulator claims every type, and runs on the CPU.
    if ((bits & CL_DEVICE_TYPE_CPU) != 0)
        return DeviceType::Cpu;
    if ((bits & CL_DEVICE_TYPE_GPU) != 0)
        return DeviceType::Gpu;
    return (bits & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? DeviceType::Accelerator : DeviceType::Other;
}

/// Empty where the driver does not know the question.
template <typename Item>
std::vector<Item> optionalList(const cl::Device& device, cl_device_info question)
{
    size_t size = 0;
    if (clGetDeviceInfo(device(), question, 0, nullptr, &size) != CL_SUCCESS)
        return {};
    std::vector<Item> items(size / sizeof(Item));
    if (items.empty() ||
        clGetDeviceInfo(device(), question, items.size() * sizeof(Item), items.data(), nullptr) != CL_SUCCESS)
        return {};
    return items;
}

void describeImages(const cl::Device& device, Device& facts)
{
    facts.image2dSides = {device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>(),
                          device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>()};
    facts.image3dSides = {device.getInfo<CL_DEVICE_IMAGE3D_MAX_WIDTH>(), device.getInfo<CL_DEVICE_IMAGE3D_MAX_HEIGHT>(),
                          device.getInfo<CL_DEVICE_IMAGE3D_MAX_DEPTH>()};
    if (facts.version >= 120) {
        facts.imageLayers = device.getInfo<CL_DEVICE_IMAGE_MAX_ARRAY_SIZE>();
        facts.imageBufferWidth = device.getInfo<CL_DEVICE_IMAGE_MAX_BUFFER_SIZE>();
    }
}

cl_mem_flags sizeFlagFor(const Remedies& remedies)
{
    constexpr cl_mem_flags allowUnrestrictedSizeIntel = 1 << 23;
    return remedies.largeBuffers ? allowUnrestrictedSizeIntel : 0;
}

static_assert(openclcode::allocationFailure == CL_MEM_OBJECT_ALLOCATION_FAILURE &&
              openclcode::invalidValue == CL_INVALID_VALUE && openclcode::invalidArgumentSize == CL_INVALID_ARG_SIZE);

FailureCause causeOfCall(const cl::Error& failure)
{
    const cl_int code = failure.err();
    return {.openClCode = code,
            .openClCall = failure.what(),
            .lacksMemory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY};
}

cl::Device deviceAt(int position)
{
    const std::vector<cl::Device> devices = allDevices();
    if (position < 0 || position >= std::ssize(devices))
        throw Error(Status::DeviceError, fmt::format("the driver no longer has a device number {}.", position));
    return devices[static_cast<size_t>(position)];
}

} // namespace

std::string errorName(cl_int code)
{
    static const std::vector<std::string_view> failures =
        split("SUCCESS DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE MEM_OBJECT_ALLOCATION_FAILURE "
              "OUT_OF_RESOURCES OUT_OF_HOST_MEMORY PROFILING_INFO_NOT_AVAILABLE MEM_COPY_OVERLAP IMAGE_FORMAT_MISMATCH "
              "IMAGE_FORMAT_NOT_SUPPORTED BUILD_PROGRAM_FAILURE MAP_FAILURE MISALIGNED_SUB_BUFFER_OFFSET "
              "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST COMPILE_PROGRAM_FAILURE LINKER_NOT_AVAILABLE "
              "LINK_PROGRAM_FAILURE DEVICE_PARTITION_FAILED KERNEL_ARG_INFO_NOT_AVAILABLE");
    static const std::vector<std::string_view> invalid =
        split("VALUE DEVICE_TYPE PLATFORM DEVICE CONTEXT QUEUE_PROPERTIES COMMAND_QUEUE HOST_PTR MEM_OBJECT "
              "IMAGE_FORMAT_DESCRIPTOR IMAGE_SIZE SAMPLER BINARY BUILD_OPTIONS PROGRAM PROGRAM_EXECUTABLE KERNEL_NAME "
              "KERNEL_DEFINITION KERNEL ARG_INDEX ARG_VALUE ARG_SIZE KERNEL_ARGS WORK_DIMENSION WORK_GROUP_SIZE "
              "WORK_ITEM_SIZE GLOBAL_OFFSET EVENT_WAIT_LIST EVENT OPERATION GL_OBJECT BUFFER_SIZE MIP_LEVEL "
              "GLOBAL_WORK_SIZE PROPERTY IMAGE_DESCRIPTOR COMPILER_OPTIONS LINKER_OPTIONS DEVICE_PARTITION_COUNT");
    if (const auto index = static_cast<size_t>(-int64_t{code}); index < failures.size())
        return fmt::format("CL_{}", failures[index]);
    if (const auto index = static_cast<size_t>(int64_t{CL_INVALID_VALUE} - code); index < invalid.size())
        return fmt::format("CL_INVALID_{}", invalid[index]);
    return fmt::format("error {}", code);
}

DriverError driverError(const cl::Error& failure, std::string_view activity)
{
    constexpr cl_int nvidiaIllegalAccess = -9999;
    const cl_int code = failure.err();
    std::string_view advice;
    if (code == CL_OUT_OF_RESOURCES || code == nvidiaIllegalAccess || code == CL_INVALID_COMMAND_QUEUE ||
        code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        advice = " This often means that a kernel read or wrote outside its data, which a check finds. The next run "
                 "gets a new context.";
    else if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        advice = " The device is out of memory.";
    return {{Status::DeviceError, fmt::format("the driver answered {} to {} while {}.{}", errorName(code),
                                              failure.what(), activity, advice)},
            causeOfCall(failure)};
}

std::vector<cl::Device> allDevices()
{
    cl_uint platformCount = 0;
    if (clGetPlatformIDs(0, nullptr, &platformCount) != CL_SUCCESS || platformCount == 0)
        return {};
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> all;
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> devices;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
        // A loader that reads both variables finds the driver twice.
        for (const cl::Device& device : devices) {
            if (std::ranges::none_of(all, [&](const cl::Device& known) { return known() == device(); }))
                all.push_back(device);
        }
    }
    return all;
}

Device describe(const cl::Device& device)
{
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    Device facts;
    facts.name = tidy(device.getInfo<CL_DEVICE_NAME>());
    facts.vendor = tidy(device.getInfo<CL_DEVICE_VENDOR>());
    facts.platform = tidy(platform.getInfo<CL_PLATFORM_NAME>());
    facts.platformVersion = tidy(platform.getInfo<CL_PLATFORM_VERSION>());
    facts.driver = tidy(device.getInfo<CL_DRIVER_VERSION>());
    facts.system = currentSystem();
    facts.type = typeOf(device.getInfo<CL_DEVICE_TYPE>());
    facts.version = versionIn(device.getInfo<CL_DEVICE_VERSION>());
    facts.languageVersion = facts.version >= 110 ? versionIn(device.getInfo<CL_DEVICE_OPENCL_C_VERSION>()) : 100;
    facts.addressBits = device.getInfo<CL_DEVICE_ADDRESS_BITS>() == 32 ? 32 : 64;
    const std::string extensions = tidy(device.getInfo<CL_DEVICE_EXTENSIONS>());
    for (const std::string_view extension : split(extensions))
        facts.extensions.emplace_back(extension);
    if (facts.version >= 300) {
        for (const cl_name_version& feature : optionalList<cl_name_version>(device, CL_DEVICE_OPENCL_C_FEATURES))
            facts.extensions.push_back(tidy({std::begin(feature.name), std::end(feature.name)}));
    }
    if (facts.version >= 210 || facts.has("cl_khr_il_program"))
        facts.takesSpirv = optionalList<char>(device, CL_DEVICE_IL_VERSION).size() > 1;
    facts.hasNonUniformGroups = facts.version / 100 == 2;
    if (facts.version >= 300)
        facts.hasNonUniformGroups =
            std::ranges::count(optionalList<cl_bool>(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT), CL_TRUE) > 0;
    facts.sharesHostMemory = facts.version >= 110 && device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE;

    facts.computeUnits = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    facts.globalBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    facts.allocationBytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    facts.localBytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
    facts.constantBytes = device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>();
    facts.constantArguments = device.getInfo<CL_DEVICE_MAX_CONSTANT_ARGS>();
    facts.argumentBytes = device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>();
    facts.groupSize = std::max<uint64_t>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), 1);
    std::vector<size_t> sides = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    sides.resize(facts.groupSides.size(), 1);
    std::ranges::copy(sides, facts.groupSides.begin());
    facts.hasImages = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE;
    if (facts.hasImages)
        describeImages(device, facts);
    return facts;
}

PinFailure::PinFailure(const cl::Error& failure, Bytes size)
    : DriverError({Status::DeviceError, fmt::format("the driver answered {} to {} while pinning {}.",
                                                    errorName(failure.err()), failure.what(), toString(size))},
                  causeOfCall(failure)),
      m_size(size)
{
}

Session::Session(int position) : device(deviceAt(position)), stated(describe(device)), facts(stated)
{
    renew();
}

void Session::renew()
{
    lanes = {};
    deviceQueue = cl::CommandQueue();
    queue = cl::CommandQueue();
    context = cl::Context();
    context = cl::Context(device);
    queue = cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE);
    for (cl::CommandQueue& lane : lanes)
        lane = cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE);
}

bool Session::openDeviceQueue()
{
    if (deviceQueue() || facts.version < 200)
        return deviceQueue() != nullptr;
    // A kernel cannot wait for room in a full queue, so the queue is as large as the device allows.
    const std::vector<cl_uint> size = optionalList<cl_uint>(device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
    if (size.empty() || size[0] == 0)
        return false;
    const std::array<cl_queue_properties, 5> properties{
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        CL_QUEUE_SIZE, size[0], 0};
    deviceQueue = cl::CommandQueue(clCreateCommandQueueWithProperties(context(), device(), properties.data(), nullptr));
    return deviceQueue() != nullptr;
}

cl::Buffer Session::allocate(uint64_t size) const
{
    return {context, CL_MEM_READ_WRITE | sizeFlagFor(remedies), size};
}

cl::Buffer Session::wrap(const Memory& memory, uint64_t size) const
{
    // Intel's GPU driver copies the memory, unless it ends where a cache line does.
    constexpr uint64_t cacheLine = 64;
    const uint64_t room = std::min(
        {memory.size() + memory.slack(), facts.allocationBytes, remedies.pinLimit.value_or(Bytes{UINT64_MAX}).count});
    const uint64_t rounded = roundUp(size, cacheLine);
    try {
        return {context, CL_MEM_USE_HOST_PTR | sizeFlagFor(remedies),
                facts.type != DeviceType::Cpu && rounded <= room ? rounded : size, memory.data()};
    } catch (const cl::Error& failure) {
        throw PinFailure(failure, {size});
    }
}

} // namespace kernlathe
