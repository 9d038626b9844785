#include "core/tasks/run/PrintedData.h"

#include "core/base/Text.h"
#include "core/statistics/Series.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace kernlathe {
namespace {

Json numberAsJson(Scalar scalar, const std::byte* at)
{
    const Number number = load(scalar, at);
    if (!isReal(scalar))
        return isSignedInteger(scalar) ? Json(static_cast<int64_t>(number.bits)) : Json(number.bits);
    const double real = number.asReal();
    if (std::isnan(real))
        return "nan";
    if (std::isinf(real))
        return real > 0 ? "inf" : "-inf";
    return real;
}

Json valueAsJson(const Type& type, const std::byte* at)
{
    if (type.kind == Type::Kind::Scalar)
        return numberAsJson(type.scalar, at);
    Json value = type.isRecord() ? Json::object() : Json::array();
    for (const Field& field : type.isRecord() ? type.fields : std::vector<Field>()) {
        if (field.name.empty())
            value.update(valueAsJson(field.type, at + field.offset));
        else
            value[field.name] = valueAsJson(field.type, at + field.offset);
    }
    if (type.isRecord())
        return value;
    if (type.fields.empty()) {
        for (const Leaf& leaf : leavesOf(type))
            value.push_back(numberAsJson(leaf.scalar, at + leaf.offset));
        return value;
    }
    const Type& item = type.fields[0].type;
    for (uint64_t i = 0; i < type.count; ++i)
        value.push_back(valueAsJson(item, at + i * item.size));
    return value;
}

/// How many of the elements hold no more than that many numbers; at least one.
uint64_t elementsWithin(const Shape& shape, uint64_t numbers)
{
    const uint64_t each = std::max<uint64_t>(leavesOf(shape.element).size(), 1);
    return std::clamp<uint64_t>(numbers / each, 1, shape.count());
}

} // namespace

Json elementsAsJson(const Array& array)
{
    Json elements = Json::array();
    for (uint64_t i = 0, count = elementsWithin(array.shape, 100'000); i < count; ++i)
        elements.push_back(valueAsJson(array.shape.element, array.at(i)));
    return elements;
}

Json summaryAsJson(const Array& array)
{
    const Summary summary = summaryOf(array);
    const auto ifFinite = [&](double number) { return summary.finite > 0 ? Json(number) : Json(); };
    return {{"count", array.shape.count()},     {"min", ifFinite(summary.least)}, {"max", ifFinite(summary.greatest)},
            {"mean", ifFinite(summary.mean())}, {"nans", summary.nans},           {"infinities", summary.infinities}};
}

std::string printedText(const std::string& name, const Array& array)
{
    constexpr uint64_t mostNumbers = 256;
    constexpr uint64_t startOfLongData = 16;
    const Shape& shape = array.shape;
    const std::vector<Leaf> leaves = leavesOf(shape.element);
    const std::vector<std::string> leafNames = leafNamesOf(shape.element);
    const uint64_t fitting = elementsWithin(shape, mostNumbers);
    const uint64_t shown = fitting == shape.count() ? fitting : std::min(fitting, startOfLongData);

    std::string text = fmt::format("{} ({}):", name, toString(shape));
    for (uint64_t i = 0; i < shown; ++i) {
        text += fmt::format("\n  {}:", coordinatesOf(shape, i));
        for (size_t leaf = 0; leaf < std::min(leaves.size(), mostNumbers); ++leaf) {
            const auto& [offset, scalar] = leaves[leaf];
            text += fmt::format(" {}{}{}", leafNames[leaf], leafNames[leaf].empty() ? "" : "=",
                                toString(load(scalar, array.at(i) + offset), scalar));
        }
        text += leaves.size() > mostNumbers ? " …" : "";
    }
    if (shown == shape.count())
        return text;
    const Summary summary = summaryOf(array);
    text += fmt::format("\n  … and {} more.", shape.count() - shown);
    if (summary.finite > 0)
        text += fmt::format(" The numbers range from {:.7g} to {:.7g}, with a mean of {:.7g}.", summary.least,
                            summary.greatest, summary.mean());
    if (summary.nans + summary.infinities > 0)
        text += fmt::format(" NaN: {}. Infinite: {}.", summary.nans, summary.infinities);
    return text;
}

} // namespace kernlathe
