#pragma once

#include "app/layer/Driver.h"
#include "app/layer/Folder.h"

#include <memory>
#include <span>
#include <unordered_map>

namespace kernlathe::layer {

/// A program as it was at one build.
struct Build {
    spool::Program program;
    uint64_t id = 0;
    std::atomic<bool> hasLaunched = false;
};

struct Kernel {
    struct Argument {
        spool::Argument given;
        bool isSharedPointer = false;
    };

    std::string name;
    std::shared_ptr<Build> build;
    bool isReplaced = false;
    std::vector<Argument> arguments; ///< OpenCL lets only one thread at a time set them or launch the kernel.
    bool reachesOtherMemory = false; ///< By clSetKernelExecInfo.
};

/// The program's programs and kernels: what they were made from, and what takes their place under --replace.
class Programs {
public:
    Programs(const spool::Settings& settings, Folder& folder) : m_settings(settings), m_folder(folder) {}

    void add(cl_program handle, spool::Program::Form form, std::string text);
    /// The source of a binary, if a driver gave that binary out during some capture.
    std::optional<spool::Program> originOf(std::string_view binary) const;
    void addBinary(cl_program handle, std::optional<spool::Program> origin);
    /// Call it after the program has been given its binaries.
    void rememberBinaries(cl_program handle, const unsigned char* const* binaries);
    void noteObstacle(cl_program handle, const std::string& obstacle);

    /// Call it before the driver builds or compiles.
    void noteBuild(cl_program handle, const char* options, std::span<const cl_program> headers,
                   const char* const* names);
    void addLinked(cl_program handle, const char* options, std::span<const cl_program> parts);

    /// The program to make kernels from: the handle itself, or else its replacement. Null if that does not build.
    cl_program sourceOfKernels(cl_program handle);
    /// Returns false if the kernel is a replacement that the program could not use.
    bool addKernel(cl_kernel handle, cl_program ownProgram);
    void addClone(cl_kernel handle, cl_kernel original);
    /// Null for one that the layer has not seen being made.
    std::shared_ptr<Kernel> kernelOf(cl_kernel handle) const;

    /// They take a program or a kernel.
    void retain(const void* handle);
    void release(const void* handle);

private:
    struct Entry {
        uint64_t references = 1;
        std::shared_ptr<Build> build;
        bool isFromBinary = false;
        std::optional<cl_program> replacement; ///< Null if it did not build.
        std::shared_ptr<Kernel> kernel;
    };

    Entry entryOf(const void* handle) const;
    void setProgram(cl_program handle, spool::Program program, bool isFromBinary = false);
    cl_program buildReplacement(cl_program handle, const spool::Program& own, const spool::Replacement& replacement);

    const spool::Settings& m_settings;
    Folder& m_folder;
    mutable std::mutex m_mutex;
    std::mutex m_replacing;
    std::unordered_map<const void*, Entry> m_entries;
};

} // namespace kernlathe::layer
