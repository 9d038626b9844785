#pragma once

#include <kernlathe/Device.h>
#include <kernlathe/Error.h>
#include <kernlathe/Operands.h>
#include <kernlathe/Timings.h>

namespace kernlathe {

/// A program in OpenCL C.
struct KERNLATHE_API Source {
    std::string text;
    std::string options;            ///< As for clBuildProgram: "-D SIZE=16 -cl-fast-relaxed-math".
    std::string name = "source.cl"; ///< The file that messages name.

    Source(const char* given) : text(given) {}
    Source(std::string given, std::string buildOptions = {}) : text(std::move(given)), options(std::move(buildOptions))
    {
    }

    static Source fromFile(const std::string& path, std::string buildOptions = {});
};

/// The work-items of a launch, in one to three dimensions.
struct Grid {
    std::vector<uint64_t> global;
    std::vector<uint64_t> local;  ///< Empty for the driver's choice.
    std::vector<uint64_t> offset; ///< Empty for zeros.

    Grid(uint64_t x) : global{x} {}
    Grid(uint64_t x, uint64_t y) : global{x, y} {}
    Grid(uint64_t x, uint64_t y, uint64_t z) : global{x, y, z} {}

    Grid inGroupsOf(const Grid& group) const
    {
        Grid grouped = *this;
        grouped.local = group.global;
        return grouped;
    }
};

/// The details of a run that has succeeded.
struct Completed {
    Timings timings;
    uint64_t bytesUploaded = 0;
    uint64_t bytesDownloaded = 0;
    Diagnostics warnings;
    std::vector<std::string> workarounds; ///< The ids of those that changed the run.
    std::string printed;                  ///< By printf. With Offload, that goes to standard output instead.
};

/// Runs kernels on one device over the caller's arrays; see Offload and IsolatedOffload. Programs, buffers and pins are
/// kept from one run to the next. All failures are thrown as Error. One thread at a time may use it.
class KERNLATHE_API Offloader {
public:
    virtual ~Offloader();
    Offloader(const Offloader&) = delete;
    Offloader& operator=(const Offloader&) = delete;

    virtual const Device& device() const = 0;

    /// Builds the source if it is new, and launches the kernel once. The arguments are Operands, in the order of its
    /// parameters. When it returns, the arrays that are not const hold what the kernel left in them.
    template <typename... Arguments>
    Completed run(const Source& source, std::string_view kernel, const Grid& grid, Arguments&&... arguments)
    {
        return runWith(source, kernel, grid, {Operand(std::forward<Arguments>(arguments))...});
    }

    virtual Completed runWith(const Source& source, std::string_view kernel, const Grid& grid,
                              const std::vector<Operand>& arguments) = 0;

    /// That many elements whose bytes are zero. They may outlive this object.
    template <typename T>
    PinnedArray<T> allocate(size_t count)
    {
        static_assert(std::is_trivially_copyable_v<T>, "A kernel gets bytes, so this must be trivially copyable.");
        return {allocateElements(count, sizeof(T)), count};
    }

protected:
    Offloader() = default;

private:
    virtual std::shared_ptr<std::byte> allocateElements(size_t count, size_t size) = 0;
};

} // namespace kernlathe
