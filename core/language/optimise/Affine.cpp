#include "core/language/optimise/Affine.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlathe::optimise {

Wide floorDivide(Wide dividend, Wide divisor)
{
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

Affine operator+(Affine left, const Affine& right)
{
    left.constant += right.constant;
    for (const auto& [unknown, factor] : right.terms) {
        left.terms[unknown] += factor;
        if (left.terms[unknown] == 0)
            left.terms.erase(unknown);
    }
    return left;
}

Affine operator*(Affine sum, Wide factor)
{
    if (factor == 0)
        return {};
    sum.constant *= factor;
    for (auto& [unknown, own] : sum.terms)
        own *= factor;
    return sum;
}

Affine operator-(const Affine& left, const Affine& right)
{
    return left + right * -1;
}

std::string_view Unknown::type() const
{
    // A loop's counter goes one past its last value.
    return bounds.within({INT32_MIN, INT32_MAX - 1}) ? "int" : "long";
}

size_t Unknowns::add(Unknown unknown)
{
    m_all.push_back(std::move(unknown));
    return m_all.size() - 1;
}

Bounds Unknowns::boundsOf(size_t unknown, const Box& box) const
{
    const Bounds own = m_all.at(unknown).bounds;
    const auto narrowed = box.find(unknown);
    return narrowed == box.end() ? own : own.meet(narrowed->second);
}

Bounds Unknowns::boundsOf(const Affine& sum, const Box& box) const
{
    Bounds bounds{sum.constant, sum.constant};
    for (const auto& [unknown, factor] : sum.terms) {
        const Bounds each = boundsOf(unknown, box);
        bounds.low += factor * (factor > 0 ? each.low : each.high);
        bounds.high += factor * (factor > 0 ? each.high : each.low);
    }
    return bounds;
}

std::optional<bool> Unknowns::isNonNegative(const Affine& sum, const Box& box)
{
    const Bounds bounds = boundsOf(sum, box);
    if (bounds.low >= 0 || bounds.high < 0)
        return bounds.low >= 0;
    if (narrowFor(sum, box))
        return true;
    return narrowFor(Affine{-1} - sum, box) ? std::optional(false) : std::nullopt;
}

void Unknowns::assumeNonNegative(const Affine& sum, Box& box) const
{
    if (sum.terms.size() != 1)
        return;
    const auto [unknown, factor] = *sum.terms.begin();
    Bounds bounds = boundsOf(unknown, box);
    if (factor > 0)
        bounds.low = std::max(bounds.low, -floorDivide(sum.constant, factor));
    else
        bounds.high = std::min(bounds.high, floorDivide(sum.constant, -factor));
    if (bounds.low <= bounds.high)
        box[unknown] = bounds;
}

void Unknowns::seekInterior()
{
    for (size_t id = 0; id < ids; ++id)
        m_wholeSides.push_back(m_all.at(id).bounds.count());
}

bool Unknowns::narrowFor(const Affine& sum, const Box& box)
{
    const Wide lack = -boundsOf(sum, box).low;
    std::optional<std::pair<size_t, Bounds>> best;
    double leastLoss = 1.0 / 3;
    for (const auto& [id, factor] : sum.terms) {
        if (id >= m_wholeSides.size())
            continue;
        const Wide steps = -floorDivide(-lack, magnitudeOf(factor));
        const Bounds onPath = boundsOf(id, box);
        Bounds kept = m_all[id].bounds;
        (factor > 0 ? kept.low : kept.high) = factor > 0 ? onPath.low + steps : onPath.high - steps;
        const double loss =
            static_cast<double>(m_all[id].bounds.count() - kept.count()) / static_cast<double>(m_wholeSides[id]);
        if (steps < onPath.count() && 2 * kept.count() >= m_wholeSides[id] && loss <= leastLoss) {
            leastLoss = loss;
            best = {id, kept};
        }
    }
    if (best)
        m_all[best->first].bounds = best->second;
    return best.has_value();
}

std::optional<std::pair<std::string, bool>> Unknowns::textOf(const Affine& sum) const
{
    Wide magnitude = magnitudeOf(sum.constant);
    bool isLong = false;
    for (const auto& [unknown, factor] : sum.terms) {
        const Bounds bounds = m_all[unknown].bounds;
        if (magnitudeOf(factor) > INT64_MAX || magnitude > INT64_MAX)
            return std::nullopt;
        magnitude += magnitudeOf(factor) * std::max({-bounds.low, bounds.high, Wide{1}});
        isLong = isLong || m_all[unknown].type() == "long";
    }
    if (magnitude > INT64_MAX)
        return std::nullopt;
    isLong = isLong || magnitude > INT32_MAX;
    std::string text;
    const auto add = [&](Wide factor, const std::string& name) {
        text += text.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
        if (magnitudeOf(factor) == 1 && !isLong && !name.empty())
            text += name;
        else
            text += fmt::format("{}{}{}{}", magnitudeOf(factor), isLong ? "L" : "", name.empty() ? "" : " * ", name);
    };
    std::vector<std::pair<size_t, Wide>> terms(sum.terms.begin(), sum.terms.end());
    std::ranges::stable_sort(terms, std::greater(), [](const auto& term) { return magnitudeOf(term.second); });
    for (const auto& [unknown, factor] : terms)
        add(factor, m_all[unknown].name);
    if (sum.constant != 0 || text.empty())
        add(sum.constant, "");
    return std::pair(text, isLong);
}

} // namespace kernlathe::optimise
