// Paints a plot's marks, for the screen and for files.

#include "ui/panes/preview/Plot.h"
#include "ui/panes/preview/Rendering.h"
#include "ui/widgets/Theme.h"

#include <QCoreApplication>
#include <QPainter>

namespace kernlathe::ui {
namespace {

QColor colourOfCurve(const PlotMarks& marks, size_t curve, const QPalette& palette)
{
    static constexpr std::array<QRgb, 4> onLight{0x1f6fd0, 0x1f9d55, 0xc93c37, 0x6f7680};
    static constexpr std::array<QRgb, 4> onDark{0x6cb6ff, 0x56d47c, 0xff7b72, 0xb0b6c0};
    return marks.plot.curves[curve].isReference ? colourFor(palette, 0xe08a00, 0xf0b040)
                                                : colourFor(palette, onLight.at(curve % 4), onDark.at(curve % 4));
}

/// Round numbers in the interval, about that many.
std::vector<double> ticksIn(AxisRange interval, double wanted, bool areWhole)
{
    const double rough = interval.length() / std::max(wanted, 1.0);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    double step = 10 * power;
    for (const double factor : {5, 2, 1})
        step = factor * power >= rough ? factor * power : step;
    step = std::max(step, areWhole ? 1.0 : 0.0);
    std::vector<double> ticks;
    const double first = std::ceil(interval.from / step);
    for (int i = 0; i < 100 && (first + i) * step <= interval.to; ++i)
        ticks.push_back((first + i) * step + 0.0);
    return ticks;
}

/// With as many digits as tell the ticks of that interval apart.
QString tickText(double number, AxisRange interval)
{
    const double digits = std::log10(std::max(std::abs(interval.from), std::abs(interval.to)) / interval.length()) + 3;
    return QString::number(number, 'g', std::clamp(qRound(digits), std::abs(number) < 1e7 ? 7 : 3, 16));
}

void paintAxes(QPainter& painter, const PlotMarks& marks, const PlotAxes& axes, const QPalette& palette)
{
    const QRectF& area = axes.area;
    const double line = painter.fontMetrics().height();
    const QColor grid = colourFor(palette, 0xe4e6ea, 0x34373c);
    const QColor text = palette.placeholderText().color();
    for (const double x : ticksIn(axes.across, area.width() / (4 * line), marks.plot.isByIndex())) {
        const double at = axes.pointOf(x, 0).x();
        painter.setPen(grid);
        painter.drawLine(QLineF(at, area.top(), at, area.bottom()));
        painter.setPen(text);
        painter.drawText(QRectF(at - 100, area.bottom() + 2, 200, line), Qt::AlignCenter, tickText(x, axes.across));
    }
    for (const double y : ticksIn(axes.up, area.height() / (3 * line), marks.plot.kind == ViewKind::Histogram)) {
        const double at = axes.pointOf(0, y).y();
        painter.setPen(grid);
        painter.drawLine(QLineF(area.left(), at, area.right(), at));
        painter.setPen(text);
        painter.drawText(QRectF(0, at - line / 2, area.left() - 4, line), Qt::AlignRight | Qt::AlignVCenter,
                         tickText(y, axes.up));
    }
    painter.setPen(text);
    painter.drawRect(area);
    painter.drawText(QRectF(area.left(), area.bottom() + line, area.width(), line + 2), Qt::AlignCenter,
                     marks.plot.horizontalName);
}

void paintLegend(QPainter& painter, const PlotMarks& marks, const PlotAxes& axes, const QPalette& palette)
{
    QPointF at(axes.area.left(), axes.area.top() - 6);
    const auto add = [&](const QString& name, const QColor& colour) {
        painter.fillRect(QRectF(at - QPointF(0, 8), QSizeF(8, 8)), colour);
        painter.setPen(palette.text().color());
        painter.drawText(at + QPointF(12, 0), name);
        at.rx() += painter.fontMetrics().horizontalAdvance(name) + 24;
    };
    qulonglong notFinite = 0;
    for (const PlotMarks::OfCurve& curve : marks.curves)
        notFinite += curve.notFinite;
    if (notFinite > 0)
        add(QCoreApplication::translate("Plot", "%L1 NaN or infinite").arg(notFinite), QColor(nanColour));
    for (size_t i = 0; i < marks.curves.size(); ++i)
        add(marks.plot.curves[i].name, colourOfCurve(marks, i, palette));
}

/// At least a pixel each way, so that nothing vanishes.
QRectF visibleBox(QPointF one, QPointF other)
{
    QRectF box = QRectF(one, other).normalized();
    box.adjust(0, -std::max(1 - box.height(), 0.0), std::max(1 - box.width(), 0.0), 0);
    return box;
}

void paintBar(QPainter& painter, QRectF box, const QColor& colour, bool isReference)
{
    if (box.width() > 4)
        box.adjust(0.5, 0, -0.5, 0);
    // What is compared with shows as a mark at its height, so that it hides nothing.
    if (isReference)
        box.setHeight(std::min(box.height(), 2.0));
    painter.fillRect(box, colour);
}

void paintBars(QPainter& painter, const std::vector<Column>& columns, const PlotAxes& axes, const QColor& colour,
               bool isReference)
{
    for (const auto& [begin, end, summary] : columns) {
        if (summary.finite == 0)
            continue;
        const double top = isReference ? summary.greatest : std::max(summary.greatest, 0.0);
        const double bottom = isReference ? summary.least : std::min(summary.least, 0.0);
        QRectF box = visibleBox(axes.pointOf(static_cast<double>(begin) - 0.5, top),
                                axes.pointOf(static_cast<double>(end) - 0.5, bottom));
        paintBar(painter, isReference ? box.adjusted(0, -1, 0, 1) : box, colour, false);
    }
}

void paintLine(QPainter& painter, const Series& series, const std::vector<Column>& columns, const PlotAxes& axes,
               const QColor& colour)
{
    const bool isSparse = std::ssize(columns) < axes.area.width() / 2;
    painter.setRenderHint(QPainter::Antialiasing, isSparse);
    painter.setPen(QPen(colour, 1));
    QList<QLineF> lines;
    for (size_t i = 0; i < columns.size(); ++i) {
        const auto& [begin, end, summary] = columns[i];
        if (summary.finite == 0)
            continue;
        const double x = static_cast<double>(begin + end - 1) / 2;
        const QPointF top = axes.pointOf(x, summary.greatest);
        painter.fillRect(columns.size() < 100 ? QRectF(top - QPointF(2, 2), QSizeF(4, 4))
                                              : visibleBox(top, axes.pointOf(x, summary.least)),
                         colour);
        const double last = series.at(end - 1).asReal();
        const double next = i + 1 < columns.size() ? series.at(end).asReal() : HUGE_VAL;
        if (std::isfinite(last) && std::isfinite(next))
            lines << QLineF(axes.pointOf(x, last),
                            axes.pointOf(static_cast<double>(end + columns[i + 1].end - 1) / 2, next));
    }
    painter.drawLines(lines);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

void paintNotFinite(QPainter& painter, const std::vector<Column>& columns, const PlotAxes& axes)
{
    for (const auto& [begin, end, summary] : columns) {
        if (summary.nans + summary.infinities == 0)
            continue;
        const double x = axes.pointOf(static_cast<double>(begin + end - 1) / 2, 0).x();
        painter.fillRect(
            QRectF(std::clamp(x - 1, axes.area.left() - 2, axes.area.right()), axes.area.top(), 2, axes.area.height()),
            QColor(summary.nans > 0 ? nanColour : infinityColour));
    }
}

void paintTrace(QPainter& painter, const PlotMarks& marks, size_t index, const PlotAxes& axes, QColor colour)
{
    const Curve& curve = marks.plot.curves[index];
    const PlotMarks::OfCurve& own = marks.curves[index];
    const bool isFilled = marks.plot.kind == ViewKind::Bars || marks.plot.kind == ViewKind::Histogram;
    if (isFilled && !curve.isReference && marks.curves.size() > 1 && !marks.plot.curves[1].isReference)
        colour.setAlpha(150);
    if (marks.plot.kind == ViewKind::Line)
        paintLine(painter, curve.y, own.columns, axes, colour);
    else if (marks.plot.kind == ViewKind::Bars)
        paintBars(painter, own.columns, axes, colour, curve.isReference);

    const auto edge = [&](size_t bin) {
        return marks.binned.at(static_cast<double>(bin) / static_cast<double>(own.bins.size()));
    };
    for (size_t bin = 0; bin < own.bins.size(); ++bin) {
        // Two pixels for a bin of one among millions.
        QRectF box =
            visibleBox(axes.pointOf(edge(bin), static_cast<double>(own.bins[bin])), axes.pointOf(edge(bin + 1), 0));
        box.setTop(std::min(box.top(), box.bottom() - 2));
        if (own.bins[bin] > 0)
            paintBar(painter, box, colour, curve.isReference);
    }
    for (const Dot& dot : own.dots)
        painter.fillRect(QRect(axes.pointOf(dot.x, dot.y).toPoint() - QPoint(1, 1), QSize(3, 3)), colour);
}

} // namespace

QPointF PlotAxes::pointOf(double x, double y) const
{
    // Qt's painters count in 32 bits.
    const auto near = [](double share) { return std::clamp(share, -1e3, 1e3); };
    return {area.left() + near(across.shareOf(x)) * area.width(), area.bottom() - near(up.shareOf(y)) * area.height()};
}

QRectF plotAreaIn(QSize page, const QFontMetrics& metrics)
{
    const int left = metrics.horizontalAdvance("-0.000000");
    const int top = metrics.height() + 8;
    return QRect(left, top, std::max(page.width() - left - 24, 16),
                 std::max(page.height() - top - 2 * metrics.height() - 4, 16));
}

void paintPlot(QPainter& painter, const PlotMarks& marks, const PlotAxes& axes, const QPalette& palette)
{
    paintAxes(painter, marks, axes, palette);
    paintLegend(painter, marks, axes, palette);
    painter.save();
    painter.setClipRect(axes.area.adjusted(-1, 0, 2, 1));
    // A line is drawn over what it is compared with, and bars under it.
    const bool isReferenceFirst = marks.plot.kind == ViewKind::Line || marks.plot.kind == ViewKind::Scatter;
    for (const bool isReference : {isReferenceFirst, !isReferenceFirst}) {
        for (size_t i = 0; i < marks.curves.size(); ++i) {
            if (marks.plot.curves[i].isReference == isReference)
                paintTrace(painter, marks, i, axes, colourOfCurve(marks, i, palette));
        }
    }
    for (const PlotMarks::OfCurve& curve : marks.curves)
        paintNotFinite(painter, curve.columns, axes);
    painter.restore();
}

} // namespace kernlathe::ui
