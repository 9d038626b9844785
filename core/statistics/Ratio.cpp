#include "core/statistics/Ratio.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace kernlathe {
namespace {

/// The point beyond which Student's t distribution has 0.5%.
double studentLimit(size_t freedom)
{
    static constexpr std::array first{63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250};
    if (freedom <= first.size())
        return first.at(freedom - 1);
    const auto n = static_cast<double>(freedom);
    return 2.5758 + 4.9165 / n + 10.2 / (n * n);
}

} // namespace

Ratio Ratio::of(std::span<const double> times, std::span<const double> over)
{
    // A clock may give 0 for a short launch.
    constexpr double shortestMs = 1e-6;
    std::vector<double> logs(std::min(times.size(), over.size()));
    for (size_t i = 0; i < logs.size(); ++i)
        logs[i] = std::log(std::max(times[i], shortestMs) / std::max(over[i], shortestMs));
    std::ranges::sort(logs);

    // Yuen's interval for a trimmed mean: its variance comes from the sample with its ends drawn in.
    const size_t trimmed = logs.size() < 8 ? 0 : logs.size() / 4;
    const std::span middle(logs.data() + trimmed, logs.size() - 2 * trimmed);
    const auto kept = static_cast<double>(middle.size());
    const double mean = std::reduce(middle.begin(), middle.end()) / kept;
    for (double& each : logs)
        each = std::clamp(each, middle.front(), middle.back());
    const double centre = std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size());
    double squares = 0;
    for (const double each : logs)
        squares += (each - centre) * (each - centre);
    const double reach =
        studentLimit(middle.size() - 1) * std::sqrt(squares / (kept * (kept - 1))) + std::log(allowance);
    return {std::exp(mean), std::exp(mean - reach), std::exp(mean + reach), logs.size()};
}

} // namespace kernlathe
