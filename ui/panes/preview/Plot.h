#pragma once

#include "core/project/schema/Schema.h"
#include "core/statistics/Series.h"

#include <QPalette>
#include <QRectF>

class QPainter;

namespace kernlathe::ui {

struct Curve {
    QString name;
    Series y;
    Series x; ///< Only of a scatter plot.
    bool isReference = false;
};

/// What is to be plotted.
struct Plot {
    ViewKind kind = ViewKind::Line;
    std::vector<Curve> curves; ///< All of one length.
    QString horizontalName;

    bool isByIndex() const { return kind == ViewKind::Line || kind == ViewKind::Bars; }
};

/// The part of a plot that is in view. An axis that is unset fits the data.
struct PlotZoom {
    std::optional<AxisRange> across;
    std::optional<AxisRange> up;
};

/// A plot, reduced to what a certain number of pixels can show of it.
struct PlotMarks {
    struct OfCurve {
        std::vector<Column> columns;
        std::vector<uint64_t> bins;
        std::vector<Dot> dots;
        uint64_t notFinite = 0;
    };

    Plot plot;
    AxisRange across;
    AxisRange up;
    AxisRange binned; ///< What a histogram's bins cover.
    std::vector<OfCurve> curves;
};

/// Looks at every element in view, so it is not for the GUI thread.
PlotMarks marksOf(const Plot& plot, const PlotZoom& zoom, QSize pixels, const std::stop_token& stop);

/// Where the numbers of a plot lie on a page.
struct PlotAxes {
    QRectF area;
    AxisRange across;
    AxisRange up;

    QPointF pointOf(double x, double y) const;
    double xAt(QPointF point) const { return across.at((point.x() - area.left()) / area.width()); }
    double yAt(QPointF point) const { return up.at((area.bottom() - point.y()) / area.height()); }
};

/// The part of a page of that size that is left beside the axes' labels and the legend.
QRectF plotAreaIn(QSize page, const QFontMetrics& metrics);

/// The axes may differ from those that the marks were made for.
void paintPlot(QPainter& painter, const PlotMarks& marks, const PlotAxes& axes, const QPalette& palette);

} // namespace kernlathe::ui
