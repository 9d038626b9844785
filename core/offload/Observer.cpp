#include "core/offload/Observer.h"

#include "core/model/Instrumented.h"

#include <algorithm>
#include <numeric>

namespace kernlathe {

Observer::Observer(const Observation& observation, Run& run)
    : m_observation(observation), m_plan(run.plan), m_report(run.report)
{
    std::vector<size_t>& owners = m_report.observed.owners;
    owners.resize(m_plan.data.size());
    std::iota(owners.begin(), owners.end(), 0);
}

void Observer::noteSwap(size_t first, size_t second)
{
    std::swap(m_report.observed.owners.at(first), m_report.observed.owners.at(second));
}

void Observer::noteReset(size_t data, Interval bytes)
{
    const std::optional<Watch>& watch = m_observation.watch;
    if (watch && !watch->isLocal && m_report.observed.owners.at(data) == watch->owner && bytes.begin <= watch->offset &&
        watch->offset + watch->size <= bytes.end)
        m_report.observed.lastReset = m_report.wholeLaunches;
}

void Observer::notePiece(const Pieces& pieces, uint64_t index)
{
    m_cut = {&pieces, index};
}

bool Observer::isCut(const Launch& launch, size_t data) const
{
    return m_cut.pieces && std::ranges::count(launch.split->cut, data) > 0;
}

Shape Observer::shapeSeen(const Launch& launch, size_t data) const
{
    const Shape& whole = m_plan.data.at(data).shape;
    return isCut(launch, data) ? m_cut.pieces->shapeOf(whole, m_cut.pieces->at(m_cut.index)) : whole;
}

size_t Observer::formOf(const Launch& launch, const Range& range)
{
    LaunchForm form{launch.kernel, range.global, range.offset, m_cut.index};
    form.offset.resize(form.global.size());
    for (size_t i = 0; m_cut.pieces && m_cut.pieces->count() > 1 && i < m_plan.data.size(); ++i)
        form.starts.push_back(
            isCut(launch, i) ? m_cut.pieces->at(m_cut.index).start * m_cut.pieces->unitBytes(m_plan.data[i].shape) : 0);
    const auto [known, isNew] = m_forms.try_emplace(form, m_forms.size());
    if (isNew)
        m_report.observed.forms.push_back(std::move(form));
    return known->second;
}

std::pair<uint64_t, uint64_t> Observer::watchIn(const Launch& launch, bool isRecorded) const
{
    const std::optional<Watch>& watch = m_observation.watch;
    if (!watch || (watch->isLocal && !isRecorded))
        return {record::noId, 0};
    uint64_t offset = watch->offset;
    uint64_t size = std::min<uint64_t>(watch->size, INT16_MAX);
    if (watch->isLocal)
        return {watch->owner, offset | size << record::idShift};

    const std::vector<size_t>& owners = m_report.observed.owners;
    const auto data = static_cast<size_t>(std::ranges::find(owners, watch->owner) - owners.begin());
    const Shape& shape = m_plan.data.at(data).shape;
    if (isCut(launch, data)) {
        // What a piece writes into its halo is dropped.
        const Piece piece = m_cut.pieces->at(m_cut.index);
        const uint64_t unit = m_cut.pieces->unitBytes(shape);
        if (offset / unit - piece.keptStart >= piece.keptLength)
            return {record::noId, 0};
        offset -= piece.start * unit;
    }
    const auto isItsImage = [&](const Argument& each) {
        return each.kind == Argument::Kind::Image && each.data == data;
    };
    if (std::ranges::any_of(launch.arguments, isItsImage)) {
        offset = offset / shape.pitch() * shape.width() + offset % shape.pitch() / shape.element.size;
        size = 1;
    }
    return {record::firstDataId + data, offset | size << record::idShift};
}

uint64_t Observer::samplingOf(const Launch& launch, const Range& range)
{
    const auto kernel = m_observation.pieces.find(launch.kernel);
    const uint64_t all = std::max<uint64_t>(kernel->second, 1);
    const uint64_t before = m_piecesSoFar[launch.kernel]++;
    const auto warpsBefore = [&](uint64_t piece) {
        return (std::min(piece, all) * record::recordedWarps + all - 1) / all;
    };
    const auto part = static_cast<uint64_t>(std::distance(m_observation.pieces.begin(), kernel));
    return part << 32 | (range.local.empty() ? 1U << 16 : 0) | (warpsBefore(before + 1) - warpsBefore(before)) << 8 |
           warpsBefore(before);
}

cl_ulong2 Observer::boundsOf(const Launch& launch, const Argument& argument, std::span<const Number> variables) const
{
    constexpr uint64_t startsAtPointer = record::startsBeforePointer;
    if (argument.kind == Argument::Kind::Null)
        return {{startsAtPointer, 0}};
    if (argument.kind == Argument::Kind::Local)
        return {{startsAtPointer, evaluateCount(argument.localBytes, variables, argument.name, 1)}};
    if (argument.kind == Argument::Kind::Sampler)
        return {{0, 2 * static_cast<uint64_t>(argument.sampler.address) + (argument.sampler.normalized ? 1 : 0)}};
    const Shape shape = shapeSeen(launch, argument.data);
    const uint64_t id = (record::firstDataId + argument.data) << record::idShift;
    if (argument.kind == Argument::Kind::Image)
        return {{shape.height() | shape.depth() << 32, id | shape.width()}};
    const uint64_t offset = argument.offset ? checkedOffset(argument, m_plan.data[argument.data], variables) : 0;
    return {{startsAtPointer + offset, id | shape.bytes()}};
}

void Observer::setArguments(cl::Kernel& kernel, const Launch& launch, const Range& range,
                            std::span<const Number> variables)
{
    const std::vector<Argument>& arguments = launch.arguments;
    const auto own = std::ranges::find_if(
        arguments, [&](const Argument& each) { return each.usesData() && each.data == m_observation.record; });
    const size_t form = formOf(launch, range);
    const bool isRecorded = m_observation.launch == m_report.wholeLaunches && m_observation.piece == m_cut.index;
    if (isRecorded)
        m_report.observed.recorded = form;
    // A kernel that could not be instrumented has no further arguments.
    if (own != arguments.end()) {
        auto [watched, where] = watchIn(launch, isRecorded);
        if (m_observation.pieces.contains(launch.kernel))
            where = samplingOf(launch, range);
        auto index = static_cast<cl_uint>(own - arguments.begin()) + 1;
        kernel.setArg(index++,
                      cl_ulong4{{0, m_report.wholeLaunches << 32 | form,
                                 m_enqueued++ << 32 | (isRecorded ? record::isRecordedBit : 0) | watched, where}});
        index += index < arguments.size() && arguments[index].kind == Argument::Kind::Local ? 1 : 0;
        for (const Argument& argument : std::span(arguments.begin(), own)) {
            if (argument.kind != Argument::Kind::Value)
                kernel.setArg(index++, boundsOf(launch, argument, variables));
        }
    }
    m_cut = {};
}

} // namespace kernlathe
