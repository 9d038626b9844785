#include "ui/preview/ImageView.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>
#include <utility>

namespace kernlathe::ui {
namespace {

QBrush checkerboard()
{
    QImage tile(16, 16, QImage::Format_RGB32);
    tile.fill(QColor(200, 200, 200));
    QPainter painter(&tile);
    painter.fillRect(0, 0, 8, 8, QColor(150, 150, 150));
    painter.fillRect(8, 8, 8, 8, QColor(150, 150, 150));
    return {tile};
}

} // namespace

ImageView::ImageView(QWidget* parent) : QWidget(parent)
{
    setMouseTracking(true);
    setMinimumSize(80, 60);
}

void ImageView::setImage(const QImage& image)
{
    if (image.size() != m_image.size())
        m_zoom.reset();
    m_image = image;
    update();
}

void ImageView::fit()
{
    m_zoom.reset();
    update();
}

void ImageView::showActualSize()
{
    m_zoom = {1 / devicePixelRatioF(), zoom().centre};
    update();
}

ImageView::Zoom ImageView::zoom() const
{
    const QSizeF size = m_image.isNull() ? QSizeF(1, 1) : QSizeF(m_image.size());
    return m_zoom.value_or(
        Zoom{std::min(width() / size.width(), height() / size.height()), {size.width() / 2, size.height() / 2}});
}

QTransform ImageView::transform() const
{
    const auto [scale, centre] = zoom();
    return {scale,
            0,
            0,
            scale,
            std::round(width() / 2.0 - centre.x() * scale),
            std::round(height() / 2.0 - centre.y() * scale)};
}

QPointF ImageView::positionOf(QPoint pixel) const
{
    return transform().map(QPointF(pixel) + QPointF(0.5, 0.5));
}

void ImageView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), QColor(48, 50, 54));
    const QRect visible = transform().inverted().mapRect(QRectF(rect())).toAlignedRect() & m_image.rect();
    if (visible.isEmpty())
        return;
    const QRectF target = transform().mapRect(QRectF(visible));
    if (m_image.hasAlphaChannel())
        painter.fillRect(target, checkerboard());
    // Magnified pixels stay sharp.
    painter.setRenderHint(QPainter::SmoothPixmapTransform, zoom().scale * devicePixelRatioF() < 1);
    painter.drawImage(target, m_image, visible);
}

void ImageView::wheelEvent(QWheelEvent* event)
{
    const QPointF fixed = transform().inverted().map(event->position());
    const double scale = std::clamp(zoom().scale * std::pow(1.25, event->angleDelta().y() / 120.0), 1e-3, 256.0);
    m_zoom = {scale, fixed - (event->position() - QRectF(rect()).center()) / scale};
    update();
}

void ImageView::mousePressEvent(QMouseEvent* event)
{
    m_dragStart = event->position();
}

void ImageView::mouseMoveEvent(QMouseEvent* event)
{
    if (event->buttons() != Qt::NoButton) {
        const auto [scale, centre] = zoom();
        m_zoom = {scale, centre - (event->position() - std::exchange(m_dragStart, event->position())) / scale};
        update();
    }
    const QPointF point = transform().inverted().map(event->position());
    const QPoint pixel(qFloor(point.x()), qFloor(point.y()));
    Q_EMIT hovered(m_image.rect().contains(pixel) ? pixel : QPoint(-1, -1));
}

void ImageView::leaveEvent(QEvent* /*event*/)
{
    Q_EMIT hovered({-1, -1});
}

} // namespace kernlathe::ui
