#include "app/layer/Contents.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace kernlathe::layer {
namespace {

template <typename T>
T memoryInfo(cl_mem memory, cl_uint what)
{
    return ask<T>(&cl_icd_dispatch::clGetMemObjectInfo, memory, what);
}

/// Null unless the argument has the size of one.
template <typename Handle>
Handle handleIn(const spool::Argument& argument)
{
    void* handle = nullptr;
    if (argument.bytes.size() == sizeof handle)
        std::memcpy(static_cast<void*>(&handle), argument.bytes.data(), sizeof handle);
    return static_cast<Handle>(handle);
}

spool::ImageForm imageFormOf(cl_mem image, cl_mem_object_type type)
{
    const auto side = [&](cl_uint what) {
        return std::max<uint64_t>(ask<size_t>(&cl_icd_dispatch::clGetImageInfo, image, what), 1);
    };
    const auto format = ask<cl_image_format>(&cl_icd_dispatch::clGetImageInfo, image, CL_IMAGE_FORMAT);
    return {type,
            format.image_channel_order,
            format.image_channel_data_type,
            {side(CL_IMAGE_WIDTH), side(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT),
             side(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH)}};
}

void require(cl_int result)
{
    if (result != CL_SUCCESS)
        throw Obstacle("its data could not be read: the driver answered " + std::to_string(result) + ".");
}

} // namespace

std::optional<Contents::Part> Contents::partOf(const Kernel::Argument& argument, const Objects& objects, bool isWhole)
{
    if (argument.isSharedPointer) {
        const auto* address = handleIn<const char*>(argument.given);
        if (!address)
            return std::nullopt;
        const std::optional<Objects::SharedMemory> shared = objects.sharedAt(address);
        if (!shared || shared->isFineGrained)
            throw Obstacle("it is given fine-grained shared virtual memory, which the host can change at any time.");
        return Part{
            shared->id, nullptr, shared->start, 0, shared->size, {}, static_cast<uint64_t>(address - shared->start)};
    }
    auto* memory = handleIn<cl_mem>(argument.given);
    const std::optional<uint64_t> id = objects.idOf(memory);
    if (!id)
        return std::nullopt;
    const auto type = memoryInfo<cl_mem_object_type>(memory, CL_MEM_TYPE);
    auto* parent = memoryInfo<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    if (type == CL_MEM_OBJECT_PIPE)
        throw Obstacle("it is given a pipe, which a project cannot hold.");
    if (type != CL_MEM_OBJECT_BUFFER) {
        const spool::ImageForm form = imageFormOf(memory, type);
        const uint64_t bytes = ask<size_t>(&cl_icd_dispatch::clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE) *
                               form.sides[0] * form.sides[1] * form.sides[2];
        return Part{*id, memory, nullptr, 0, bytes, form, 0, objects.idOf(parent).value_or(0)};
    }
    const auto size = memoryInfo<size_t>(memory, CL_MEM_SIZE);
    if (!parent)
        return Part{*id, memory, nullptr, 0, size};
    const auto begin = memoryInfo<size_t>(memory, CL_MEM_OFFSET);
    return Part{objects.idOf(parent).value_or(*id),
                parent,
                nullptr,
                isWhole ? 0 : begin,
                isWhole ? memoryInfo<size_t>(parent, CL_MEM_SIZE) : begin + size,
                {},
                begin};
}

void Contents::merge(Part part)
{
    const auto overlaps = [&](const Part& other) {
        return other.id == part.id && other.begin < part.end && part.begin < other.end;
    };
    for (auto found = m_parts.begin(); (found = std::ranges::find_if(m_parts, overlaps)) != m_parts.end();) {
        part.begin = std::min(part.begin, found->begin);
        part.end = std::max(part.end, found->end);
        m_parts.erase(found);
    }
    m_parts.push_back(std::move(part));
}

Contents::Contents(const Kernel& kernel, const Objects& objects, bool isWhole, spool::Launch& launch)
{
    std::vector<std::optional<Part>> own;
    for (const Kernel::Argument& argument : kernel.arguments) {
        if (own.emplace_back(partOf(argument, objects, isWhole)))
            merge(*own.back());
    }
    for (size_t i = 0; i < own.size(); ++i) {
        spool::Argument& argument = launch.arguments.emplace_back(kernel.arguments[i].given);
        argument.sampler = objects.samplerOf(handleIn<cl_sampler>(argument));
        for (size_t position = 0; own[i] && position < m_parts.size(); ++position) {
            if (const Part& part = m_parts[position];
                part.id == own[i]->id && part.begin <= own[i]->begin && own[i]->end <= part.end) {
                argument.memory = position;
                argument.offset = own[i]->pointsAt - part.begin;
            }
        }
    }
    for (const Part& part : m_parts) {
        const auto sharesBacking = [&](const Part& other) {
            return &other != &part && (other.id == part.backing || other.backing == part.backing);
        };
        if (part.backing != 0 && std::ranges::any_of(m_parts, sharesBacking))
            throw Obstacle("it is given an image and other memory that lie in one buffer.");
        launch.memories.push_back(
            {hashOf(spool::encoded(std::vector{processId(), part.id, part.begin})), part.end - part.begin, part.image});
    }
}

void Contents::read(size_t position, cl_command_queue queue, char* to) const
{
    const cl_icd_dispatch& driver = below(queue);
    const Part& part = m_parts.at(position);
    const size_t size = part.end - part.begin;
    if (part.shared) {
        require(driver.clEnqueueSVMMemcpy(queue, CL_TRUE, to, part.shared, size, 0, nullptr, nullptr));
        return;
    }
    // PoCL 3.1 crashes on a copy from an image that lies in a buffer.
    const bool isImage = part.image && part.image->type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
    cl_mem memory = part.image && !isImage ? memoryInfo<cl_mem>(part.memory, CL_MEM_ASSOCIATED_MEMOBJECT) : part.memory;
    const std::array<size_t, 3> origin{};
    std::array<size_t, 3> region{};
    if (isImage)
        std::ranges::copy(part.image->sides, region.begin());
    if ((memoryInfo<cl_mem_flags>(memory, CL_MEM_FLAGS) & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0) {
        require(isImage
                    ? driver.clEnqueueReadImage(queue, memory, CL_TRUE, origin.data(), region.data(), 0, 0, to, 0,
                                                nullptr, nullptr)
                    : driver.clEnqueueReadBuffer(queue, memory, CL_TRUE, part.begin, size, to, 0, nullptr, nullptr));
        return;
    }
    cl_int result = CL_SUCCESS;
    cl_mem copy = driver.clCreateBuffer(memoryInfo<cl_context>(memory, CL_MEM_CONTEXT), CL_MEM_READ_WRITE, size,
                                        nullptr, &result);
    require(result);
    cl_event copied = nullptr;
    result = isImage ? driver.clEnqueueCopyImageToBuffer(queue, memory, copy, origin.data(), region.data(), 0, 0,
                                                         nullptr, &copied)
                     : driver.clEnqueueCopyBuffer(queue, memory, copy, part.begin, 0, size, 0, nullptr, &copied);
    if (result == CL_SUCCESS) {
        result = driver.clEnqueueReadBuffer(queue, copy, CL_TRUE, 0, size, to, 1, &copied, nullptr);
        driver.clReleaseEvent(copied);
    }
    driver.clReleaseMemObject(copy);
    require(result);
}

} // namespace kernlathe::layer
