#include "core/offload/StepRunner.h"

#include "core/base/Refuse.h"
#include "core/base/Stopwatch.h"
#include "core/base/Text.h"
#include "core/model/LaunchMark.h"
#include "core/model/Programs.h"
#include "core/offload/Addresses.h"
#include "core/offload/Observer.h"
#include "core/offload/Totals.h"

#include <algorithm>

namespace kernlathe {
namespace {

cl::NDRange rangeOf(const Extent& sizes)
{
    switch (sizes.size()) {
    case 1: return {sizes[0]};
    case 2: return {sizes[0], sizes[1]};
    case 3: return {sizes[0], sizes[1], sizes[2]};
    default: return cl::NullRange;
    }
}

/// For a launch that states none. Empty for the driver's choice.
Extent localSizeFor(const Launch& launch, const Extent& global, const KernelLimits& kernel)
{
    if (launch.usesTunedLocal(global, kernel.groupSize))
        return launch.tunedLocal;
    if (launch.largestGroup == 0)
        return {};
    Extent local(global.size(), 1);
    local[0] = std::min(launch.groupLimit(kernel.groupSize), global[0]);
    while (global[0] % local[0] != 0)
        --local[0];
    return local;
}

/// The limits that launches are held to, which a remedy may raise above what the driver says.
KernelLimits patchedLimits(KernelLimits limits, const Session& session)
{
    if (session.remedies.ignoresKernelGroupLimit)
        limits.groupSize = std::max(limits.groupSize, session.stated.groupSize);
    return limits;
}

/// What a kernel is shown of cut data.
struct View {
    Store* store = nullptr;
    Shape shape;
    bool written = false;
    StreamPlan::Window window;
    uint64_t capacity = 0; ///< The size of its store.
};

using Views = std::map<size_t, View>;

class StepRunner {
public:
    StepRunner(const Session& session, BuiltProgram& program, Placements& placements, Run& run)
        : m_session(session), m_program(program), m_placements(placements), m_run(run), m_backlog(run)
    {
        if (run.plan.observation)
            m_observer.emplace(*run.plan.observation, run);
    }

    void runAll(const std::vector<Step>& steps, const std::vector<Number>& variables)
    {
        for (const Step& step : steps) {
            try {
                runStep(step, variables);
            } catch (const Error& error) {
                if (!error.place().file.empty())
                    throw;
                throw DriverError({error.status(), error.what(), step.place, error.diagnostic().fixes}, causeOf(error));
            }
        }
    }

    void settle() { m_backlog.settle(); }

private:
    bool isPastLastLaunch() const
    {
        return m_run.plan.lastLaunch && m_run.report.wholeLaunches > m_run.plan.lastLaunch;
    }

    void runStep(const Step& step, std::vector<Number> variables)
    {
        if (isPastLastLaunch())
            return;
        const uint64_t repeats = step.repeat ? evaluateCount(*step.repeat, variables, "repeat", 0) : 1;
        for (uint64_t iteration = 0; iteration < repeats; ++iteration) {
            step.enter(iteration, variables);
            swapAndReset(step, iteration);
            for (const DataWrite& each : step.writes) {
                const Interval changed = m_placements.write(each, variables);
                if (m_observer)
                    m_observer->noteReset(each.data, changed);
            }
            if (const Launch* own = step.launchAt(variables))
                launch(*own, variables);
            runAll(step.steps, variables);
            if (isPastLastLaunch() || (step.until && isReached(*step.until, step.untilReads, variables)))
                return;
        }
        if (step.until && m_run.report.status == Status::Ok)
            m_run.report.fail(
                {Status::Mismatch,
                 fmt::format("'{}' was still false after {}.", step.untilText, counted(repeats, "repeat")),
                 step.place});
    }

    void swapAndReset(const Step& step, uint64_t iteration)
    {
        for (size_t i = 0; iteration > 0 && i + 1 < step.swap.size(); i += 2) {
            m_placements.swap(step.swap[i], step.swap[i + 1]);
            if (m_observer)
                m_observer->noteSwap(step.swap[i], step.swap[i + 1]);
        }
        for (const size_t data : step.reset) {
            m_placements.reset(data);
            if (m_observer)
                m_observer->noteReset(data);
        }
    }

    bool isReached(const Formula& until, const std::vector<UntilRead>& untilReads, std::vector<Number> variables)
    {
        settle();
        for (const UntilRead& read : untilReads) {
            const Data& data = m_run.plan.data.at(read.data);
            const uint64_t index = evaluateCount(read.element, variables, "the index in until", 0);
            if (index >= data.shape.count())
                refuse({}, "until reads element {} of '{}', which has {}.", index, data.name, data.shape.count());
            variables.push_back(
                m_placements.read(read.data, data.shape.offsetOf(index) + read.leaf.offset, read.leaf.scalar));
        }
        return until.evaluate(variables).isTrue();
    }

    void renewIfOld()
    {
        const uint64_t life = m_session.remedies.contextLife;
        // A new context has a new build, which would lose the program's variables halfway.
        if (life == 0 || m_program.hasVariables || m_run.report.reached.contextAge < life)
            return;
        settle();
        m_samplers.clear();
        m_placements.dropSpares();
        m_run.renewContext();
    }

    void launch(const Launch& launch, std::vector<Number>& variables)
    {
        renewIfOld();
        countLaunch(launch, variables, m_run.report.totals);
        if (launch.split)
            launchSplit(launch, variables);
        else if (launch.stream)
            launchStream(launch, *launch.stream, variables);
        else
            enqueue(launch, variables, {}, nullptr);
        ++m_run.report.wholeLaunches;
        m_run.report.lastKernel = launch.kernel;
    }

    void launchSplit(const Launch& launch, std::vector<Number>& variables)
    {
        const Pieces& pieces = m_run.pieces.at(&launch);
        Views views = viewsOf(launch);
        const auto choose = [&](uint64_t index) {
            if (m_observer)
                m_observer->notePiece(pieces, index);
            const Piece piece = pieces.at(index);
            variables[variable::chunkStart] = Number::ofSize(piece.start);
            variables[variable::chunkLength] = Number::ofSize(piece.length);
            for (auto& [data, view] : views) {
                const Shape& whole = m_run.plan.data[data].shape;
                const uint64_t unit = pieces.unitBytes(whole);
                view.shape = pieces.shapeOf(whole, piece);
                view.capacity = view.shape.bytes();
                view.window = {{piece.start * unit, piece.start * unit + view.capacity},
                               {piece.keptStart * unit, (piece.keptStart + piece.keptLength) * unit}};
            }
        };
        const auto launchPiece = [&](uint64_t, const Lane* lane) { enqueue(launch, variables, views, lane); };
        if (pieces.count() > 1) {
            launchPieces(launch, pieces.count(), views, choose, launchPiece);
            return;
        }
        choose(0);
        for (auto& [data, view] : views)
            view.store = &m_placements.whole(data);
        launchPiece(0, nullptr);
    }

    void launchStream(const Launch& launch, const StreamPlan& stream, const std::vector<Number>& variables)
    {
        Views views = viewsOf(launch);
        for (auto& [data, view] : views)
            view.capacity = largestWindow(stream, data);
        const auto choose = [&](uint64_t index) {
            for (auto& [data, view] : views)
                view.window = stream.pieces[index].windows.at(data);
        };
        Launch part = launch;
        part.offset.resize(launch.global.size(), Formula::ofSize(0));
        const uint64_t first = evaluateCount(part.offset.back(), variables, "offset", 0);
        const auto launchPiece = [&](uint64_t index, const Lane* lane) {
            for (const auto& [argument, data] : stream.starts) {
                const uint64_t start = views.contains(data) ? views[data].window.loaded.begin : 0;
                std::ranges::copy(std::as_bytes(std::span(&start, 1)), part.arguments.at(argument).value.bytes.begin());
            }
            const std::vector<Interval>& parts = stream.pieces[index].ids;
            for (const Interval& ids : parts) {
                // The totals count the piece's bytes once.
                for (auto& [data, view] : views)
                    view.shape = {scalarType(Scalar::UChar), {&ids == parts.data() ? view.window.saved.size() : 0}};
                part.offset.back() = Formula::constant(Number::ofUnsigned(first + ids.begin));
                part.global.back() = Formula::ofSize(ids.size());
                enqueue(part, variables, views, lane);
            }
        };
        launchPieces(launch, stream.pieces.size(), views, choose, launchPiece);
        m_run.report.streamedPieces = stream.pieces.size();
        m_run.report.launches = 1;
    }

    static Views viewsOf(const Launch& launch)
    {
        Views views;
        for (const Argument& argument : launch.arguments) {
            if (argument.usesData() && launch.cuts(argument.data))
                views[argument.data].written |= writes(argument.possibleAccess());
        }
        return views;
    }

    /// `choose` sets the views for a piece.
    void launchPieces(const Launch& launch, uint64_t count, Views& views, const std::function<void(uint64_t)>& choose,
                      const std::function<void(uint64_t, const Lane*)>& launchPiece)
    {
        // The pieces of an instrumented launch share one record.
        bool overlaps = !m_session.remedies.hostClock && !m_observer;
        bool mayResume = !m_program.hasVariables;
        for (const Argument& argument : launch.arguments) {
            const bool isCut = argument.usesData() && views.contains(argument.data);
            const bool isWritten = argument.usesData() && writes(argument.possibleAccess());
            if (!isCut && argument.kind == Argument::Kind::Buffer)
                m_placements.whole(argument.data).buffer(Access::Read);
            mayResume = mayResume && !(isWritten && !m_placements.keepsPieces(argument.data));
            // Image objects are kept up to date on the main queue. No two queues may write one buffer.
            overlaps = overlaps && argument.kind != Argument::Kind::Image &&
                       (isCut ? m_placements.canOverlap(argument.data) : !(isWritten && launch.stream));
        }
        settle();
        m_session.queue.finish();

        std::set<Store*> earlier; // Those that only pieces before the last have written.
        for (uint64_t index = 0; index < count; ++index) {
            if (m_pieces++ < m_session.remedies.finishedPieces && mayResume) {
                m_backlog.endPiece();
                continue;
            }
            renewIfOld();
            const size_t turn = index % m_session.lanes.size();
            const Lane own{turn, m_session.lanes[turn], m_backlog};
            const Lane* lane = overlaps ? &own : nullptr;
            choose(index);
            for (auto& [data, view] : views) {
                if (view.store && view.written)
                    earlier.insert(view.store);
                view.store = &m_placements.loadPiece(data, view.window, view.capacity, lane);
                earlier.erase(view.store);
            }
            launchPiece(index, lane);
            if (!lane)
                settle();
            for (const auto& [data, view] : views) {
                if (view.written)
                    m_placements.savePiece(data, *view.store, view.window, lane);
            }
            m_backlog.endPiece();
            own.queue.flush();
        }
        // Their guard bytes are read while the last piece is under way, and not after it.
        m_backlog.settleAllButLastPiece();
        std::ranges::for_each(earlier, &Store::overrun);
        settle();
        for (const auto& [data, view] : views)
            m_placements.endPieces(data, view.written);
    }

    void enqueue(const Launch& launch, std::span<const Number> variables, const Views& views, const Lane* lane)
    {
        const cl::CommandQueue& queue = lane ? lane->queue : m_session.queue;
        Report& report = m_run.report;
        cl::Kernel& kernel = m_program.kernels.at(launch.kernel);
        const KernelLimits& limits = m_program.limits.at(launch.kernel);
        const KernelLimits patched = patchedLimits(limits, m_session);
        Range range = checkedRange(launch, variables, m_session.facts, &patched, m_run.plan.code);
        if (!range.local.empty() && countOf(range.local) > limits.groupSize)
            report.use(Workaround::KernelGroupLimit);
        if (!range.local.empty() && countOf(range.local) > m_session.stated.groupSize)
            report.use(Workaround::DeviceGroupLimit);
        if (range.local.empty())
            range.local = localSizeFor(launch, range.global, limits);
        const auto bytesSeen = [&](size_t data) {
            const Shape& shape = views.contains(data) ? views.at(data).shape : m_run.plan.data[data].shape;
            return shape.count() * shape.element.size;
        };
        countPiece(launch, range, variables, bytesSeen, report.totals);
        const bool isFirst = m_program.launched.insert(launch.kernel).second;
        m_run.report.reached.isFirstLaunch = isFirst;
        if (m_backlog.isEmpty() || !views.empty() || isFirst)
            m_run.announce(Progress::Phase::Running, launch.kernel);
        const std::vector<cl::Buffer> structs = setArguments(kernel, launch, variables, views);

        if (m_observer)
            m_observer->setArguments(kernel, launch, range, variables);
        if (m_run.plan.isSimulated && m_run.hooks.mark)
            m_run.hooks.mark(markOf(launch, variables, views).text());

        const bool byHost = m_session.remedies.hostClock;
        if (byHost)
            queue.finish();
        const double startMs = report.clock.ms();
        cl::Event event;
        queue.enqueueNDRangeKernel(kernel, rangeOf(range.offset), rangeOf(range.global), rangeOf(range.local), nullptr,
                                   &event);
        if (byHost) {
            queue.finish();
            m_run.report.use(Workaround::HostClock);
        }
        m_backlog.add(std::move(event),
                      Span{Span::Kind::Kernel, launch.kernel, lane ? lane->queueNumber() : 0, startMs,
                           report.clock.ms() - startMs},
                      byHost);
        // A GPU needs a queue to stay busy. On a CPU, waiting at once is cheap and lets a crash name its kernel.
        m_backlog.settle(m_session.facts.type == DeviceType::Cpu || isFirst ? 0 : 32);
        report.timings.firstLaunchMs += isFirst ? report.clock.ms() - startMs : 0;
        report.reached.isFirstLaunch = false;
    }

    LaunchMark markOf(const Launch& launch, std::span<const Number> variables, const Views& views)
    {
        if (!m_addresses)
            m_addresses.emplace(m_session);
        LaunchMark mark{launch.split ? variables[variable::chunkStart].bits : 0,
                        partWith(m_run.plan.code, launch.kernel)};
        for (const Argument& argument : launch.arguments) {
            if (argument.kind == Argument::Kind::Buffer)
                mark.buffers.push_back(
                    {argument.data, m_addresses->of(storeOf(argument.data, views).buffer(Access::Read))});
        }
        return mark;
    }

    Store& storeOf(size_t data, const Views& views)
    {
        return views.contains(data) ? *views.at(data).store : m_placements.whole(data);
    }

    /// Returns the sub-buffers and the buffers that hold structs, which must live until the kernel is enqueued.
    std::vector<cl::Buffer> setArguments(cl::Kernel& kernel, const Launch& launch, std::span<const Number> variables,
                                         const Views& views)
    {
        const Code& code = m_run.plan.code;
        const auto& inBuffers = partsOf(code).at(partWith(code, launch.kernel))->structsInBuffers;
        const auto buffered = inBuffers.find(std::string(kernelNameIn(launch.kernel)));
        std::vector<cl::Buffer> structs;
        for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
            const Argument& argument = launch.arguments[index];
            const uint64_t offset =
                argument.offset ? checkedOffset(argument, m_run.plan.data.at(argument.data), variables) : 0;
            try {
                if (offset != 0 && !argument.addsOwnOffset) {
                    kernel.setArg(index, structs.emplace_back(subBufferFor(argument, offset)));
                    continue;
                }
                if (buffered == inBuffers.end() || std::ranges::count(buffered->second, index) == 0) {
                    setArgument(kernel, index, argument, variables, views);
                    continue;
                }
                std::vector<std::byte> bytes(argument.value.bytes.size());
                argument.value.writeTo(bytes.data(), variables);
                kernel.setArg(index, structs.emplace_back(m_session.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                                          bytes.size(), bytes.data()));
            } catch (const cl::Error& failure) {
                throw driverError(failure,
                                  fmt::format("setting argument '{}' of kernel '{}'", argument.name, launch.kernel));
            }
        }
        return structs;
    }

    cl::Buffer subBufferFor(const Argument& argument, uint64_t offset)
    {
        const uint64_t alignment = m_session.device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
        if (offset % alignment != 0)
            refuse({},
                   "'{}' starts {} into its data. Without a source that Clang can read, this device needs a multiple "
                   "of {} bytes.",
                   argument.name, counted(offset, "byte"), alignment);
        Store& store = m_placements.whole(argument.data);
        const cl_buffer_region region{offset, store.size() - offset};
        return cl::Buffer(store.buffer(argument.possibleAccess()))
            .createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    }

    void setArgument(cl::Kernel& kernel, cl_uint index, const Argument& argument, std::span<const Number> variables,
                     const Views& views)
    {
        switch (argument.kind) {
        case Argument::Kind::Value: {
            std::vector<std::byte> bytes(argument.value.bytes.size());
            argument.value.writeTo(bytes.data(), variables);
            kernel.setArg(index, bytes.size(), bytes.data());
            return;
        }
        case Argument::Kind::Null: kernel.setArg(index, cl::Buffer()); return;
        case Argument::Kind::Local:
            kernel.setArg(index, cl::Local(evaluateCount(argument.localBytes, variables, argument.name, 1)));
            return;
        case Argument::Kind::Sampler: kernel.setArg(index, samplerFor(argument)); return;
        default: break;
        }
        const Data& data = m_run.plan.data.at(argument.data);
        const auto view = views.find(argument.data);
        Store& store = storeOf(argument.data, views);
        if (argument.kind == Argument::Kind::Buffer)
            kernel.setArg(index, store.buffer(argument.possibleAccess()));
        else
            kernel.setArg(index, store.image(view != views.end() ? view->second.shape : data.shape, argument.image,
                                             argument.normalized, argument.access));
        if (argument.kind == Argument::Kind::Image && argument.image == ImageKind::Image1dArray &&
            m_session.remedies.imagesByHost)
            m_run.report.use(Workaround::ImageByHost);
    }

    const cl::Sampler& samplerFor(const Argument& argument)
    {
        cl::Sampler& sampler = m_samplers[&argument];
        if (!sampler())
            sampler = createSampler(m_session, argument.sampler);
        return sampler;
    }

    const Session& m_session;
    BuiltProgram& m_program;
    Placements& m_placements;
    Run& m_run;
    Backlog m_backlog;
    std::map<const Argument*, cl::Sampler> m_samplers;
    std::optional<Addresses> m_addresses;
    std::optional<Observer> m_observer;
    uint64_t m_pieces = 0;
};

} // namespace

void runSteps(const Session& session, BuiltProgram& program, DeviceMemory& memory, Run& run)
{
    forEachLaunch(run.plan.steps, [&](const Launch& launch) {
        if (!program.kernels.contains(launch.kernel))
            throw DriverError({Status::BadInput,
                               fmt::format("the driver's build has no kernel '{}'. Is that also the name of a "
                                           "built-in, or of a macro of the driver?",
                                           launch.kernel),
                               launch.place},
                              {.lacksKernel = true});
    });
    KernelLimitsByName limits = program.limits;
    for (auto& [name, each] : limits)
        each = patchedLimits(each, session);
    checkPlan(run.plan, session.facts, limits);

    forEachLaunch(run.plan.steps, [&](const Launch& launch) {
        if (launch.split)
            run.pieces.try_emplace(&launch, run.plan, launch, *launch.split, session.facts);
    });
    Placements placements(memory, run);
    run.report.clock = {};
    placements.start();
    StepRunner runner(session, program, placements, run);
    runner.runAll(run.plan.steps, initialVariables());
    runner.settle();
    placements.finish();
    session.queue.finish();
    run.report.timings.totalMs = run.report.clock.ms();
}

} // namespace kernlathe
