#include "core/formats/CallerArray.h"

#include "core/base/Copy.h"
#include "core/base/Limits.h"
#include "core/base/Parallel.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlathe {
namespace {

bool isVectorOfThree(const Type& type)
{
    return type.kind == Type::Kind::Vector && type.count == 3 && type.size == 4 * sizeOf(type.scalar);
}

/// Whether the item has each of the element's numbers in its place, and each of its fields under the same name.
bool holdsElement(const Type& item, const Type& element)
{
    if (item.kind == Type::Kind::Array && element.kind == Type::Kind::Array && item.count == element.count)
        return item.size == element.size && holdsElement(item.item(), element.item());
    if (!item.isRecord() || !element.isRecord()) {
        std::vector<Leaf> leaves = leavesOf(item);
        if (isVectorOfThree(element) && leaves.size() == 4)
            leaves.pop_back();
        return leaves == leavesOf(element);
    }
    const std::vector<Field> given = namedFieldsOf(item);
    return std::ranges::all_of(namedFieldsOf(element), [&](const Field& field) {
        const Field* namesake = findNamed(given, field.name);
        return field.type.kind == Type::Kind::Opaque ||
               (namesake && namesake->offset == field.offset && holdsElement(namesake->type, field.type));
    });
}

std::string layoutText(const Type& element)
{
    if (!element.isRecord()) {
        const std::optional<Scalar> scalar = commonScalar(element);
        return scalar ? numpyNameOf(*scalar) : counted(element.size, "byte");
    }
    std::vector<std::string> fields;
    for (const Field& field : namedFieldsOf(element))
        fields.push_back(fmt::format("{} {} at {}", field.type.name, field.name, field.offset));
    return fmt::format("{}; {}", joined(fields), counted(element.size, "byte"));
}

/// Takes the axes that hold the numbers of one element off the end.
void takeElementAxes(std::vector<uint64_t>& axes, const Type& element, uint64_t numbers)
{
    const std::vector<uint64_t> all = axes;
    if (isVectorOfThree(element) && !axes.empty() && axes.back() == 3)
        numbers = 3;
    // A flat array of twelve numbers could be three vectors of three with padding, or four without.
    if (axes.size() == 1 && axes[0] % numbers == 0 && !isVectorOfThree(element)) {
        axes[0] /= numbers;
        return;
    }
    uint64_t taken = 1;
    for (; taken < numbers && !axes.empty(); axes.pop_back())
        taken *= axes.back();
    if (element.channels == Channels::Gray && axes.size() == 3 && axes.back() == 1)
        axes.pop_back();
    if (taken != numbers)
        refuse({}, "a {} has {}, and the last axes of the array do not: its shape is ({}).", element.name,
               counted(leavesOf(element).size(), "number"), fmt::join(all, ", "));
}

} // namespace

Extent extentOf(const CallerArray& array, const Type& element)
{
    const Type& item = array.item;
    std::vector<uint64_t> axes = array.axes;
    if (countOf(axes) == 0)
        refuse({}, "the array is empty.");
    const bool isPacked = leavesOf(element).size() * item.size == element.size || isVectorOfThree(element);
    if (item.kind == Type::Kind::Scalar && commonScalar(element) == item.scalar && isPacked)
        takeElementAxes(axes, element, element.size / item.size);
    else if (item.kind == Type::Kind::Opaque || item.size != element.size || !holdsElement(item, element))
        refuse({}, "it holds {} ({}), but the array has the dtype {}.", element.name, layoutText(element), item.name);
    Extent extent(axes.rbegin(), axes.rend());
    for (; extent.size() > 3; extent.pop_back())
        extent[2] *= extent.back();
    return extent.empty() ? Extent{1} : extent;
}

std::string numpyNameOf(Scalar scalar)
{
    if (scalar == Scalar::Bool)
        return "bool";
    const char* integer = isSignedInteger(scalar) ? "int" : "uint";
    return fmt::format("{}{}", isReal(scalar) ? "float" : integer, 8 * sizeOf(scalar));
}

std::vector<Field> namedFieldsOf(const Type& record)
{
    std::vector<Field> named;
    for (const Field& field : record.fields) {
        if (!field.name.empty()) {
            named.push_back(field);
            continue;
        }
        for (const Field& inner : namedFieldsOf(field.type))
            named.push_back({inner.name, field.offset + inner.offset, inner.type});
    }
    return named;
}

void copyElements(const Shape& shape, std::span<const std::byte> from, std::span<std::byte> to)
{
    constexpr uint64_t block = 4 * limits::MiB;
    if (from.size() == to.size() && from.size() <= block) {
        std::ranges::copy(from, to.data());
        return;
    }
    if (from.size() == to.size()) {
        forBlocks(from.size(), block / 4, [&](uint64_t begin, uint64_t end) {
            copyPastCache(to.data() + begin, from.data() + begin, end - begin);
        });
        return;
    }
    const uint64_t rows = shape.rows();
    const uint64_t fromPitch = from.size() / rows;
    const uint64_t toPitch = to.size() / rows;
    const uint64_t fromStep = std::min(fromPitch / shape.width(), shape.element.size);
    const uint64_t toStep = std::min(toPitch / shape.width(), shape.element.size);
    const uint64_t runs = fromStep == toStep ? 1 : shape.width();
    const uint64_t length = fromStep == toStep ? shape.rowBytes() : std::min(fromStep, toStep);
    forBlocks(rows, block / shape.pitch() + 1, [&](uint64_t begin, uint64_t end) {
        for (uint64_t row = begin; row < end; ++row) {
            for (uint64_t run = 0; run < runs; ++run)
                std::copy_n(from.data() + row * fromPitch + run * fromStep, length,
                            to.data() + row * toPitch + run * toStep);
        }
    });
}

} // namespace kernlathe
