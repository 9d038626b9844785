#pragma once

#include "core/model/Program.h"

#include <algorithm>

namespace kernlathe {

/// What an instrumented program does beside its own work. From Bounds on, each includes those before it.
enum class Instruments : uint8_t {
    Profile, ///< It counts how often each site runs, and records the steps of some warps. It tests nothing.
    Bounds,  ///< It tests each access, and leaves out those that are invalid.
    Trace,   ///< It records one work-item, and notes who writes to one watched element.
    FirstNan ///< It notes where finite numbers give a NaN or an infinity.
};

/// What one statement or condition computes, as it is written. Each lane of a vector counts.
struct Arithmetic {
    uint32_t operations = 0; ///< Of all kinds. A function such as sin counts as several.
    uint32_t flops = 0;
    uint32_t doubles = 0;       ///< Those of the flops that are in double precision.
    bool promotesFloat = false; ///< A float becomes a double without a cast.
};

/// A point in the source at which an instrumented program reports.
struct Site {
    enum class Kind : uint8_t {
        Line,     ///< A statement or a condition is about to run.
        Round,    ///< Likewise the step of a `for` loop.
        Call,     ///< A function starts.
        Declare,  ///< The variable comes into being without a value.
        Set,      ///< The variable has a new value.
        Access,   ///< To memory, through a pointer or in a named array.
        Pixel,    ///< An access to an image.
        Index,    ///< Into an array or a vector of a known length.
        Division, ///< Of integers.
        NonFinite ///< Arithmetic that may give a NaN or an infinity.
    };
    Kind kind = Kind::Line;
    Place place;
    std::string function;
    size_t variable = 0;
    size_t type = 0; ///< Of what is accessed. Types are given by their index in the Instrumented program.
    Access access = Access::None;
    AddressSpace space = AddressSpace::Private; ///< A generic pointer counts as private.
    uint32_t lanes = 0;                         ///< A bit for each lane of a vector that is meant; 0 for all.
    std::string array;                          ///< Of an Index: "tile", or "tile[…]" for its second index.

    // For a profile.
    enum class Role : uint8_t {
        Plain,
        Branch, ///< The condition of an `if` or a `switch`.
        Loop,   ///< The condition of a loop.
        Atomic,
        Copy ///< The local side of an asynchronous copy. Its count is in bytes.
    };
    Role role = Role::Plain;
    uint32_t order =
        0; ///< Within its function. Lanes that have parted meet again if the lowest order always runs first.
    Arithmetic arithmetic;
};

struct Variable {
    std::string name;
    size_t type = 0; ///< Of a pointer, the type that it points to.
    bool isPointer = false;
    AddressSpace space = AddressSpace::Private; ///< Where it lies or, for a pointer, where it points.
    Place place;
    std::string function; ///< In which it is declared.
    int lastLine = 0;     ///< Of its scope.
};

/// A program that reports on itself. Each of its `kernels` takes further arguments after its own: the record, a ulong4
/// that describes the launch, local memory if `usesLocalSink`, and a ulong2 for each pointer, image and sampler.
struct Instrumented {
    Code code;
    Instruments instruments = Instruments::Bounds;
    std::vector<std::string> kernels;
    std::vector<Site> sites{1};         ///< The first stands for every NonFinite site in the table of faults.
    std::vector<Variable> variables{1}; ///< The first stands for none.
    std::vector<Type> types{1};
    uint64_t sinkBytes = 128; ///< An access that is left out goes to a sink of this size.
    bool usesLocalSink = false;
    Diagnostics gaps; ///< What could not be instrumented.
};

/// The buffer in which an instrumented program reports, as 64-bit words. resources/instrument/runtime.cl writes it.
namespace record {

/// The words at its start.
enum Header : uint8_t {
    EntryCount,
    ChosenItem,              ///< Three words: the global id of the work-item to record.
    Writer = ChosenItem + 3, ///< Three words, of the last write to what is watched: its number, work-item and launch.
    WantedRead = Writer + 3, ///< The entry of the read whose writer is wanted.
    WriterOfRead,            ///< Three words: the Writer at the time of that read.
    WantedWrite = WriterOfRead + 3, ///< The number of the write whose entry is wanted.
    EntryOfWrite,

    HeaderWords = 16
};

/// The words of a fault. Its two keys are the complements of the earliest launch's place in the run, and of the lowest
/// linear id in that launch. For Bounds, a site has eight faults. The first only says that a pointer had no bounds.
/// Each of the others is claimed by the first Owner that needs one, and the last is shared by all further ones.
enum FaultWord : uint8_t { Count, Keys, Item, Launch, Bounds, Offset, SizeAndProblem, Owner, FaultWords };
enum class Problem : uint8_t { Outside, Null, Misaligned };

/// An entry of the trace is three words. The first has the site, the depth of calls from bit 32, and the tag from
/// bit 48.
enum class Tag : uint8_t { Mark, LeftOut, Stored, Bytes };
constexpr uint64_t entryWords = 3;
/// So many entries are kept from the start of a trace, and as many from its end.
constexpr uint64_t keptEntries = 1 << 17;
/// Of a larger value only the start is recorded.
constexpr uint64_t largestValue = 1024;

/// Bounds are a start, and a word with a size in its low bits and an id above them.
constexpr unsigned idShift = 48;
constexpr uint64_t sizeMask = (uint64_t{1} << idShift) - 1;
/// A start with these high bits says that the pointer is given as it is, so many bytes into its memory. No address has
/// them.
constexpr uint64_t startsBeforePointer = uint64_t{0xa5a5} << idShift;
/// An id below this is a variable's index. The others are this plus the index of data in the plan.
constexpr uint64_t firstDataId = 0x8000;
constexpr uint64_t noId = 0xffff;
/// In the third word of the launch's description, above the watched id.
constexpr uint64_t isRecordedBit = 1 << 16;

/// Where its parts start, in words.
struct Layout {
    explicit Layout(const Instrumented& program)
        : faultsPerSite(program.instruments == Instruments::Bounds ? 8 : 1), scrap(zeros + program.sinkBytes / 8),
          faults(scrap + program.sinkBytes / 8), entries(faults + program.sites.size() * faultsPerSite * FaultWords),
          end(entries + (program.instruments < Instruments::Trace ? 0 : 2 * keptEntries * entryWords))
    {
    }

    uint64_t faultsPerSite;
    uint64_t zeros = HeaderWords;
    uint64_t scrap;
    uint64_t faults;
    uint64_t entries;
    uint64_t end;
};

/// A warp is so many work-items that are neighbours in their group. A GPU runs them in step.
constexpr uint64_t warpLanes = 32;
/// So many warps of each kernel are recorded.
constexpr uint64_t recordedWarps = 64;
/// Each count is kept so many times, so that work-groups seldom wait for each other.
constexpr uint64_t countCopies = 16;

/// The words at the start of a kernel's part of a profile.
enum ProfileWord : uint8_t {
    CountsEvery, ///< Given: one work-group in so many is counted, or more in a launch that has few.
    FirstSite,   ///< Given: a lane records nothing before it comes to this site. 0 for the kernel's start.
    IsSampled,   ///< Some work-group was not counted.

    ProfileWords = 8
};

/// The words of a recorded lane. Its steps follow, each with a site, a depth of calls and an offset.
enum LaneWord : uint8_t {
    Steps,  ///< One more than the lane has room for, if it went on.
    Weight, ///< How many warps of its launch this one stands for.
    LaneWords
};
constexpr unsigned depthShift = 20;
constexpr unsigned offsetShift = 24;

/// A profile follows the Layout, and has one part for each of the program's kernels. These count words within a part.
struct ProfileLayout {
    explicit ProfileLayout(const Instrumented& program)
        : start(Layout(program).end), sites(program.sites.size()),
          steps(std::clamp<uint64_t>(6144 / std::max<uint64_t>(program.kernels.size(), 1), 256, 2048)),
          counts(bounds + sites), lanes(counts + countCopies * sites),
          words(lanes + recordedWarps * warpLanes * (LaneWords + steps))
    {
    }

    uint64_t partOf(uint64_t kernel) const { return start + kernel * words; }

    uint64_t start;
    uint64_t sites;
    uint64_t steps;                 ///< The most that a lane records.
    uint64_t bounds = ProfileWords; ///< For each site, the size and id of what a recorded lane accessed there.
    uint64_t counts;
    uint64_t lanes;
    uint64_t words;
};

} // namespace record

} // namespace kernlathe
