// What main.cpp needs beyond OpenCL itself: a device, data from files, launches and results.

#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <list>
#include <map>

using Bytes = std::vector<unsigned char>;
using Sizes = std::vector<size_t>;

/// Rows of elements, each padded to `pitch` bytes.
struct Layout {
    size_t elementBytes, width, height, depth, pitch;

    size_t count() const { return width * height * depth; }
    size_t bytes() const { return pitch * height * depth; }
    size_t offsetOf(size_t index) const { return index / width * pitch + index % width * elementBytes; }
};

struct Data {
    Layout layout;
    Bytes first; ///< What it starts from.
    cl::Buffer buffer;
};

/// An argument that shows data as an image object. That is always RGBA, which every device has.
struct Image {
    Data& data;
    cl_mem_object_type kind;
    cl_channel_type sample;
    size_t lanes;
    Bytes opaque; ///< The sample that stands for 1.
    bool swapsRedAndBlue, isWritten;
};

/// An argument that passes a struct in a buffer, for a driver that fails on it by value.
template <typename T>
struct InBuffer {
    T value;
};

struct Sampler {
    cl_bool normalized;
    cl_addressing_mode address;
    cl_filter_mode filter;
};

/// A part of data that is done in pieces, in rows or elements. Results in the halo around what is kept are dropped.
struct Piece {
    int64_t start, length, keptStart, keptLength;
};

inline std::vector<Piece> piecesOf(int64_t total, int64_t chunk, int64_t halo)
{
    std::vector<Piece> pieces;
    for (int64_t kept = 0; kept < total; kept += chunk) {
        const int64_t start = std::max<int64_t>(kept - halo, 0), end = std::min(kept + chunk, total);
        pieces.push_back({start, std::min(end + halo, total) - start, kept, end - kept});
    }
    return pieces;
}

template <typename... Numbers>
Sizes sizes(Numbers... numbers)
{
    return {static_cast<size_t>(numbers)...};
}

/// The largest work-group within `largest` that divides the range.
inline Sizes groupWithin(const Sizes& global, size_t largest)
{
    Sizes local(global.size(), 1);
    for (local[0] = std::min(largest, global[0]); global[0] % local[0] != 0;)
        --local[0];
    return local;
}

template <typename T>
T ceilDiv(T a, T b)
{
    if constexpr (std::is_integral_v<T>)
        return a / b + (a % b != 0 && (a > 0) == (b > 0));
    else
        return std::ceil(a / b);
}

template <typename T>
T roundUp(T a, T b)
{
    return ceilDiv(a, b) * b;
}

class Host {
public:
    struct Settings {
        std::string platform, device; ///< Used if it is there, and no other is asked for.
        std::string program, options;
        cl_mem_flags bufferFlags;
        size_t contextLife; ///< Commands after which the context is renewed, for a driver that would hang; 0 for never.
        bool enqueuesKernels; ///< The kernels need a default queue on the device.
    };

    /// The program's one argument, if any, is part of a platform's or device's name.
    Host(int argc, char** argv, Settings settings)
        : m_folder(std::filesystem::absolute(argv[0]).parent_path() / "data"), m_settings(std::move(settings))
    {
        if (std::error_code none; !std::filesystem::exists(m_folder, none))
            m_folder = "data";
        std::vector<cl::Platform> platforms;
        cl::Platform::get(&platforms);
        for (const cl::Platform& platform : platforms) {
            std::vector<cl::Device> devices;
            platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
            for (const cl::Device& device : devices) {
                const std::string name = platform.getInfo<CL_PLATFORM_NAME>() + " " + device.getInfo<CL_DEVICE_NAME>();
                const auto has = [&](const std::string& part) { return name.find(part) != std::string::npos; };
                if (argc > 1 ? !m_device() && has(argv[1])
                             : !m_device() || (has(m_settings.platform) && has(m_settings.device)))
                    m_device = device;
            }
        }
        if (!m_device())
            throw std::runtime_error("there is no such OpenCL device");
        std::cout << "On " << m_device.getInfo<CL_DEVICE_NAME>() << ", driver " << m_device.getInfo<CL_DRIVER_VERSION>()
                  << std::endl;
        m_programs[""] = {m_settings.program, m_settings.options, {}};
        open();
    }

    /// Its kernels are launched as NAME.KERNEL.
    void addProgram(const std::string& name, const std::string& file, const std::string& options)
    {
        m_programs[name + "."] = {file, options, build(file, options)};
    }

    /// Without a file, it starts as zeros.
    Data& data(const Layout& layout, const std::string& file = "")
    {
        Data& made = m_data.emplace_back(
            Data{layout, file.empty() ? Bytes(layout.bytes()) : load(file), allocate(layout.bytes())});
        if (made.first.size() != layout.bytes())
            throw std::runtime_error(file + " has the wrong size");
        reset(made);
        return made;
    }

    void reset(Data& data) { upload(data, data.first); }

    void copy(const Data& from, Data& to)
    {
        m_queue.enqueueCopyBuffer(from.buffer, to.buffer, 0, 0, to.layout.bytes());
    }

    template <typename T>
    void write(Data& data, size_t index, size_t offset, const T& value)
    {
        m_queue.enqueueWriteBuffer(data.buffer, CL_TRUE, data.layout.offsetOf(index) + offset, sizeof value, &value);
    }

    /// The data from that byte on.
    static cl::Buffer tail(Data& data, size_t start)
    {
        const cl_buffer_region region{start, data.layout.bytes() - start};
        return data.buffer.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    }

    template <typename T>
    T read(const Data& data, size_t index, size_t offset)
    {
        T value{};
        m_queue.enqueueReadBuffer(data.buffer, CL_TRUE, data.layout.offsetOf(index) + offset, sizeof value, &value);
        return value;
    }

    /// An empty `local` is the driver's choice.
    template <typename... Arguments>
    void launch(const std::string& name, const Sizes& global, const Sizes& local, const Sizes& offset,
                const Arguments&... arguments)
    {
        const size_t ownName = name.find('.') + 1;
        cl::Kernel kernel(m_programs.at(name.substr(0, ownName)).built, name.c_str() + ownName);
        Held held;
        [[maybe_unused]] cl_uint index = 0;
        (set(kernel, index++, arguments, held), ...);
        const auto start = std::chrono::steady_clock::now();
        check(clEnqueueNDRangeKernel(m_queue(), kernel(), static_cast<cl_uint>(global.size()),
                                     offset.empty() ? nullptr : offset.data(), global.data(),
                                     local.empty() ? nullptr : local.data(), 0, nullptr, nullptr),
              "clEnqueueNDRangeKernel");
        m_queue.finish();
        m_kernelTime += std::chrono::steady_clock::now() - start;
        ++m_commands;
        for (const auto& [image, object] : held.images) {
            if (image->isWritten)
                unload(*image, object);
        }
    }

    /// Called between launches.
    void renewIfOld()
    {
        if (m_settings.contextLife == 0 || m_commands < m_settings.contextLife)
            return;
        std::list<Bytes> contents;
        for (Data& each : m_data) {
            contents.push_back(download(each));
            each.buffer = cl::Buffer();
        }
        open();
        for (Data& each : m_data) {
            each.buffer = allocate(each.layout.bytes());
            upload(each, contents.front());
            contents.pop_front();
        }
    }

    Data cut(const Data& whole, const Piece& piece, bool byRows)
    {
        const Layout& all = whole.layout;
        const auto length = static_cast<size_t>(piece.length);
        const Layout layout = byRows ? Layout{all.elementBytes, all.width, length, 1, all.pitch}
                                     : Layout{all.elementBytes, length, 1, 1, length * all.elementBytes};
        Data part{layout, {}, allocate(layout.bytes())};
        m_queue.enqueueCopyBuffer(whole.buffer, part.buffer, layout.bytes() / length * static_cast<size_t>(piece.start),
                                  0, layout.bytes());
        return part;
    }

    void paste(const Data& part, const Piece& piece, Data& whole)
    {
        const auto bytesOf = [&](int64_t units) {
            return part.layout.bytes() / static_cast<size_t>(piece.length) * static_cast<size_t>(units);
        };
        m_queue.enqueueCopyBuffer(part.buffer, whole.buffer, bytesOf(piece.keptStart - piece.start),
                                  bytesOf(piece.keptStart), bytesOf(piece.keptLength));
    }

    /// Writes the rows, without their padding, to a file in the current folder.
    void save(const Data& data, const std::string& file)
    {
        const Bytes bytes = download(data);
        std::ofstream out(file, std::ios::binary);
        for (size_t at = 0; at < bytes.size(); at += data.layout.pitch)
            out.write(reinterpret_cast<const char*>(&bytes[at]),
                      static_cast<std::streamsize>(data.layout.width * data.layout.elementBytes));
        if (!out.flush())
            throw std::runtime_error("cannot write " + file);
        std::cout << "Wrote " << file << std::endl;
    }

    /// Compares the numbers at those offsets of each element. One is right if it meets any of the bounds.
    template <typename T>
    void expect(const Data& data, const std::string& file, const Sizes& offsets, double absolute, double relative,
                double ulps)
    {
        const Bytes actual = download(data), wanted = load(file);
        for (size_t index = 0; index < data.layout.count(); ++index) {
            for (const size_t offset : offsets) {
                T is{}, should{};
                std::memcpy(&is, &actual[data.layout.offsetOf(index) + offset], sizeof is);
                std::memcpy(&should, &wanted.at(data.layout.offsetOf(index) + offset), sizeof is);
                long double ulp = 1;
                if constexpr (std::is_floating_point_v<T>)
                    ulp = std::nextafter(std::abs(should), static_cast<T>(INFINITY)) - std::abs(should);
                const long double error = std::abs(static_cast<long double>(is) - should);
                if (is != should && !(is != is && should != should) &&
                    !(std::isfinite(error) &&
                      (error <= absolute || error <= relative * std::abs(static_cast<long double>(should)) ||
                       error <= ulps * ulp)))
                    return fail("element " + std::to_string(index) + " has " + std::to_string(is) + ", and " + file +
                                " has " + std::to_string(should));
            }
        }
    }

    void fail(const std::string& why)
    {
        std::cout << "Wrong: " << why << std::endl;
        m_isWrong = true;
    }

    /// Returns the exit code.
    int finish() const
    {
        std::cout << "The kernels took " << m_kernelTime.count() << " ms by the host's clock." << std::endl;
        return m_isWrong ? 1 : 0;
    }

private:
    struct Program {
        std::string file, options;
        cl::Program built;
    };

    /// What must live until a launch is over.
    struct Held {
        std::vector<std::pair<const Image*, cl::Memory>> images;
        std::vector<cl::Buffer> buffers;
        std::vector<cl::Sampler> samplers;
    };

    static void check(cl_int result, const char* call)
    {
        if (result != CL_SUCCESS)
            throw cl::Error(result, call);
    }

    void open()
    {
        for (auto& [name, program] : m_programs)
            program.built = cl::Program();
        m_queue = m_deviceQueue = cl::CommandQueue();
        m_context = cl::Context();
        m_context = cl::Context(m_device);
        m_queue = cl::CommandQueue(m_context, m_device);
        m_commands = 0;
        cl_int result = CL_SUCCESS;
        if (m_settings.enqueuesKernels) {
            cl_uint size = 0;
            m_device.getInfo(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, &size);
            const cl_queue_properties properties[]{CL_QUEUE_PROPERTIES,
                                                   CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT |
                                                       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                                   CL_QUEUE_SIZE, size, 0};
            m_deviceQueue =
                cl::CommandQueue(clCreateCommandQueueWithProperties(m_context(), m_device(), properties, &result));
            check(result, "clCreateCommandQueueWithProperties");
        }
        for (auto& [name, program] : m_programs)
            program.built = build(program.file, program.options);
    }

    cl::Program build(const std::string& file, const std::string& options)
    {
        const Bytes code = load(file);
        const std::string ending = std::filesystem::path(file).extension().string();
        cl_int result = CL_SUCCESS;
        cl::Program program;
        if (ending == ".spv")
            program = cl::Program(clCreateProgramWithIL(m_context(), code.data(), code.size(), &result));
        else if (ending == ".bc")
            program = cl::Program(m_context, {m_device}, {code});
        else
            program = cl::Program(m_context, std::string(code.begin(), code.end()));
        check(result, "clCreateProgramWithIL");
        if (clBuildProgram(program(), 1, &m_device(), options.c_str(), nullptr, nullptr) != CL_SUCCESS)
            throw std::runtime_error(file + " does not build:\n" +
                                     program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(m_device));
        return program;
    }

    Bytes load(const std::string& file) const
    {
        Bytes bytes(std::filesystem::file_size(m_folder / file));
        if (!std::ifstream(m_folder / file, std::ios::binary)
                 .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size())))
            throw std::runtime_error("cannot read " + file);
        return bytes;
    }

    cl::Buffer allocate(size_t size) const { return {m_context, CL_MEM_READ_WRITE | m_settings.bufferFlags, size}; }

    void upload(Data& data, const Bytes& bytes)
    {
        ++m_commands;
        m_queue.enqueueWriteBuffer(data.buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    }

    Bytes download(const Data& data)
    {
        ++m_commands;
        Bytes bytes(data.layout.bytes());
        m_queue.enqueueReadBuffer(data.buffer, CL_TRUE, 0, bytes.size(), bytes.data());
        return bytes;
    }

    static void repack(const Image& image, Bytes& data, Bytes& pixels, bool intoImage)
    {
        const size_t size = image.opaque.size();
        for (size_t index = 0; index < image.data.layout.count(); ++index) {
            if (intoImage)
                std::memcpy(&pixels[(4 * index + 3) * size], image.opaque.data(), size);
            for (size_t lane = 0; lane < image.lanes; ++lane) {
                unsigned char* own = &data[image.data.layout.offsetOf(index) +
                                           (image.swapsRedAndBlue && lane % 2 == 0 ? 2 - lane : lane) * size];
                unsigned char* shown = &pixels[(4 * index + lane) * size];
                std::memcpy(intoImage ? shown : own, intoImage ? own : shown, size);
            }
        }
    }

    void unload(const Image& image, const cl::Memory& object)
    {
        const Layout& layout = image.data.layout;
        Bytes data = download(image.data), pixels(layout.count() * 4 * image.opaque.size());
        const size_t origin[3]{}, region[3]{layout.width, layout.height, layout.depth};
        check(
            clEnqueueReadImage(m_queue(), object(), CL_TRUE, origin, region, 0, 0, pixels.data(), 0, nullptr, nullptr),
            "clEnqueueReadImage");
        repack(image, data, pixels, false);
        upload(image.data, data);
    }

    void set(cl::Kernel& kernel, cl_uint index, const Image& image, Held& held)
    {
        const Layout& layout = image.data.layout;
        Bytes data = download(image.data), pixels(layout.count() * 4 * image.opaque.size());
        repack(image, data, pixels, true);
        cl_image_desc sides{};
        sides.image_type = image.kind;
        sides.image_width = layout.width;
        sides.image_height = layout.height;
        sides.image_depth = layout.depth;
        sides.image_array_size = image.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY ? layout.height : layout.depth;
        if (image.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER)
            sides.buffer = held.buffers.emplace_back(m_context, CL_MEM_COPY_HOST_PTR, pixels.size(), pixels.data())();
        const cl_image_format format{CL_RGBA, image.sample};
        cl_int result = CL_SUCCESS;
        const cl::Memory object(clCreateImage(m_context(),
                                              (image.isWritten ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY) |
                                                  (sides.buffer ? 0 : CL_MEM_COPY_HOST_PTR),
                                              &format, &sides, sides.buffer ? nullptr : pixels.data(), &result),
                                false);
        check(result, "clCreateImage");
        kernel.setArg(index, held.images.emplace_back(&image, object).second);
    }

    void set(cl::Kernel& kernel, cl_uint index, const Sampler& sampler, Held& held)
    {
        kernel.setArg(index,
                      held.samplers.emplace_back(m_context, sampler.normalized, sampler.address, sampler.filter));
    }

    template <typename T>
    void set(cl::Kernel& kernel, cl_uint index, InBuffer<T> argument, Held& held)
    {
        kernel.setArg(index, held.buffers.emplace_back(m_context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof(T),
                                                       &argument.value));
    }

    static void set(cl::Kernel& kernel, cl_uint index, const Data& data, Held&) { kernel.setArg(index, data.buffer); }

    template <typename T>
    static void set(cl::Kernel& kernel, cl_uint index, const T& value, Held&)
    {
        kernel.setArg(index, value);
    }

    std::filesystem::path m_folder;
    Settings m_settings;
    cl::Device m_device;
    cl::Context m_context;
    cl::CommandQueue m_queue, m_deviceQueue;
    std::map<std::string, Program> m_programs;
    std::list<Data> m_data;
    size_t m_commands = 0;
    std::chrono::duration<double, std::milli> m_kernelTime{};
    bool m_isWrong = false;
};
