#include "ui/panes/preview/PlotView.h"

#include <QBuffer>
#include <QContextMenuEvent>
#include <QPainter>
#include <QSvgGenerator>
#include <QWheelEvent>

namespace kernlathe::ui {
namespace {

/// Nearer than this, doubles cannot tell the pixels apart.
bool canBeShown(AxisRange interval)
{
    return std::isfinite(interval.length()) && interval.length() > std::max(1e-12 * std::abs(interval.from), 1e-300);
}

std::optional<uint64_t> nearestDot(const std::vector<Dot>& dots, const PlotAxes& axes, QPointF position)
{
    std::optional<uint64_t> found;
    double nearest = 16;
    for (const Dot& dot : dots) {
        if (const double distance = (axes.pointOf(dot.x, dot.y) - position).manhattanLength(); distance < nearest) {
            nearest = distance;
            found = dot.element;
        }
    }
    return found;
}

/// Among the elements within a few pixels, since nobody can point at one of ten million.
uint64_t nearestElement(const Series& series, const PlotAxes& axes, QPointF position)
{
    const auto indexAt = [&](double shift) {
        return static_cast<uint64_t>(
            std::clamp(std::round(axes.xAt(position + QPointF(shift, 0))), 0.0, static_cast<double>(series.count - 1)));
    };
    return elementIn(series, {indexAt(-2), indexAt(2) + 1}, axes.yAt(position));
}

} // namespace

PlotView::PlotView(QWidget* parent) : QWidget(parent)
{
    setMouseTracking(true);
    setMinimumSize(80, 60);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setAccessibleName(tr("Plot"));
    setCursor(Qt::CrossCursor);
}

void PlotView::setPlot(std::optional<Plot> plot)
{
    const auto outlineOf = [](const Plot& each) {
        const Curve& first = each.curves.at(0);
        return std::tuple(each.kind, each.horizontalName, first.name, first.y.count);
    };
    if (!plot || !m_plot || outlineOf(*plot) != outlineOf(*m_plot)) {
        m_background.cancel("marks");
        m_zoom = {};
        m_marks.reset();
        m_marked.reset();
        m_firstOfPlot = m_asked + 1;
    }
    m_plot = std::move(plot);
    askForMarks();
}

void PlotView::askForMarks()
{
    update();
    if (!m_plot)
        return;
    const QSize pixels = (plotAreaIn(size(), fontMetrics()).size() * devicePixelRatioF()).toSize();
    m_background.post(
        [this, plot = *m_plot, zoom = m_zoom, pixels, number = ++m_asked](const std::stop_token& stop) {
            return [this, number, marks = std::make_shared<const PlotMarks>(marksOf(plot, zoom, pixels, stop))] {
                if (number < m_firstOfPlot)
                    return;
                m_marks = marks;
                m_shown = number;
                update();
            };
        },
        "marks");
}

PlotAxes PlotView::axes() const
{
    return {plotAreaIn(size(), fontMetrics()), m_zoom.across.value_or(m_marks ? m_marks->across : AxisRange{}),
            m_zoom.up.value_or(m_marks ? m_marks->up : AxisRange{})};
}

void PlotView::fit()
{
    m_zoom = {};
    askForMarks();
}

void PlotView::goTo(uint64_t index)
{
    m_marked = index;
    if (m_plot && m_plot->isByIndex())
        setZoom({static_cast<double>(index) - 25, static_cast<double>(index) + 25}, {});
    update();
}

void PlotView::setZoom(AxisRange across, AxisRange up)
{
    if (!m_plot || !canBeShown(across) || !canBeShown(up))
        return;
    if (m_plot->isByIndex()) {
        const auto count = static_cast<double>(m_plot->curves[0].y.count);
        const double length = std::min(std::max(across.length(), 2.0), count);
        across.from = std::clamp(across.from, -0.5, count - 0.5 - length);
        across.to = across.from + length;
    }
    // The other plots fit their height to what is in view.
    m_zoom = {across, m_plot->kind == ViewKind::Scatter ? std::optional(up) : std::nullopt};
    askForMarks();
}

void PlotView::zoomAt(QPointF fixed, double factor)
{
    const PlotAxes now = axes();
    const auto scaled = [&](AxisRange interval, double centre) {
        return AxisRange{centre + (interval.from - centre) / factor, centre + (interval.to - centre) / factor};
    };
    if (m_marks)
        setZoom(scaled(now.across, now.xAt(fixed)), scaled(now.up, now.yAt(fixed)));
}

void PlotView::panBy(QPointF pixels)
{
    const PlotAxes now = axes();
    const QRectF moved = now.area.translated(-pixels);
    if (m_marks)
        setZoom({now.xAt(moved.topLeft()), now.xAt(moved.topRight())},
                {now.yAt(moved.bottomLeft()), now.yAt(moved.topLeft())});
}

void PlotView::hover(QPointF position)
{
    const PlotAxes now = axes();
    m_marked.reset();
    QString bin;
    if (m_marks && now.area.adjusted(-3, -3, 3, 3).contains(position)) {
        const std::vector<uint64_t>& bins = m_marks->curves[0].bins;
        const auto count = static_cast<double>(bins.size());
        const double which = std::floor(m_marks->binned.shareOf(now.xAt(position)) * count);
        if (m_marks->plot.isByIndex())
            m_marked = nearestElement(m_marks->plot.curves[0].y, now, position);
        else if (bins.empty())
            m_marked = nearestDot(m_marks->curves[0].dots, now, position);
        else if (which >= 0 && which < count)
            bin = tr("From %1 to %2: %L3")
                      .arg(m_marks->binned.at(which / count))
                      .arg(m_marks->binned.at((which + 1) / count))
                      .arg(bins[static_cast<size_t>(which)]);
    }
    update();
    Q_EMIT hovered(m_marked ? std::optional<quint64>(m_marks->plot.curves[0].y.first + *m_marked) : std::nullopt, bin);
}

void PlotView::paintPage(QPainter& painter) const
{
    painter.setFont(font());
    painter.fillRect(rect(), palette().base());
    if (m_marks)
        paintPlot(painter, *m_marks, axes(), palette());
}

void PlotView::paintMarked(QPainter& painter) const
{
    if (!m_marks || !m_marked || m_marks->plot.kind == ViewKind::Histogram)
        return;
    const Curve& curve = m_marks->plot.curves[0];
    const double x = m_marks->plot.isByIndex() ? static_cast<double>(*m_marked) : curve.x.at(*m_marked).asReal();
    const double y = curve.y.at(*m_marked).asReal();
    if (!std::isfinite(x))
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(palette().text().color(), 1.5));
    painter.drawEllipse(axes().pointOf(x, std::isfinite(y) ? y : axes().up.at(0.5)), 5, 5);
}

void PlotView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    paintPage(painter);
    paintMarked(painter);
}

QImage PlotView::asImage() const
{
    QImage image(size() * devicePixelRatioF(), QImage::Format_RGB32);
    image.setDevicePixelRatio(devicePixelRatioF());
    QPainter painter(&image);
    paintPage(painter);
    painter.end();
    return image;
}

QByteArray PlotView::asSvg() const
{
    QBuffer bytes;
    QSvgGenerator svg;
    svg.setOutputDevice(&bytes);
    svg.setSize(size());
    svg.setViewBox(rect());
    svg.setResolution(logicalDpiX());
    svg.setTitle(tr("Plot"));
    svg.setDescription(tr("Made by Kernlathe"));
    QPainter painter(&svg);
    paintPage(painter);
    painter.end();
    return bytes.data();
}

void PlotView::resizeEvent(QResizeEvent* /*event*/)
{
    askForMarks();
}

void PlotView::wheelEvent(QWheelEvent* event)
{
    zoomAt(event->position(), std::pow(1.25, event->angleDelta().y() / 120.0));
}

void PlotView::mousePressEvent(QMouseEvent* event)
{
    m_draggedTo = event->position();
}

void PlotView::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF moved = event->position() - std::exchange(m_draggedTo, event->position());
    event->buttons() == Qt::NoButton ? hover(event->position()) : panBy(moved);
}

void PlotView::contextMenuEvent(QContextMenuEvent* event)
{
    if (event->reason() == QContextMenuEvent::Mouse)
        hover(event->pos());
    if (m_marked && m_marks)
        Q_EMIT menuWanted(m_marks->plot.curves[0].y.first + *m_marked);
}

void PlotView::mouseDoubleClickEvent(QMouseEvent* /*event*/)
{
    fit();
}

void PlotView::keyPressEvent(QKeyEvent* event)
{
    const QPointF centre = axes().area.center();
    switch (event->key()) {
    case Qt::Key_Left: panBy({40, 0}); break;
    case Qt::Key_Right: panBy({-40, 0}); break;
    case Qt::Key_Up: panBy({0, 40}); break;
    case Qt::Key_Down: panBy({0, -40}); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoomAt(centre, 1.5); break;
    case Qt::Key_Minus: zoomAt(centre, 1 / 1.5); break;
    default: QWidget::keyPressEvent(event); return;
    }
    hover(centre);
}

void PlotView::leaveEvent(QEvent* /*event*/)
{
    hover({-100, -100});
}

} // namespace kernlathe::ui
