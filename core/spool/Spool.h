#pragma once

#include "core/base/Fingerprint.h"
#include "core/spool/Encoding.h"

/// What the capture task and the layer in the user's program tell each other, through the files of a temporary folder.
/// The layer writes into mapped files, so all that it has noted survives a crash of the program.
///
///     settings         Settings, from the task
///     counters         Counters, which all processes of the program share
///     events-PID-N     The records of one process
///     program-ID       A Program
///     launch-INDEX     A snapshot of a chosen launch
///     standby-INDEX    A snapshot that is used again for each other launch, and only counts if that never ends
namespace kernlathe::spool {

/// The environment variable that names the folder.
constexpr const char* folderVariable = "KERNLATHE_CAPTURE";

/// So many launches can be chosen as projects of their own, and for one project.
constexpr uint64_t mostProjects = 256;
constexpr uint64_t mostTogether = 4096;
/// A launch that is not chosen gets a standby snapshot only if its data is no larger.
constexpr uint64_t largestStandby = uint64_t{64} << 20;
/// Standby snapshots end when they have copied so much, counting each as at least `smallestStandby`.
constexpr uint64_t allStandbys = uint64_t{16} << 30;
constexpr uint64_t smallestStandby = uint64_t{256} << 10;

struct LaunchRange {
    uint64_t first = 0;
    uint64_t last = 0;

    KERNLATHE_SPOOLED(first, last)
};

/// An edited source, for the builds of the source with that id.
struct Replacement {
    uint64_t sourceId = 0;
    uint64_t optionsId = 0; ///< The build with these options gets `text` and `options`.
    std::string text;
    std::string options;
    std::string textWithoutDefines; ///< Other builds get this, and keep their own options.

    KERNLATHE_SPOOLED(sourceId, optionsId, text, options, textWithoutDefines)
};

struct Settings {
    bool keepsLaunches = false;
    std::vector<std::string> kernels; ///< Patterns with * and ?.
    std::vector<LaunchRange> launches;
    bool isTogether = false;
    bool standsBy = true;
    bool refusesBinaries = false;
    uint64_t limitBytes = 0;
    uint64_t timeoutMs = 0;
    std::string knownBinaries;        ///< The folder with the Program of each binary that a driver has given out.
    std::vector<std::string> drivers; ///< For a loader that has no layers.
    std::vector<Replacement> replacements;

    KERNLATHE_SPOOLED(keepsLaunches, kernels, launches, isTogether, standsBy, refusesBinaries, limitBytes, timeoutMs,
                      knownBinaries, drivers, replacements)
};

/// The layer changes them with atomic operations.
struct Counters {
    uint64_t processes = 0;
    uint64_t queues = 0;
    uint64_t launches = 0;
    uint64_t chosen = 0;
    uint64_t keptBytes = 0;
    uint64_t standbyBytes = 0;
    uint64_t replaced = 0;
    uint64_t lostRecords = 0;
    uint64_t hungLaunch = 0; ///< One more than the index of a launch that has passed the time limit.
};

// ---- Events

/// A file of events has chunks of this size. Each holds records, and then zeros. A record has its size in four bytes,
/// its Tag, and its struct.
constexpr uint64_t chunkBytes = uint64_t{256} << 10;

enum class Tag : uint8_t { Enqueued, Finished, Skipped, Failure };

struct Enqueued {
    static constexpr Tag tag = Tag::Enqueued;
    enum class Kind : uint8_t { Upload, Launch, Download, Copy };

    uint64_t serial = 0; ///< Within its process.
    Kind kind = Kind::Launch;
    std::string name;
    uint64_t queue = 0;
    uint64_t hostNs = 0;
    uint64_t index = 0; ///< Of a launch, as are the sizes.
    std::vector<uint64_t> global;
    std::vector<uint64_t> local;

    KERNLATHE_SPOOLED(serial, kind, name, queue, hostNs, index, global, local)
};

struct Finished {
    static constexpr Tag tag = Tag::Finished;

    uint64_t serial = 0;
    int32_t error = 0;
    uint64_t waitedNs = 0; ///< From being enqueued to its start.
    std::optional<uint64_t> ns;

    KERNLATHE_SPOOLED(serial, error, waitedNs, ns)
};

struct Skipped {
    static constexpr Tag tag = Tag::Skipped;

    uint64_t index = 0;
    std::string kernel;
    std::string reason;
    bool isForLackOfRoom = false; ///< The disk is full.

    KERNLATHE_SPOOLED(index, kernel, reason, isForLackOfRoom)
};

/// An edited source could not take the place of the program's own.
struct Failure {
    static constexpr Tag tag = Tag::Failure;

    std::string sentence;

    KERNLATHE_SPOOLED(sentence)
};

// ---- Programs

struct File {
    std::string path;
    std::string text;

    KERNLATHE_SPOOLED(path, text)
};

/// What is compiled at once.
struct Unit {
    std::string text;
    std::string options;
    std::vector<File> headers; ///< That were given to clCompileProgram, by the names that includes use.

    KERNLATHE_SPOOLED(text, options, headers)
};

struct Program {
    enum class Form : uint8_t { Source, Spir, Spirv };

    Form form = Form::Source;
    std::vector<Unit> units;
    std::string linkOptions;
    std::string folder;         ///< In which the program ran.
    std::vector<File> includes; ///< As they were at the time of the build. Those named by a macro may be missing.
    std::string obstacle;       ///< Why it cannot be captured.

    KERNLATHE_SPOOLED(form, units, linkOptions, folder, includes, obstacle)

    uint64_t sourceId() const
    {
        uint64_t id = hashOf("");
        for (const Unit& unit : units)
            id = hashOf(unit.text, id);
        return id;
    }

    /// Leaves out -I, whose folders may be temporary ones.
    uint64_t optionsId() const
    {
        uint64_t id = hashOf(linkOptions);
        for (const Unit& unit : units) {
            bool isFolder = false;
            for (std::string_view rest = unit.options; !rest.empty();) {
                const std::string_view word = rest.substr(0, rest.find(' '));
                rest.remove_prefix(std::min(word.size() + 1, rest.size()));
                id = isFolder || word.starts_with("-I") ? id : hashOf(word, id);
                isFolder = word == "-I";
            }
        }
        return id;
    }
};

// ---- Snapshots

/// In OpenCL's own codes.
struct ImageForm {
    uint32_t type = 0;
    uint32_t order = 0;
    uint32_t channel = 0;
    std::vector<uint64_t> sides; ///< Three. The layers of an array count as one of them.

    KERNLATHE_SPOOLED(type, order, channel, sides)
};

struct SamplerForm {
    bool isNormalized = false;
    uint32_t addressing = 0;
    uint32_t filter = 0;

    KERNLATHE_SPOOLED(isNormalized, addressing, filter)
};

struct Memory {
    uint64_t id = 0; ///< The same in each launch that uses it.
    uint64_t bytes = 0;
    std::optional<ImageForm> image;

    KERNLATHE_SPOOLED(id, bytes, image)
};

/// The layer cannot tell a number from a handle, so it gives all that the bytes could be. The kernel's signature
/// decides.
struct Argument {
    bool isSet = false;
    uint64_t size = 0;
    std::string bytes;              ///< Empty if the program gave none.
    std::optional<uint64_t> memory; ///< Its position among the launch's.
    uint64_t offset = 0;            ///< In bytes.
    std::optional<SamplerForm> sampler;

    KERNLATHE_SPOOLED(isSet, size, bytes, memory, offset, sampler)
};

struct Launch {
    uint64_t index = 0;
    std::string kernel;
    uint64_t program = 0;
    bool followsOthers = false; ///< Its program has had a launch before.
    std::string device;
    std::vector<uint64_t> global;
    std::vector<uint64_t> local;
    std::vector<uint64_t> offset;
    std::vector<Argument> arguments;
    std::vector<Memory> memories;

    KERNLATHE_SPOOLED(index, kernel, program, followsOthers, device, global, local, offset, arguments, memories)
};

/// A snapshot starts with this and its Launch. Each memory's bytes from before the launch follow, and then those from
/// after it.
struct SnapshotHeader {
    enum class State : uint64_t {
        Empty,
        Running, ///< It is about to be enqueued, or has been.
        Refused, ///< By clEnqueueNDRangeKernel.
        Failed,
        Finished
    };

    State state = State::Empty;
    uint64_t launchBytes = 0;
};

/// Where each memory starts in a snapshot, before the launch and then after it. The last entry is the end.
inline std::vector<uint64_t> layoutOf(const Launch& launch, uint64_t launchBytes)
{
    // Drivers copy fastest to whole cache lines.
    const auto aligned = [](uint64_t at) { return (at + 127) / 128 * 128; };
    std::vector<uint64_t> starts{aligned(sizeof(SnapshotHeader) + launchBytes)};
    for (size_t i = 0; i < 2 * launch.memories.size(); ++i)
        starts.push_back(aligned(starts.back() + launch.memories[i % launch.memories.size()].bytes));
    return starts;
}

} // namespace kernlathe::spool
