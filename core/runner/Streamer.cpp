#include "core/runner/Streamer.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Preflight.h"
#include "core/runner/Frontend.h"

#include <algorithm>
#include <numeric>

namespace kernlathe {
namespace {

/// Below this, the calls for each piece cost more than the overlap saves.
constexpr uint64_t smallestPiece = 4 * limits::MiB;

bool isTooLarge(const Plan& plan, const Device& device)
{
    return bytesOf(plan) > device.globalBytes || std::ranges::any_of(plan.data, [&](const Data& data) {
               return data.shape.bytes() > device.allocationBytes;
           });
}

/// Null unless the plan makes one launch, once, and leaves it to the runner how.
const Launch* onlyLaunch(const Plan& plan)
{
    if (plan.steps.size() != 1 || plan.observation || plan.isSimulated || plan.keptState != 0 || plan.resumedState != 0)
        return nullptr;
    const Step& step = plan.steps[0];
    const bool isOne = step.launches.size() == 1 && step.steps.empty() && step.reset.empty() && !step.repeat &&
                       !step.until && plan.code.further.empty();
    return isOne && !step.launches[0].split && !hasOffsets(step.launches[0]) ? step.launches.data() : nullptr;
}

/// The data's bytes are shared out among the pieces in the order of their footprints. Empty if the data must stay
/// whole: because two pieces touch a byte that is written, or because the windows together would be much more than the
/// data.
std::vector<StreamPlan::Window> windowsOf(const ArgumentFootprint& footprint, uint64_t bytes)
{
    // As a buffer's own start is aligned. A wide load may read up to such a boundary.
    constexpr uint64_t alignment = 128;
    const std::vector<Interval>& touched = footprint.touched;
    std::vector<size_t> order(touched.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](size_t piece) { return touched[piece].size() == 0; });
    std::ranges::stable_sort(order, {}, [&](size_t piece) { return touched[piece].begin; });
    std::vector<StreamPlan::Window> windows(touched.size());
    uint64_t loaded = 0;
    for (size_t i = 0; i < order.size(); ++i) {
        const Interval own = touched[order[i]];
        const Interval share{i == 0 ? 0 : own.begin, i + 1 == order.size() ? bytes : touched[order[i + 1]].begin};
        if (footprint.isWritten && own.end > share.end)
            return {};
        const uint64_t end = std::max(own.end, share.end);
        windows[order[i]] = {{share.begin / alignment * alignment, std::min(roundUp(end, alignment), bytes)}, share};
        loaded += end - share.begin;
    }
    return order.size() < 2 || loaded > 2 * bytes ? std::vector<StreamPlan::Window>() : windows;
}

class StreamPlanner {
public:
    /// The job must have an only launch.
    StreamPlanner(const Job& job, const RewrittenPlan& rewritten, const Device& device, std::set<size_t> resident)
        : m_job(job), m_launch(*onlyLaunch(job.plan)), m_plan(rewritten.plan), m_device(device),
          m_resident(std::move(resident)),
          m_tiling(rewritten.kernels.empty() || rewritten.kernels[0].refusal ? std::nullopt
                                                                             : rewritten.kernels[0].tiling)
    {
    }

    /// Throws an Error that says why the launch cannot be done in pieces.
    Plan plan(Frontend& frontend, const RunOptions& runOptions)
    {
        if (const std::optional<Diagnostic> doubt = doubtAbout(m_job))
            refuse(doubt->place, "{}", doubt->message);
        const Kernel& kernel = m_job.program->kernelNamed(m_launch.kernel, {});
        const LaunchFacts facts = factsOf(m_job.plan, kernel);
        const std::vector<Interval> pieces = piecesOf(facts.global.empty() ? 0 : facts.global.back());
        if (pieces.size() < 2)
            refuse({}, "the last dimension of its range is too short.");
        const std::shared_ptr<const Footprints> footprints = frontend.findFootprints(
            {m_job.plan.code, m_plan.code, m_job.program->sources, m_device, facts, pieces}, runOptions);
        if (footprints->refusal)
            refuse(footprints->refusal->place, "{}", footprints->refusal->message);

        StreamPlan stream{.keepsInputs = !isTooLarge(m_plan, m_device) && bytesOf(m_plan) <= m_device.globalBytes / 2};
        for (const Interval& piece : pieces)
            stream.pieces.push_back({m_tiling ? m_tiling->partsFor(piece) : std::vector{piece}});
        Launch& launch = m_plan.steps[0].launches[0];
        for (size_t i = 0; i < kernel.parameters.size(); ++i) {
            const Argument& argument = m_launch.arguments[i];
            if (argument.usesData() && facts.arguments[i].firstSharer == i)
                cut(argument.data, footprints->arguments.at(i), stream);
            if (kernel.parameters[i].kind != Parameter::Kind::Pointer ||
                kernel.parameters[i].space != AddressSpace::Global)
                continue;
            if (argument.usesData())
                stream.starts[launch.arguments.size()] = argument.data;
            launch.arguments.push_back(
                {.name = argument.name + " (start)", .value = {std::vector<std::byte>(sizeof(uint64_t))}});
        }
        if (stream.pieces[0].windows.empty())
            refuse({}, "each piece would need all of its data{}.",
                   m_resident.empty() ? "" : " that is not on the device already");
        launch.stream = std::move(stream);
        m_plan.code = footprints->code;
        return std::move(m_plan);
    }

private:
    /// The first upload and the last download overlap with nothing, so those two pieces are half as long as the others.
    /// More pieces would not pay, since each takes a GPU's driver 0.1 ms to enqueue.
    std::vector<Interval> piecesOf(uint64_t length) const
    {
        constexpr uint64_t fewest = 3;
        constexpr uint64_t usual = 9;
        uint64_t largest = 0;
        for (const auto& [data, access] : accessesOf(m_launch))
            largest = std::max(largest, m_plan.data[data].shape.bytes());
        const uint64_t most =
            std::min({64 * limits::MiB, m_device.allocationBytes / 4, m_device.globalBytes / 16 / m_plan.data.size()});
        const uint64_t count =
            std::max(std::clamp(largest / smallestPiece, fewest, usual), largest / std::max<uint64_t>(most, 1) + 1);
        const auto cutNear = [&](uint64_t position) {
            if (m_tiling)
                return m_tiling->cutNear(position);
            // A driver that chooses the local size needs a length with many divisors.
            uint64_t multiple = std::clamp<uint64_t>(std::bit_floor(length / count / 8), 1, 4096);
            if (!m_launch.local.empty())
                multiple = evaluateCount(m_launch.local.back(), initialVariables(), "local", 1);
            else if (!m_launch.tunedLocal.empty())
                multiple = m_launch.tunedLocal.back();
            return position / multiple * multiple;
        };
        std::vector<Interval> pieces;
        for (uint64_t piece = 0, begin = 0; piece <= count; ++piece) {
            const uint64_t halves = 2 * piece + 1;
            const uint64_t end =
                piece == count ? length
                               : cutNear(length / (2 * count) * halves + length % (2 * count) * halves / (2 * count));
            if (end > begin)
                pieces.push_back({std::exchange(begin, end), end});
        }
        return pieces;
    }

    void cut(size_t data, const ArgumentFootprint& footprint, StreamPlan& stream)
    {
        std::vector<Argument>& arguments = m_plan.steps[0].launches[0].arguments;
        bool isGlobal = true;
        for (Argument& argument : arguments) {
            if (!argument.usesData() || argument.data != data)
                continue;
            isGlobal = isGlobal && argument.kind == Argument::Kind::Buffer && !argument.isConstant;
            // The footprints cover every access.
            if (!footprint.isWritten && argument.kind == Argument::Kind::Buffer) {
                argument.access = Access::Read;
                argument.isAccessProven = true;
            }
        }
        const std::vector<StreamPlan::Window> windows = windowsOf(footprint, m_plan.data[data].shape.bytes());
        for (size_t piece = 0; isGlobal && !m_resident.contains(data) && piece < windows.size(); ++piece)
            stream.pieces[piece].windows[data] = windows[piece];
    }

    const Job& m_job;
    const Launch& m_launch;
    Plan m_plan;
    const Device& m_device;
    std::set<size_t> m_resident;
    std::optional<Tiling> m_tiling;
};

/// Whether enough goes each way at once. `isCut` says which data would.
bool pays(const Plan& plan, const std::function<bool(size_t)>& isCut)
{
    const std::vector<Usage> usage = usageOf(plan);
    uint64_t up = 0;
    uint64_t down = 0;
    for (size_t i = 0; i < usage.size(); ++i) {
        const Data& data = plan.data[i];
        // Pieces that write to one buffer cannot overlap, and those of an output that nobody wants should not travel.
        if (writes(usage[i].access) && usage[i].isOutput && !(isCut(i) && data.result))
            return false;
        if (data.mode == MemoryMode::Pageable || data.mode == MemoryMode::ZeroCopy)
            return false;
        up += isCut(i) && data.initial && !usage[i].overwritten && usage[i].access != Access::None ? data.shape.bytes()
                                                                                                   : 0;
        down += isCut(i) && data.result ? data.shape.bytes() : 0;
    }
    return std::min(up, down) >= smallestPiece && std::max(up, down) >= 4 * smallestPiece;
}

} // namespace

std::optional<Plan> Streamer::stream(const Job& job, RewrittenPlan& rewritten, const Device& device,
                                     const RunOptions& runOptions)
{
    if (job.plan.steps.empty())
        return std::nullopt;
    const bool isNeeded = isTooLarge(job.plan, device);
    std::set<size_t> resident;
    std::map<std::string, uint64_t> before = std::exchange(m_uploaded, {});
    const bool isSameDevice = m_device == device;
    if (!isSameDevice)
        m_device = device;
    for (size_t i = 0; !isNeeded && i < job.plan.data.size(); ++i) {
        const Data& data = job.plan.data[i];
        if (!data.initial)
            continue;
        m_uploaded[data.name] = data.initial->revision();
        if (isSameDevice && before[data.name] == data.initial->revision())
            resident.insert(i);
    }

    const Launch* launch = onlyLaunch(job.plan);
    const Streaming wanted = launch ? runOptions.streaming.value_or(launch->streaming) : Streaming::Never;
    const bool isAsked = wanted == Streaming::Always || (isNeeded && wanted != Streaming::Never);
    if (!isAsked && (wanted != Streaming::Auto || device.worksInPlace() ||
                     !pays(job.plan, [&](size_t data) { return !resident.contains(data); })))
        return std::nullopt;
    try {
        Plan plan = StreamPlanner(job, rewritten, device, resident).plan(m_frontend, runOptions);
        const Launch& streamed = plan.steps[0].launches[0];
        if (isAsked || pays(plan, [&](size_t data) { return streamed.cuts(data); }))
            return plan;
    } catch (const Error& error) {
        throwIfStopped(runOptions.stop);
        if (isAsked)
            rewritten.notes.push_back({error.place(), Severity::Note,
                                       fmt::format("'{}' is not streamed, because {}", launch->kernel, error.what())});
    }
    return std::nullopt;
}

void Streamer::checkFit(const Job& job, const Device& device, const RunOptions& runOptions)
{
    const Launch* launch = onlyLaunch(job.plan);
    if (!launch || !isTooLarge(job.plan, device) ||
        runOptions.streaming.value_or(launch->streaming) == Streaming::Never) {
        checkPlan(job.plan, device);
        return;
    }
    Plan plan = job.plan;
    std::string why;
    try {
        plan = StreamPlanner(job, {job.plan}, device, {}).plan(m_frontend, runOptions);
    } catch (const Error& error) {
        throwIfStopped(runOptions.stop);
        why = fmt::format(" It cannot be streamed without that, because {}", error.what());
    }
    try {
        checkPlan(plan, device);
    } catch (const Error& error) {
        throw Error(error.status(), error.what() + why, error.place(), error.diagnostic().fixes);
    }
}

} // namespace kernlathe
