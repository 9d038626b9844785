// Reduces a plot to its marks.

#include "ui/panes/preview/Plot.h"

namespace kernlathe::ui {
namespace {

Summary summaryOfAll(const Plot& plot, Series Curve::* axis, const std::stop_token& stop)
{
    Summary all;
    for (const Curve& curve : plot.curves)
        all.add(summaryOf(curve.*axis, 0, curve.y.count, stop));
    return all;
}

void findColumns(PlotMarks& marks, const PlotZoom& zoom, int width, const std::stop_token& stop)
{
    const auto count = static_cast<double>(marks.plot.curves.at(0).y.count);
    marks.across = zoom.across.value_or(AxisRange{-0.5, count - 0.5});
    // One more element on each side, so that the line runs on to the edges.
    const auto begin = static_cast<uint64_t>(std::clamp(std::floor(marks.across.from), 0.0, count - 1));
    const auto end = static_cast<uint64_t>(std::clamp(std::ceil(marks.across.to) + 1, 1.0, count));
    Summary all;
    for (const Curve& curve : marks.plot.curves) {
        PlotMarks::OfCurve& own = marks.curves.emplace_back(
            PlotMarks::OfCurve{columnsOf(curve.y, begin, end, 2 * static_cast<uint64_t>(width), stop)});
        for (const Column& column : own.columns) {
            all.add(column.summary);
            own.notFinite += column.summary.nans + column.summary.infinities;
        }
    }
    if (marks.plot.kind == ViewKind::Bars)
        all.add({.least = 0, .greatest = 0, .finite = 1});
    marks.up = intervalAround(all, 0.05);
}

void findBins(PlotMarks& marks, const PlotZoom& zoom, int width, const std::stop_token& stop)
{
    const std::vector<Curve>& curves = marks.plot.curves;
    std::vector<Summary> summaries;
    Summary all;
    for (const Curve& curve : curves)
        all.add(summaries.emplace_back(summaryOf(curve.y, 0, curve.y.count, stop)));
    marks.binned = zoom.across.value_or(intervalAround(all, 0));
    double bins =
        std::clamp(std::min(width / 5.0, 2 * std::sqrt(static_cast<double>(curves.at(0).y.count))), 8.0, 256.0);
    // Each bin of integers must hold as many values as the next.
    const bool areWhole = std::ranges::none_of(curves, [](const Curve& curve) { return isReal(curve.y.leaf.scalar); });
    if (areWhole && std::abs(marks.binned.from) + std::abs(marks.binned.to) < 1e15) {
        const double first = std::round(marks.binned.from);
        const double values = std::round(marks.binned.to) - first + 1;
        const double each = std::ceil(values / 256);
        bins = std::ceil(values / each);
        marks.binned = {first - 0.5, first - 0.5 + bins * each};
    }
    marks.across = zoom.across.value_or(AxisRange{marks.binned.at(-0.02), marks.binned.at(1.02)});
    uint64_t highest = 1;
    for (size_t i = 0; i < curves.size(); ++i) {
        marks.curves.push_back({.bins = binsOf(curves[i].y, marks.binned, static_cast<size_t>(bins), stop),
                                .notFinite = summaries[i].nans + summaries[i].infinities});
        highest = std::max(highest, std::ranges::max(marks.curves.back().bins));
    }
    marks.up = {0, static_cast<double>(highest) * 1.05};
}

void findDots(PlotMarks& marks, const PlotZoom& zoom, QSize pixels, const std::stop_token& stop)
{
    const Plot& plot = marks.plot;
    marks.across = zoom.across ? *zoom.across : intervalAround(summaryOfAll(plot, &Curve::x, stop), 0.05);
    marks.up = zoom.up ? *zoom.up : intervalAround(summaryOfAll(plot, &Curve::y, stop), 0.05);
    // A dot is three pixels wide, so a finer grid would show little more, and cost nine times as much to paint.
    const int cell = plot.curves.at(0).y.count > 20'000 ? 3 : 1;
    for (const Curve& curve : plot.curves) {
        Dots found = dotsOf(curve.x, curve.y, marks.across, marks.up, static_cast<size_t>(pixels.width() / cell) + 1,
                            static_cast<size_t>(pixels.height() / cell) + 1, stop);
        marks.curves.push_back({.dots = std::move(found.dots), .notFinite = found.notFinite});
    }
}

} // namespace

PlotMarks marksOf(const Plot& plot, const PlotZoom& zoom, QSize pixels, const std::stop_token& stop)
{
    PlotMarks marks{plot};
    pixels = pixels.expandedTo({16, 16});
    if (plot.isByIndex())
        findColumns(marks, zoom, pixels.width(), stop);
    else if (plot.kind == ViewKind::Histogram)
        findBins(marks, zoom, pixels.width(), stop);
    else
        findDots(marks, zoom, pixels, stop);
    return marks;
}

} // namespace kernlathe::ui
