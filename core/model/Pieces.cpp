#include "core/model/Pieces.h"

#include "core/base/Limits.h"

#include <algorithm>
#include <numeric>

namespace kernlathe {

bool liesInPlace(const Data& data, const Device& device)
{
    // Kernels may rely on buffers being aligned for the widest type, long16.
    const auto isAligned = [](const MemoryPtr& memory) {
        return !memory || reinterpret_cast<uintptr_t>(memory->data()) % 128 == 0;
    };
    return device.worksInPlace() && data.pin.count == 0 &&
           (data.mode == MemoryMode::Auto || data.mode == MemoryMode::ZeroCopy) && isAligned(data.initial) &&
           isAligned(data.result);
}

Pieces::Pieces(const Plan& plan, const Launch& launch, const Split& split, const Device& device)
    : m_byRows(split.byRows), m_halo(split.halo)
{
    uint64_t unit = 1;
    uint64_t longest = UINT64_MAX;
    for (const size_t index : split.cut) {
        const Shape& shape = plan.data.at(index).shape;
        m_total = m_byRows ? shape.height() : shape.count();
        unit = std::max(unit, unitBytes(shape));
    }
    m_halo = std::min(m_halo, m_total);
    if (split.chunk != 0) {
        m_chunk = std::min(split.chunk, m_total);
        return;
    }
    for (const Argument& argument : launch.arguments) {
        if (!argument.usesData() || std::ranges::count(split.cut, argument.data) == 0)
            continue;
        if (argument.kind == Argument::Kind::Image)
            longest = std::min(longest, device.image2dSides[m_byRows ? 1 : 0]);
        if (argument.isConstant)
            longest = std::min(longest, device.constantBytes / unit);
    }
    // Data that lies in place has no transfers to overlap, so it runs in one piece. The limit of 1 GiB keeps a kernel's
    // int indices from overflowing.
    if (m_total <= std::min(longest, std::min(limits::GiB, device.allocationBytes) / unit) &&
        bytesOf(plan) <= device.globalBytes / 2 &&
        std::ranges::all_of(split.cut, [&](size_t index) { return liesInPlace(plan.data[index], device); })) {
        m_chunk = m_total;
        return;
    }
    // The first upload and the last download overlap with nothing, so pieces should be short. Below 4 MiB, the overhead
    // of each piece's calls would cost more than that saves.
    const uint64_t bytes = std::clamp(m_total * unit / 16, 4 * limits::MiB, 16 * limits::MiB);
    longest = std::min(longest, std::min(bytes, device.allocationBytes / 2) / unit);
    m_chunk = longest > 2 * m_halo ? longest - 2 * m_halo : std::max<uint64_t>(m_halo, 1);

    // A local size that divides the whole range should divide each piece.
    uint64_t multiple = 1;
    for (const Formula& size : launch.local) {
        if (size.op() == Formula::Op::Constant)
            multiple = std::lcm(multiple, std::clamp<uint64_t>(size.payload().bits, 1, device.groupSize));
    }
    if (const uint64_t rounder = std::lcm(multiple, m_byRows ? 16 : 4096); m_chunk >= rounder)
        multiple = rounder;
    m_chunk = std::min(std::max(m_chunk / multiple * multiple, multiple), m_total);
}

Piece Pieces::at(uint64_t index) const
{
    const uint64_t keptStart = index * m_chunk;
    const uint64_t keptEnd = std::min(keptStart + m_chunk, m_total);
    const uint64_t start = keptStart - std::min(keptStart, m_halo);
    return {start, std::min(keptEnd + m_halo, m_total) - start, keptStart, keptEnd - keptStart};
}

Shape Pieces::shapeOf(const Shape& whole, const Piece& piece) const
{
    if (m_byRows)
        return {whole.element, {whole.width(), piece.length}, whole.rowAlign};
    return {whole.element, {piece.length}};
}

} // namespace kernlathe
