#pragma once

#include "core/base/Units.h"
#include "core/model/Formula.h"
#include "core/model/Observation.h"
#include "core/model/Program.h"
#include "core/model/Recipe.h"
#include "core/model/Shape.h"

namespace kernlathe {

enum class MemoryMode : uint8_t { Auto, Pageable, Pinned, ZeroCopy };

inline constexpr std::array<std::string_view, 4> memoryModeNames{"auto", "pageable", "pinned", "zero-copy"};

/// Named memory that the steps share.
struct Data {
    std::string name;
    Place place;
    Shape shape;
    MemoryMode mode = MemoryMode::Auto;
    Bytes pin;                  ///< The most that is pinned at once; 0 for all of it.
    MemoryPtr initial;          ///< What every run starts from, and never changes. Null for zeros.
    MemoryPtr result;           ///< Where the last contents go. Null if nobody wants them.
    bool isOverwritten = false; ///< The user promises that the first launch to use it writes all of it, and reads none.

    /// After the run, the device keeps a copy of the data with this index, for this data to resume from.
    std::optional<size_t> carriesFrom;
    bool isResumed = false; ///< It starts from the copy that the Plan's resumedState has of it, and has no `initial`.

    /// The run updates one memory in place. That is only allowed for data that is never reset or swapped.
    bool isUpdated() const { return initial && initial == result; }
    bool isBorrowed() const { return (initial && initial->isBorrowed()) || (result && result->isBorrowed()); }
};

struct Sampler {
    enum class Address : uint8_t { None, ClampToEdge, Clamp, Repeat, MirroredRepeat };

    bool normalized = false;
    Address address = Address::ClampToEdge;
    bool linear = false;
};

inline constexpr std::array<std::string_view, 5> samplerAddressNames{"none", "clamp_to_edge", "clamp", "repeat",
                                                                     "mirrored_repeat"};

struct Argument {
    enum class Kind : uint8_t { Value, Buffer, Image, Null, Local, Sampler };

    std::string name;
    Kind kind = Kind::Value;
    Packed value;
    size_t data = 0;                   ///< Of a Buffer or an Image: its index in the Plan.
    Access access = Access::ReadWrite; ///< What the kernel seems to do with the data.
    bool isAccessProven = false;       ///< The analysis has proven that the kernel does nothing else with it.
    bool isConstant = false;           ///< The Buffer is in the constant address space.
    /// Each work-item overwrites the element at get_global_id(0), and the kernel reads none.
    bool fillsOwnElement = false;
    ImageKind image = ImageKind::Image2d;
    bool normalized = false; ///< The Image's integer samples read as 0 to 1.
    Formula localBytes;
    Sampler sampler;
    std::optional<Formula> offset; ///< The byte of its data at which a Buffer starts.
    /// The kernel has been rewritten to add the offset itself. Otherwise it gets a sub-buffer.
    bool addsOwnOffset = false;

    bool usesData() const { return kind == Kind::Buffer || kind == Kind::Image; }
    /// What the kernel may do at worst. This decides which transfers are made.
    Access possibleAccess() const { return isAccessProven ? access : Access::ReadWrite; }
};

/// The Buffer or Image for a parameter that takes data, whose elements have `elementBytes` each.
Argument dataArgument(const Parameter& parameter, size_t data, uint64_t elementBytes);

/// How a launch may be done in pieces. The user promises that this gives the same result.
struct Split {
    bool byRows = false;
    uint64_t halo = 0;
    uint64_t chunk = 0;      ///< Rows or elements in a piece, without the halo; 0 to choose for the device.
    std::vector<size_t> cut; ///< The data that is cut. All of it has the same rows, or the same count.
};

/// When a launch with no Split is done in pieces, if the analysis proves that it can be.
enum class Streaming : uint8_t {
    Auto, ///< Where that pays, or the data is too large for the device.
    Always,
    Never,
    IfNeeded ///< Only for data that is too large.
};

inline constexpr std::array<std::string_view, 3> streamingNames{"auto", "on", "off"};

/// How such a launch is done in pieces. Each piece has its own ids, and a window of each data that is cut.
///
/// The kernel has a further `ulong` parameter for each pointer into global memory: the byte at which its window starts.
struct StreamPlan {
    struct Window {
        Interval loaded;
        Interval saved; ///< The piece's own share of those bytes. The shares of all pieces make up the data.
    };

    struct Part {
        std::vector<Interval> ids; ///< Of the range's last dimension, counted from its offset. Each is one launch.
        std::map<size_t, Window> windows; ///< By the index of the data.
    };

    std::vector<Part> pieces;
    std::map<size_t, size_t> starts; ///< By the index of such a further argument, that of its data.
    bool keepsInputs = false; ///< The windows are put together on the device, so the next run need not upload them.
};

struct Launch {
    std::string kernel; ///< See qualifiedName().
    Place place;
    std::vector<Formula> global;
    std::vector<Formula> local;  ///< Empty for the driver's choice.
    std::vector<Formula> offset; ///< Empty for zeros.
    std::vector<Argument> arguments;
    std::optional<Split> split;
    uint64_t largestGroup = 0;    ///< Without `local`, work-groups are chosen no larger than this, if it is not 0.
    Extent tunedLocal;            ///< The tuner's choice. It replaces a missing `local` if it divides the range.
    std::optional<Formula> flops; ///< Of the whole launch, as the project states them.
    std::optional<Recipe> recipe; ///< The tuner's rewrites of its kernel. The runner applies them.
    Streaming streaming = Streaming::Auto;
    std::optional<StreamPlan> stream; ///< The runner works it out.

    /// Whether its pieces each get only a part of that data.
    bool cuts(size_t data) const;

    /// Whether tunedLocal fits that range, where the driver allows `most` work-items in a group.
    bool usesTunedLocal(const Extent& range, uint64_t most) const;

    /// The most work-items that a group may be given, where the driver allows `most`.
    uint64_t groupLimit(uint64_t most) const { return largestGroup != 0 && largestGroup < most ? largestGroup : most; }
};

/// In bytes.
uint64_t largestWindow(const StreamPlan& stream, size_t data);

/// One number that `until` reads from the device.
struct UntilRead {
    size_t data = 0;
    Formula element;
    Leaf leaf;
};

/// What a step writes into data from the host: a value into one element, or else all of other data.
struct DataWrite {
    size_t data = 0;
    std::optional<size_t> from;
    Formula element;
    uint64_t offset = 0; ///< In bytes, within the element.
    Type type;           ///< Of the value.
    Packed value;
};

/// A launch, a group of steps, a reset or some writes, done `repeat` times.
struct Step {
    Place place;
    /// One, unless the kernel's name depends on an iteration: then launch n runs when the variable `chooser` is n.
    std::vector<Launch> launches;
    std::vector<Step> steps;
    std::vector<size_t> reset;

    std::optional<Formula> repeat; ///< Without it, `iteration` stays that of the enclosing step.
    std::vector<size_t> swap;      ///< Pairs of data that change places between repeats.
    std::optional<Formula> until;
    std::string untilText;
    std::vector<UntilRead> untilReads;

    std::vector<DataWrite> writes;
    std::optional<size_t> counter; ///< Of a named step: the variable in which the steps within it find its iteration.
    size_t chooser = variable::iteration;

    /// Sets the variables for that repeat.
    void enter(uint64_t iteration, std::span<Number> variables) const;
    /// Null if it has none.
    const Launch* launchAt(std::span<const Number> variables) const;
};

/// Everything that a run needs, with every name resolved.
struct Plan {
    Code code;
    std::vector<Data> data;
    std::vector<Step> steps;
    bool toleratesOverrun = false; ///< A write into the guard bytes after some data is then only a warning.
    bool wantsDetails = false;     ///< Asks for the Report's image formats and assembly.
    /// For a simulator that checks accesses: there are no guard bytes, and each launch writes a LaunchMark.
    bool isSimulated = false;
    std::optional<Remedies> remedies; ///< If unset, the executor chooses them by the built-in rules.

    /// The device holds one state: the copies that a run made for Data::carriesFrom. These numbers name states.
    uint64_t resumedState = 0;          ///< If the device holds another, the run fails with FailureCause::lacksState.
    uint64_t keptState = 0;             ///< Replaces the held one, but only if the run reaches its end.
    std::optional<uint64_t> lastLaunch; ///< The run ends after it. Launches count from 0, and a split one counts once.
    std::optional<Observation> observation; ///< For the code of an Instrumented program.
};

/// Calls `visit` for each launch, in order.
void forEachLaunch(const std::vector<Step>& steps, const std::function<void(const Launch&)>& visit);
void changeLaunches(std::vector<Step>& steps, const std::function<void(Launch&)>& change);

bool hasOffsets(const Launch& launch);

/// What the launch seems to do with its data, by the data's index.
std::map<size_t, Access> accessesOf(const Launch& launch);

/// The size of all the plan's data together.
uint64_t bytesOf(const Plan& plan);

/// Marks the results as changed. A run that fails may have written a part of them.
void touchResults(const Plan& plan);

/// How a plan's steps use one piece of data.
struct Usage {
    Access access = Access::None; ///< All that may be done with it. Swapped data counts as written.
    bool isConstant = false;      ///< A kernel may get it in the constant address space.
    bool whole = false;           ///< A launch needs all of it at once.
    int cutLaunches = 0;          ///< Split launches that cut it; one that repeats counts twice.
    bool swapped = false;
    bool reset = false;
    /// The first launch to use it overwrites all of it, so its first contents cannot matter.
    bool overwritten = false;
    bool isOutput = false; ///< The last launch that uses it writes it, so it is no intermediate result.
};

std::vector<Usage> usageOf(const Plan& plan);

} // namespace kernlathe
