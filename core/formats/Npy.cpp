#include "core/formats/Npy.h"

#include "core/base/Parallel.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/Pixels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace kernlathe {
namespace {

/// One number's way from the file into an element of the data.
struct Move {
    Leaf from; ///< Within an item of the file.
    Leaf to;
    bool swapped = false;
    uint64_t item = 0; ///< Among the items that make one element, in the file's order.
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

Extent withoutOnes(Extent extent)
{
    std::erase(extent, 1);
    return extent;
}

bool isFlat(const Extent& extent)
{
    return withoutOnes(extent).size() <= 1;
}

/// The place in C order, where the last axis is fastest, of the item that Fortran order has at `index`.
uint64_t fromFortranOrder(uint64_t index, std::span<const uint64_t> axes)
{
    uint64_t place = 0;
    for (const uint64_t length : axes) {
        place = place * length + index % length;
        index /= length;
    }
    return place;
}

/// For each lane of a vector its field, if the record's fields are named after the lanes.
std::optional<std::vector<size_t>> laneOrder(const Type& record, const Type& vector)
{
    if (!record.isRecord() || vector.kind != Type::Kind::Vector || record.fields.size() != vector.count)
        return std::nullopt;
    std::vector<size_t> order;
    for (uint64_t lane = 0; lane < vector.count; ++lane) {
        const auto found = std::ranges::find(record.fields, laneName(vector, lane),
                                             [](const Field& field) { return lowered(field.name); });
        if (found == record.fields.end())
            return std::nullopt;
        order.push_back(static_cast<size_t>(found - record.fields.begin()));
    }
    return order;
}

class NpyReader {
public:
    NpyReader(const Input& input, const ReadRequest& request)
        : m_input(input), m_header(parseNpyHeader(input)), m_request(request), m_fileLeaves(leavesOf(m_header.element)),
          m_dataBytes(countOf({countOf(m_header.axes), m_header.element.size}))
    {
        if (input.size() - m_header.dataOffset < m_dataBytes)
            refuse({}, "it is cut short: it has {} bytes of data, and its shape needs {}.",
                   input.size() - m_header.dataOffset, m_dataBytes);
        if (m_dataBytes == 0)
            refuse({}, "it holds no elements.");
        m_header.fortranOrder = m_header.fortranOrder && !isFlat(m_header.axes);
    }

    Array read(Warnings& warnings)
    {
        if (const uint64_t end = m_header.dataOffset + m_dataBytes; m_input.textAt(end, npyMagic.size()) == npyMagic)
            warnings.emplace_back("it holds several arrays, and only the first is read.");
        else if (end < m_input.size())
            warnings.push_back(fmt::format("it goes on for {} after what its shape needs. They are left out.",
                                           counted(m_input.size() - end, "byte")));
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
        // Either side may be flat, but a transposed shape is a mistake.
        if (shape.count() != countOf(own) ||
            (!isFlat(own) && !isFlat(shape.extent) && withoutOnes(own) != withoutOnes(shape.extent)))
            refuse({}, "it holds {} elements of {}, not {}. Its axes are (depth, height, width, channels).",
                   toString(own), element.name, toString(shape.extent));
        Array array = makeArray(shape, allocate);

        const auto staysAsItIs = [&](const Move& move) {
            return Leaf{move.item * m_header.element.size + move.from.offset, move.from.scalar} == move.to &&
                   !move.swapped;
        };
        if (!m_header.fortranOrder && m_dataBytes / shape.count() == element.size &&
            moves.size() == leavesOf(element).size() && std::ranges::all_of(moves, staysAsItIs))
            m_input.readRows(m_header.dataOffset, shape.rowBytes(), array);
        else if (!convertInto(array, moves) && !m_request.expectsRounding)
            warnings.push_back(fmt::format("its values were rounded to fit {}, which loses precision.", element.name));
        return array;
    }

    /// Reads a block of the file at a time. Returns whether every value stayed exactly what it was.
    bool convertInto(const Array& array, const std::vector<Move>& moves) const
    {
        const uint64_t count = array.shape.count();
        const uint64_t width = array.shape.width();
        const uint64_t itemBytes = m_header.element.size;
        const uint64_t elementBytes = m_dataBytes / count;
        // In Fortran order the file has the first item of every element, then the second of every element, and so on.
        const uint64_t planes = m_header.fortranOrder ? elementBytes / itemBytes : 1;
        const uint64_t step = elementBytes / planes;
        std::atomic<bool> exact = true;
        const auto convertBlock = [&](uint64_t first, uint64_t end) {
            const uint64_t planeBytes = (end - first) * step;
            std::vector<std::byte> block(planes * planeBytes);
            for (uint64_t plane = 0; plane < planes; ++plane)
                m_input.read(m_header.dataOffset + (plane * count + first) * step,
                             std::span(block).subspan(plane * planeBytes, planeBytes));
            const uint64_t itemStep = planes > 1 ? planeBytes : itemBytes;
            for (uint64_t i = first; i < end;) {
                // A run of elements that follow each other in the data too.
                uint64_t index = m_header.fortranOrder ? fromFortranOrder(i, m_axes) : i;
                const uint64_t runEnd = m_header.fortranOrder ? i + 1 : std::min(end, i + width - i % width);
                for (std::byte* to = array.at(index); i < runEnd; ++i, ++index, to += array.shape.element.size) {
                    if (!moveElement(moves, block.data() + (i - first) * step, itemStep, to, array.shape, index) &&
                        exact)
                        exact = false;
                }
            }
        };
        forBlocks(count, 1 + (1 << 20) / std::max(elementBytes, array.shape.element.size), convertBlock,
                  m_request.stop);
        return exact;
    }

    static bool moveElement(const std::vector<Move>& moves, const std::byte* from, uint64_t itemStep, std::byte* to,
                            const Shape& shape, uint64_t index)
    {
        bool exact = true;
        for (const Move& move : moves) {
            std::array<std::byte, sizeof(double)> bytes{};
            const std::span<const std::byte> source(from + move.item * itemStep + move.from.offset,
                                                    sizeOf(move.from.scalar));
            if (move.swapped)
                std::ranges::reverse_copy(source, bytes.begin());
            const Number value = load(move.from.scalar, move.swapped ? bytes.data() : source.data());
            if (!store(value, move.to.scalar, to + move.to.offset))
                refuse({}, "at {}, {}.", coordinatesOf(shape, index), doesNotFit(value, move.to.scalar));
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
        if (m_header.element.isRecord() && (element.isRecord() || laneOrder(m_header.element, element))) {
            match(m_header.element, 0, element, 0, "", moves, warnings);
            if (moves.empty())
                refuse({}, "it has none of the fields of '{}'. It has {}.", element.name,
                       joined(namesOf(m_header.element.fields)));
            return moves;
        }
        const std::vector<Leaf> leaves = leavesOf(element);
        const std::vector<uint64_t> within = takeAxesOf(element, leaves.size(), warnings);
        const size_t perItem = m_fileLeaves.size();
        for (uint64_t item = 0; item < countOf(within); ++item) {
            const uint64_t place = m_header.fortranOrder ? fromFortranOrder(item, within) : item;
            for (size_t i = 0; i < perItem; ++i)
                moves.push_back({m_fileLeaves[i], leaves[place * perItem + i], m_header.swapped[i], item});
        }
        return moves;
    }

    /// Returns the last axes, which hold one element's numbers.
    std::vector<uint64_t> takeAxesOf(const Type& element, uint64_t wanted, Warnings& warnings)
    {
        size_t kept = m_axes.size();
        uint64_t numbers = m_fileLeaves.size();
        while (numbers < wanted && kept > 0)
            numbers *= m_axes[--kept];
        // Image libraries give gray pictures an axis of one channel.
        if (kept > 2 && wanted == 1 && m_axes.back() == 1 && (kept == 4 || element.channels == Channels::Gray))
            --kept;
        if (m_header.element.kind == Type::Kind::Scalar && m_header.element.scalar == Scalar::Half &&
            element.kind == Type::Kind::Vector && element.scalar == Scalar::Float && element.count == 16) {
            constexpr std::string_view mixUp =
                "it holds NumPy's float16, which OpenCL calls half. OpenCL's float16 is a vector of 16 floats";
            if (numbers != wanted)
                refuse({}, "{}. Declare the parameter as a pointer to half.", mixUp);
            warnings.push_back(fmt::format("{}, which the values were converted to.", mixUp));
        }
        if (numbers == wanted) {
            std::vector<uint64_t> within(m_axes.begin() + static_cast<std::ptrdiff_t>(kept), m_axes.end());
            m_axes.resize(kept);
            return within;
        }
        const uint64_t items = wanted % m_fileLeaves.size() == 0 ? wanted / m_fileLeaves.size() : 0;
        if (items == 0 || !isFlat(m_axes) || countOf(m_axes) % items != 0)
            refuse({}, "'{}' holds {}, and the last axes of its shape do not: they are {}.", element.name,
                   counted(wanted, "number"), m_axes.empty() ? "none" : toString(m_axes));
        m_axes = {countOf(m_axes) / items};
        return {items};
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
        std::vector<std::string> missing;
        for (const auto& [member, optional] : members) {
            auto found = std::ranges::find(unused, member.name, &Field::name);
            if (found == unused.end())
                found = std::ranges::find(unused, lowered(member.name),
                                          [](const Field& field) { return lowered(field.name); });
            if (found == unused.end() && !optional)
                missing.push_back(member.name);
            if (found == unused.end())
                continue;
            match(found->type, fromBase + found->offset, member.type, member.offset, path + member.name + ".", moves,
                  warnings);
            unused.erase(found);
        }
        const auto warn = [&](const std::string& warning) {
            if (std::ranges::count(warnings, warning) == 0)
                warnings.push_back(warning);
        };
        if (!missing.empty())
            warn(fmt::format("it lacks these fields of '{}', which are zero: {}.", to.name, joined(missing)));
        if (!unused.empty())
            warn(fmt::format("'{}' has no place for these fields, which are left out: {}.", to.name,
                             joined(namesOf(unused))));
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
        if (const auto order = laneOrder(from, to)) {
            for (const size_t field : *order) {
                match(from.fields[field].type, fromBase + from.fields[field].offset, scalarType(to.scalar), toBase,
                      path, moves, warnings);
                toBase += sizeOf(to.scalar);
            }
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

    const Input& m_input;
    NpyHeader m_header;
    const ReadRequest& m_request;
    std::vector<Leaf> m_fileLeaves;
    uint64_t m_dataBytes;
    std::vector<uint64_t> m_axes; ///< Those that count elements of the data.
};

} // namespace

Array readNpy(const Input& input, const ReadRequest& request, Warnings& warnings)
{
    return NpyReader(input, request).read(warnings);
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
