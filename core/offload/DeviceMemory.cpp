#include "core/offload/DeviceMemory.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Preflight.h"

#include <algorithm>
#include <bit>

namespace kernlathe {
namespace {

constexpr uint64_t ringBytes = 32 * limits::MiB;

/// A split launch that comes to one piece needs all of its data at once, like any other.
std::vector<Usage> usageIn(const Run& run)
{
    std::vector<Usage> usage = usageOf(run.plan);
    for (const auto& [launch, pieces] : run.pieces) {
        for (const size_t data : launch->split->cut)
            usage[data].whole = usage[data].whole || pieces.count() == 1;
    }
    return usage;
}

bool isStreamed(const Data& data, const Usage& usage, const Device& device, uint64_t allBytes)
{
    if (usage.whole)
        return false;
    // Swapped data is of one size, so this keeps both of a pair in the same kind of place.
    if (data.shape.bytes() > device.allocationBytes)
        return true;
    // Data that several launches use stays on the device between them, where there is room.
    return !usage.swapped && (usage.cutLaunches <= 1 || allBytes > device.globalBytes / 2);
}

Placement routeFor(const Data& data, const Session& session, bool streamed, Report& report)
{
    const Device& device = session.facts;
    Placement route{data.name, data.mode};
    if (route.mode == MemoryMode::Auto)
        route.mode = device.worksInPlace() && data.pin.count == 0 ? MemoryMode::ZeroCopy : MemoryMode::Pinned;
    if (route.mode == MemoryMode::ZeroCopy && data.isBorrowed() && !liesInPlace(data, device))
        route.mode = MemoryMode::Pageable;
    if (route.mode == MemoryMode::ZeroCopy && streamed)
        route.mode = MemoryMode::Pageable;
    if (route.mode == MemoryMode::Pageable)
        return route;
    // Pinning costs ten times what staging does, so it only pays for memory that is used again.
    const bool isStaged = route.mode == MemoryMode::Pinned &&
                          (data.isBorrowed() || (data.pin.count == 0 && data.shape.bytes() > device.allocationBytes));
    const uint64_t usual = isStaged ? std::min(ringBytes, std::bit_ceil(data.shape.bytes())) : data.shape.bytes();
    const uint64_t wanted = data.pin.count != 0 ? data.pin.count : usual;
    const uint64_t guard = route.mode == MemoryMode::ZeroCopy ? Store::guardBytes : 0;
    if (const std::optional<Bytes> limit = session.remedies.pinLimit; limit && wanted + guard > limit->count) {
        report.use(Workaround::PinLimit);
        const Bytes window = limit->count < data.shape.bytes() ? *limit : Bytes{};
        return {data.name, limit->count == 0 ? MemoryMode::Pageable : MemoryMode::Pinned, window};
    }
    if (route.mode == MemoryMode::ZeroCopy)
        return route;
    if (isStaged || wanted < data.shape.bytes() || wanted > device.allocationBytes)
        route.window = {std::min(wanted, device.allocationBytes)};
    return route;
}

} // namespace

void DeviceMemory::outlive(const std::function<void()>& renew)
{
    std::vector<Store*> stores;
    for (const auto& [name, each] : kept) {
        stores.insert(stores.end(), {each.pristine.get(), each.working.get()});
        for (const auto& [key, piece] : each.pieces)
            stores.push_back(piece.get());
    }
    for (const auto& [name, store] : carried)
        stores.push_back(store.get());
    std::erase(stores, nullptr);
    std::ranges::for_each(stores, &Store::park);
    transfers.park();
    images.park();
    zeros.park();
    renew();
    transfers.unpark();
    std::ranges::for_each(stores, &Store::unpark);
}

Placements::Placements(DeviceMemory& memory, Run& run) : m_memory(memory), m_run(run)
{
    const Plan& plan = run.plan;
    const Device& device = memory.session.facts;
    if (plan.resumedState != 0 && plan.resumedState != memory.carriedState)
        throw DriverError({Status::BadInput, "the device no longer holds the state of the last frame."},
                          {.lacksState = true});
    if (plan.resumedState == 0 && plan.keptState == 0) {
        memory.carried.clear();
        memory.carriedState = 0;
    }
    // Memory may come back under another name, and no two buffers may wrap it.
    std::erase_if(memory.kept, [&](const auto& entry) {
        const auto wrapsOthers = [&](const StorePtr& store) {
            return store && store->host() && std::ranges::any_of(plan.data, [&](const Data& data) {
                       return data.name != entry.first &&
                              (data.initial == store->host() || data.result == store->host());
                   });
        };
        return !findNamed(plan.data, entry.first) || wrapsOthers(entry.second.pristine) ||
               wrapsOthers(entry.second.working);
    });
    forEachLaunch(plan.steps, [this](const Launch& launch) { m_stream = launch.stream ? &*launch.stream : m_stream; });
    const uint64_t allBytes = bytesOf(plan);
    const std::vector<Usage> usage = usageIn(run);
    m_slots.reserve(usage.size());
    for (size_t i = 0; i < usage.size(); ++i) {
        const Data& data = plan.data[i];
        run.announce(Progress::Phase::Allocating, data.name);
        const bool streamed = isStreamed(data, usage[i], device, allBytes);
        Slot& slot = m_slots.emplace_back(
            Slot{&data, usage[i], &memory.kept[data.name], routeFor(data, memory.session, streamed, run.report)});
        slot.sparePieces.swap(slot.kept->pieces);
        // No two buffers may wrap the same memory: an old store goes before a pin comes, and the reverse.
        if (slot.route.mode != MemoryMode::ZeroCopy && (slot.kept->pristineWraps || slot.kept->workingWraps))
            *slot.kept = {};
        if (usage[i].whole || usage[i].cutLaunches > 0 || usage[i].swapped) {
            pin(slot, data.initial);
            pin(slot, data.result);
        }
        if (streamed)
            placeStreamed(slot);
        else
            placeResident(slot);
        run.report.placements.push_back(slot.route);
    }
    memory.transfers.releaseUnused(run.report.placements);
}

Placements::~Placements()
{
    for (const Slot& slot : m_slots) {
        if (slot.data->isBorrowed() && slot.route.mode == MemoryMode::ZeroCopy)
            *slot.kept = {};
    }
}

void Placements::pin(Slot& slot, const MemoryPtr& host)
{
    if (host)
        m_memory.transfers.prepare(host, slot.route, m_run.report);
}

StorePtr Placements::makeStore(const Slot& slot, uint64_t size, MemoryPtr host, bool writable) const
{
    const std::optional<Bytes> limit = m_memory.session.remedies.pinLimit;
    const bool mayWrap = !limit || size + Store::guardBytes <= limit->count;
    if (!host && mayWrap && m_run.hooks.scratch && m_memory.session.facts.worksInPlace()) {
        host = m_run.hooks.scratch(size);
        writable = true;
    }
    return std::make_shared<Store>(m_memory.session, m_memory.images, size, std::move(host), writable,
                                   slot.usage.isConstant);
}

void Placements::watch(const Slot& slot, const Store& store) const
{
    if (store.host() && m_run.hooks.inPlace)
        m_run.hooks.inPlace(slot.data->name, *store.host());
}

void Placements::placeResident(Slot& slot)
{
    const Data& data = *slot.data;
    DeviceMemory::Kept& kept = *slot.kept;
    const uint64_t size = data.shape.bytes();
    const bool inPlace = slot.route.mode == MemoryMode::ZeroCopy;
    // Returns whether the store is new. One that wraps the caller's memory is no use for any other.
    const auto provide = [&](StorePtr& store, bool& wraps, const MemoryPtr& host, bool writable) {
        if (store && store->size() == size && store->isConstant() == slot.usage.isConstant &&
            (host ? store->host() == host : !wraps))
            return false;
        store.reset();
        store = makeStore(slot, size, host, writable);
        wraps = host != nullptr;
        return true;
    };
    kept.scratch.reset();

    if (data.initial && !slot.usage.overwritten && !data.isUpdated()) {
        if (provide(kept.pristine, kept.pristineWraps, inPlace ? data.initial : nullptr, false))
            kept.revision = inPlace ? data.initial->revision() : 0;
    } else {
        kept.pristine.reset();
    }
    if (kept.pristine && !writes(slot.usage.access)) {
        kept.working.reset();
        slot.store = kept.pristine;
    } else {
        // After a swap, a store in the result's memory would hold the other data.
        provide(kept.working, kept.workingWraps, inPlace && !slot.usage.swapped ? data.result : nullptr, true);
        slot.store = kept.working;
    }
    watch(slot, *slot.store);
}

void Placements::placeStreamed(Slot& slot)
{
    const Session& session = m_memory.session;
    const Data& data = *slot.data;
    // A run that changes its context or skips pieces would leave gaps.
    if (m_stream && m_stream->keepsInputs && data.initial && !data.isUpdated() && !slot.usage.overwritten &&
        !liesInPlace(data, session.facts) && session.remedies.contextLife == 0 &&
        session.remedies.finishedPieces == 0) {
        const StorePtr& old = slot.kept->pristine;
        const bool fits = old && old->size() == data.shape.bytes() && !slot.kept->pristineWraps && !old->isConstant();
        slot.gathered = fits ? old : makeStore(slot, data.shape.bytes(), nullptr, false);
    }
    MemoryPtr scratch = std::move(slot.kept->scratch);
    *slot.kept = {};
    if (!writes(slot.usage.access))
        return;
    slot.own = slot.usage.swapped ? nullptr : slot.data->result;
    if (!slot.own) {
        const uint64_t size = slot.data->shape.bytes();
        slot.own = slot.kept->scratch = scratch && scratch->size() == size ? scratch : allocateOnHeap(size);
        pin(slot, slot.own);
    }
}

void Placements::start()
{
    for (size_t i = 0; i < m_slots.size(); ++i) {
        const Slot& slot = m_slots[i];
        const MemoryPtr& initial = slot.data->initial;
        m_run.announce(Progress::Phase::Uploading, slot.data->name);
        const auto load = [&](Store& store) {
            if (store.host() == initial)
                store.rewrap();
            else
                m_memory.transfers.move(Span::Kind::Upload, {initial, 0, 0, initial->size()}, store.bufferToReplace(),
                                        slot.route, m_run);
        };
        if (slot.kept->pristine && slot.kept->revision != initial->revision()) {
            load(*slot.kept->pristine);
            slot.kept->revision = initial->revision();
        }
        if (!slot.usage.overwritten && slot.store && slot.data->isUpdated())
            load(*slot.store);
        else if (!slot.usage.overwritten)
            reset(i);
        else if (slot.store)
            slot.store->bufferToReplace();
    }
}

void Placements::reset(size_t data)
{
    Slot& slot = m_slots.at(data);
    const StorePtr& pristine = slot.kept->pristine;
    if (!slot.store)
        slot.current = slot.data->initial;
    else if (slot.data->isResumed)
        m_memory.session.queue.enqueueCopyBuffer(m_memory.carried.at(slot.data->name)->buffer(Access::Read),
                                                 slot.store->bufferToReplace(), 0, 0, slot.store->size());
    else if (!pristine)
        m_memory.zeros.fill(m_memory.session.queue, slot.store->bufferToReplace(), slot.store->size(), m_run.report);
    else if (slot.store != pristine)
        m_memory.session.queue.enqueueCopyBuffer(pristine->buffer(Access::Read), slot.store->bufferToReplace(), 0, 0,
                                                 pristine->size());
}

void Placements::swap(size_t first, size_t second)
{
    Slot& one = m_slots.at(first);
    Slot& other = m_slots.at(second);
    std::swap(one.store, other.store);
    std::swap(one.current, other.current);
    std::swap(one.own, other.own);
}

Interval Placements::write(const DataWrite& write, std::span<const Number> variables)
{
    const cl::CommandQueue& queue = m_memory.session.queue;
    Store& store = whole(write.data);
    ++m_run.report.reached.contextAge;
    if (write.from) {
        queue.enqueueCopyBuffer(whole(*write.from).buffer(Access::Read), store.bufferToReplace(), 0, 0, store.size());
        return {0, store.size()};
    }
    const uint64_t offset = checkedOffset(write, *m_slots[write.data].data, variables);
    std::vector<std::byte> bytes(write.value.bytes.size());
    write.value.writeTo(bytes.data(), variables);
    queue.enqueueWriteBuffer(store.buffer(Access::ReadWrite), CL_TRUE, offset, bytes.size(), bytes.data());
    m_run.report.bytesUploaded += m_slots[write.data].route.mode == MemoryMode::ZeroCopy ? 0 : bytes.size();
    return {offset, offset + bytes.size()};
}

Number Placements::read(size_t data, uint64_t offset, Scalar scalar)
{
    const Slot& slot = m_slots.at(data);
    std::array<std::byte, sizeof(double)> bytes{};
    if (slot.store) {
        m_memory.session.queue.enqueueReadBuffer(slot.store->buffer(Access::Read), CL_TRUE, offset, sizeOf(scalar),
                                                 bytes.data());
        m_run.report.bytesDownloaded += slot.route.mode == MemoryMode::ZeroCopy ? 0 : sizeOf(scalar);
    }
    return load(scalar, slot.current ? slot.current->data() + offset : bytes.data());
}

Store& Placements::whole(size_t data)
{
    return *m_slots.at(data).store;
}

bool Placements::keepsPieces(size_t data) const
{
    const Slot& slot = m_slots.at(data);
    return !slot.store && slot.own == slot.data->result && slot.usage.cutLaunches == 1 && !slot.usage.reset;
}

void Placements::dropSpares()
{
    for (Slot& slot : m_slots)
        slot.sparePieces.clear();
}

Store& Placements::loadPiece(size_t data, const StreamPlan::Window& window, uint64_t capacity, const Lane* lane)
{
    Slot& slot = m_slots.at(data);
    // A store of a split piece's own size has its guard bytes in the right place. Only the ends differ in size.
    // The writes of a StreamPlan are proven to stay in their windows.
    const bool isGuarded = writes(slot.usage.access) && !m_stream;
    const PieceStores::key_type key(capacity, lane ? lane->index : 0, isGuarded);
    StorePtr& piece = slot.kept->pieces[key];
    if (!piece) {
        const auto spare = slot.sparePieces.extract(key);
        piece = spare && spare.mapped()->isConstant() == slot.usage.isConstant
                    ? spare.mapped()
                    : makeStore(slot, capacity, nullptr, isGuarded);
        watch(slot, *piece);
    }
    const auto& [loaded, share] = window;
    const cl::CommandQueue& queue = lane ? lane->queue : m_memory.session.queue;
    if (loaded.size() == 0)
        return *piece;
    if (slot.store)
        queue.enqueueCopyBuffer(slot.store->buffer(Access::Read), piece->bufferToReplace(), loaded.begin, 0,
                                loaded.size());
    else if (slot.current)
        m_memory.transfers.move(Span::Kind::Upload, {slot.current, loaded.begin, 0, loaded.size()},
                                piece->bufferToReplace(), slot.route, m_run, lane);
    else if (!slot.usage.overwritten)
        m_memory.zeros.fill(queue, piece->bufferToReplace(), loaded.size(), m_run.report);
    if (slot.gathered && share.size() > 0) {
        // No two queues may write one buffer at the same time.
        const std::vector<cl::Event> earlier(slot.gathering() ? 1 : 0, slot.gathering);
        queue.enqueueCopyBuffer(piece->buffer(Access::Read), slot.gathered->bufferToReplace(),
                                share.begin - loaded.begin, share.begin, share.size(), &earlier, &slot.gathering);
    }
    return *piece;
}

void Placements::savePiece(size_t data, Store& piece, const StreamPlan::Window& window, const Lane* lane)
{
    const Slot& slot = m_slots.at(data);
    const auto& [loaded, share] = window;
    const uint64_t skipped = share.begin - loaded.begin;
    if (slot.store)
        m_memory.session.queue.enqueueCopyBuffer(piece.buffer(Access::Read), slot.store->buffer(Access::Write), skipped,
                                                 share.begin, share.size());
    else if (share.size() > 0)
        m_memory.transfers.move(Span::Kind::Download, {slot.own, share.begin, skipped, share.size()},
                                piece.buffer(Access::Read), slot.route, m_run, lane);
}

void Placements::endPieces(size_t data, bool wereSaved)
{
    Slot& slot = m_slots.at(data);
    if (wereSaved)
        slot.current = slot.own;
    if (!slot.gathered)
        return;
    slot.gathering.wait();
    slot.kept->pristine = std::move(slot.gathered);
    slot.kept->revision = slot.data->initial->revision();
}

void Placements::keepState()
{
    m_memory.carriedState = 0;
    std::map<std::string, StorePtr> spare = std::exchange(m_memory.carried, {});
    for (const Slot& slot : m_slots) {
        if (!slot.data->carriesFrom)
            continue;
        Store& from = whole(*slot.data->carriesFrom);
        StorePtr& copy = m_memory.carried[slot.data->name] = spare[slot.data->name];
        if (!copy || copy->size() != from.size())
            copy = std::make_shared<Store>(m_memory.session, m_memory.images, from.size(), nullptr, false, false);
        m_memory.session.queue.enqueueCopyBuffer(from.buffer(Access::Read), copy->bufferToReplace(), 0, 0, from.size());
    }
    m_memory.carriedState = m_run.plan.keptState;
}

void Placements::deliver(Slot& slot)
{
    const MemoryPtr& result = slot.data->result;
    m_run.announce(Progress::Phase::Downloading, slot.data->name);
    if (slot.store && slot.store->host() == result) {
        ++m_run.report.reached.contextAge;
        slot.store->publish();
    } else if (slot.store) {
        m_memory.transfers.move(Span::Kind::Download, {result, 0, 0, result->size()}, slot.store->buffer(Access::Read),
                                slot.route, m_run);
    } else if (!slot.current) {
        std::ranges::fill(result->bytes(), std::byte{0});
    } else if (slot.current != result) {
        std::ranges::copy(slot.current->bytes(), result->data());
    }
    result->touch();
}

void Placements::finish()
{
    for (Slot& slot : m_slots) {
        uint64_t overrun = slot.store ? slot.store->overrun() : 0;
        for (const auto& [key, piece] : slot.kept->pieces)
            overrun = std::max(overrun, piece->overrun());
        if (overrun == 0)
            continue;
        const std::string sentence =
            fmt::format("a kernel wrote at least {} past the end of '{}' ({}). If the global "
                        "size is rounded up, the kernel must check its bounds. A check finds the line.",
                        counted(overrun, "byte"), slot.data->name, toString(slot.data->shape));
        if (!m_run.plan.toleratesOverrun)
            throw Error(Status::DeviceError, sentence, slot.data->place);
        m_run.report.diagnostics.push_back({slot.data->place, Severity::Warning, sentence});
        slot.kept->working.reset();
    }
    if (m_run.plan.keptState != 0)
        keepState();
    for (Slot& slot : m_slots) {
        if (slot.data->result)
            deliver(slot);
    }
}

} // namespace kernlathe
