#include "core/formats/Npy.h"

#include "core/formats/Pixels.h"
#include "core/model/Parallel.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace kernlathe {
namespace {

/// One number's way from an element of the file into an element of the data.
struct Move {
    Leaf from;
    Leaf to;
    bool swapped = false;
};

/// The axes that an element of the data takes up in a file of plain numbers.
std::vector<uint64_t> axesOf(const Type& element)
{
    std::vector<uint64_t> axes;
    const Type* item = &element;
    for (; item->kind == Type::Kind::Array; item = &item->item())
        axes.push_back(item->count);
    if (item->kind == Type::Kind::Vector)
        axes.push_back(item->count);
    return axes;
}

const Type& innermost(const Type& element)
{
    return element.kind == Type::Kind::Array ? innermost(element.item()) : element;
}

class NpyReader {
public:
    NpyReader(std::string_view file, const ReadRequest& request)
        : m_header(parseNpyHeader(file)), m_request(request), m_fileLeaves(leavesOf(m_header.element))
    {
        const uint64_t needed = countOf({countOf(m_header.axes), m_header.element.size});
        if (file.size() - m_header.dataOffset < needed)
            refuse({}, "it is cut short: it has {} bytes of data, and its shape needs {}.",
                   file.size() - m_header.dataOffset, needed);
        if (needed == 0)
            refuse({}, "it holds no elements.");
        m_data = reinterpret_cast<const std::byte*>(file.data()) + m_header.dataOffset;
        m_strides.resize(m_header.axes.size());
        uint64_t stride = m_header.element.size;
        for (size_t i = 0; i < m_strides.size(); ++i) {
            const size_t axis = m_header.fortranOrder ? i : m_strides.size() - 1 - i;
            m_strides[axis] = std::exchange(stride, stride * m_header.axes[axis]);
        }
    }

    Array read(Warnings& warnings)
    {
        const Type wanted = m_request.element ? *m_request.element : ownElement();
        // Samples of 8 or 16 bits become pixels as they would from an image file.
        const Scalar own = m_header.element.scalar;
        const bool scales = wanted.channels != Channels::None && m_header.element.kind == Type::Kind::Scalar &&
                            (own == Scalar::UChar || own == Scalar::UShort) && own != wanted.scalar;
        if (!scales)
            return readAs(wanted, m_request.rowAlign, m_request.allocate, warnings);
        const Array samples = readAs(pixelType(wanted.channels, own), 1, allocateOnHeap, warnings);
        Array pixels = makeArray({wanted, samples.shape.extent, m_request.rowAlign}, m_request.allocate);
        convertPixels(samples, pixels, RealSamples::Exact, warnings, m_request.stop);
        return pixels;
    }

private:
    Type ownElement() const
    {
        const size_t dimensions = m_request.extent ? m_request.extent->size() : 3;
        if (m_header.element.kind != Type::Kind::Scalar || m_header.axes.size() != dimensions + 1 ||
            (m_request.extent && countOf(*m_request.extent) == countOf(m_header.axes)))
            return m_header.element;
        return arrayType(m_header.element, m_header.axes.back());
    }

    Array readAs(const Type& element, uint64_t rowAlign, const Allocator& allocate, Warnings& warnings)
    {
        checkShape({element});
        m_axes = m_header.axes;
        const std::vector<Move> moves = movesFor(element, warnings);
        const Extent own = m_axes.empty() ? Extent{1} : Extent(m_axes.rbegin(), m_axes.rend());
        const Shape shape{element, m_request.extent.value_or(own), rowAlign};
        const auto withoutOnes = [](Extent extent) {
            std::erase(extent, 1);
            return extent;
        };
        // Either side may be flat, but a transposed shape is a mistake.
        if (shape.count() != countOf(own) || (withoutOnes(own).size() > 1 && withoutOnes(shape.extent).size() > 1 &&
                                              withoutOnes(own) != withoutOnes(shape.extent)))
            refuse({}, "it holds {} elements of {}, not {}. Its axes are (depth, height, width, channels).",
                   toString(own), element.name, toString(shape.extent));
        Array array = makeArray(shape, allocate);

        std::atomic<bool> rounded = false;
        const bool isCopy =
            !m_header.fortranOrder && !m_axes.empty() && m_strides[m_axes.size() - 1] == element.size &&
            moves.size() == leavesOf(element).size() &&
            std::ranges::all_of(moves, [](const Move& move) { return move.from == move.to && !move.swapped; });
        forBlocks(
            shape.count(), 1 + (1 << 20) / element.size,
            [&](uint64_t index, uint64_t end) {
                while (index < end) {
                    const uint64_t run = isCopy ? std::min(end - index, shape.width() - index % shape.width()) : 1;
                    if (isCopy)
                        std::memcpy(array.at(index), m_data + index * element.size, run * element.size);
                    else if (!moveElement(moves, array, index) && !rounded)
                        rounded = true;
                    index += run;
                }
            },
            m_request.stop);
        if (rounded && !m_request.expectsRounding)
            warnings.push_back(fmt::format("its values were rounded to fit {}, which loses precision.", element.name));
        return array;
    }

    /// Returns whether every value stayed exactly what it was.
    bool moveElement(const std::vector<Move>& moves, const Array& array, uint64_t index) const
    {
        const std::byte* from = m_data;
        uint64_t rest = index;
        for (size_t axis = m_axes.size(); axis > 1; rest /= m_axes[axis]) {
            --axis;
            from += rest % m_axes[axis] * m_strides[axis];
        }
        from += m_axes.empty() ? 0 : rest * m_strides[0];
        std::byte* to = array.at(index);
        bool exact = true;
        for (const Move& move : moves) {
            std::array<std::byte, sizeof(double)> bytes{};
            const std::span<const std::byte> source(from + move.from.offset, sizeOf(move.from.scalar));
            if (move.swapped)
                std::ranges::reverse_copy(source, bytes.begin());
            const Number value = load(move.from.scalar, move.swapped ? bytes.data() : source.data());
            if (!store(value, move.to.scalar, to + move.to.offset))
                refuse({}, "at {}, {}.", coordinatesOf(array.shape, index), doesNotFit(value, move.to.scalar));
            if (isReal(move.to.scalar) && move.from.scalar != move.to.scalar && !std::isnan(value.asReal())) {
                const bool isWide = value.kind != Number::Kind::Real && std::abs(value.asReal()) >= 0x1p53;
                exact = exact && !isWide && load(move.to.scalar, to + move.to.offset).asReal() == value.asReal();
            }
        }
        return exact;
    }

    /// Takes the element's axes off `m_axes`.
    std::vector<Move> movesFor(const Type& element, Warnings& warnings)
    {
        std::vector<Move> moves;
        if (m_header.element.isRecord() && element.isRecord()) {
            match(m_header.element, 0, element, 0, "", moves, warnings);
            return moves;
        }
        const std::vector<Leaf> leaves = leavesOf(element);
        size_t kept = m_axes.size();
        uint64_t numbers = m_fileLeaves.size();
        while (numbers < leaves.size() && kept > 0)
            numbers *= m_axes[--kept];
        // Image libraries give gray pictures an axis of one channel.
        if (kept > 2 && leaves.size() == 1 && m_axes.back() == 1 && (kept == 4 || element.channels == Channels::Gray))
            --kept;
        if (numbers != leaves.size())
            refuse({}, "'{}' holds {}, and the last axes of its shape do not: they are {}.", element.name,
                   counted(leaves.size(), "number"), m_axes.empty() ? "none" : toString(m_axes));
        for (size_t i = 0; i < leaves.size(); ++i) {
            Leaf from = m_fileLeaves[i % m_fileLeaves.size()];
            uint64_t rest = i / m_fileLeaves.size();
            for (size_t axis = m_axes.size(); axis > kept; rest /= m_axes[axis]) {
                --axis;
                from.offset += rest % m_axes[axis] * m_strides[axis];
            }
            moves.push_back({from, leaves[i], m_header.swapped[i % m_fileLeaves.size()]});
        }
        m_axes.resize(kept);
        return moves;
    }

    static void membersOf(const Type& record, uint64_t base, std::vector<std::pair<Field, bool>>& members,
                          bool optional = false)
    {
        optional = optional || record.kind == Type::Kind::Union;
        for (const Field& field : record.fields) {
            if (field.name.empty())
                membersOf(field.type, base + field.offset, members, optional);
            else if (!leavesOf(field.type).empty())
                members.emplace_back(Field{field.name, base + field.offset, field.type}, optional);
        }
    }

    void matchFields(const Type& from, uint64_t fromBase, const Type& to, uint64_t toBase, const std::string& path,
                     std::vector<Move>& moves, Warnings& warnings) const
    {
        std::vector<std::pair<Field, bool>> members;
        membersOf(to, toBase, members);
        std::vector<Field> unused = from.fields;
        for (const auto& [member, optional] : members) {
            auto found = std::ranges::find(unused, member.name, &Field::name);
            if (found == unused.end())
                found = std::ranges::find(unused, lowered(member.name),
                                          [](const Field& field) { return lowered(field.name); });
            if (found == unused.end() && optional)
                continue;
            if (found == unused.end())
                refuse({}, "it has no field '{}{}', which '{}' needs. It has {}.", path, member.name, to.name,
                       joined(namesOf(from.fields)));
            match(found->type, fromBase + found->offset, member.type, member.offset, path + member.name + ".", moves,
                  warnings);
            unused.erase(found);
        }
        const std::string warning = fmt::format("'{}' has no place for these fields, which are left out: {}.", to.name,
                                                joined(namesOf(unused)));
        if (!unused.empty() && std::ranges::count(warnings, warning) == 0)
            warnings.push_back(warning);
    }

    void match(const Type& from, uint64_t fromBase, const Type& to, uint64_t toBase, const std::string& path,
               std::vector<Move>& moves, Warnings& warnings) const
    {
        if (from.isRecord() && to.isRecord()) {
            matchFields(from, fromBase, to, toBase, path, moves, warnings);
            return;
        }
        if (from.kind == Type::Kind::Array && to.kind == Type::Kind::Array && from.count == to.count) {
            for (uint64_t i = 0; i < to.count; ++i)
                match(from.item(), fromBase + i * from.item().size, to.item(), toBase + i * to.item().size, path, moves,
                      warnings);
            return;
        }
        const std::vector<Leaf> sources = leavesOf(from);
        const std::vector<Leaf> targets = leavesOf(to);
        // PyOpenCL, too, keeps the unused lane of a three-lane vector.
        if (sources.size() != targets.size() &&
            !(to.kind == Type::Kind::Vector && to.count == 3 && sources.size() == 4))
            refuse({}, "its field '{}' has {}, and '{}' has {}.", path.substr(0, path.size() - 1),
                   counted(sources.size(), "number"), to.name, targets.size());
        for (size_t i = 0; i < targets.size(); ++i) {
            const Leaf source{fromBase + sources[i].offset, sources[i].scalar};
            const auto position =
                std::ranges::lower_bound(m_fileLeaves, source.offset, {}, &Leaf::offset) - m_fileLeaves.begin();
            moves.push_back({source,
                             {toBase + targets[i].offset, targets[i].scalar},
                             m_header.swapped.at(static_cast<size_t>(position))});
        }
    }

    NpyHeader m_header;
    const ReadRequest& m_request;
    std::vector<Leaf> m_fileLeaves;
    const std::byte* m_data = nullptr;
    std::vector<uint64_t> m_strides;
    std::vector<uint64_t> m_axes; ///< Those that count elements of the data.
};

} // namespace

Array readNpy(std::string_view file, const ReadRequest& request, Warnings& warnings)
{
    return NpyReader(file, request).read(warnings);
}

void writeNpy(const Array& array, QIODevice& device)
{
    const Shape& shape = array.shape;
    const Type& item = innermost(shape.element);
    std::vector<uint64_t> axes(shape.extent.rbegin(), shape.extent.rend());
    std::ranges::copy(axesOf(shape.element), std::back_inserter(axes));
    writeBytes(formatNpyHeader(item, axes), device);

    const uint64_t used = item.isNumeric() ? item.count * sizeOf(item.scalar) : item.size;
    if (used == item.size) {
        writeRows(array, device);
        return;
    }
    for (uint64_t row = 0; row < shape.rows(); ++row) {
        for (uint64_t offset = 0; offset < shape.rowBytes(); offset += item.size)
            writeBytes({reinterpret_cast<const char*>(array.row(row) + offset), used}, device);
    }
}

} // namespace kernlathe
