#include "ui/panes/preview/ImageView.h"

#include "core/statistics/Statistics.h"
#include "ui/widgets/Text.h"

#include <QPainter>
#include <QWheelEvent>

#include <cmath>

namespace kernlathe::ui {
namespace {

constexpr double readableScale = 56;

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
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setAccessibleName(tr("Picture"));
    m_rest.setSingleShot(true);
    m_rest.setInterval(150);
    connect(&m_rest, &QTimer::timeout, this, qOverload<>(&QWidget::update));
}

void ImageView::setLayers(std::optional<Layer> layer, std::optional<Layer> reference, Arrangement arrangement)
{
    if (!layer || !m_layer || layer->size() != m_layer->size()) {
        m_zoom.reset();
        m_marked.reset();
    }
    m_layer = std::move(layer);
    m_reference = std::move(reference);
    m_arrangement = arrangement;
    setZoom(m_zoom);
}

void ImageView::setLabels(const QString& reference, const QString& own)
{
    m_labels = {reference, own};
}

void ImageView::fit()
{
    setZoom(std::nullopt);
}

void ImageView::showActualSize()
{
    setZoom(Zoom{1 / devicePixelRatioF(), zoom().centre});
}

void ImageView::goTo(QPoint pixel)
{
    m_marked = pixel;
    setZoom(Zoom{std::max(zoom().scale, readableScale), QPointF(pixel) + QPointF(0.5, 0.5)});
}

void ImageView::setZoom(std::optional<Zoom> zoom)
{
    // The picture cannot be lost beyond an edge.
    if (zoom && m_layer)
        zoom->centre = {std::clamp<double>(zoom->centre.x(), 0, m_layer->size().width()),
                        std::clamp<double>(zoom->centre.y(), 0, m_layer->size().height())};
    m_zoom = zoom;
    m_rest.start();
    update();
}

QRect ImageView::frameAt(double x) const
{
    const int half = width() / 2;
    return isSideBySide() ? QRect(x < half ? 0 : half + 1, 0, half - 1, height()) : rect();
}

ImageView::Zoom ImageView::zoom() const
{
    const QSizeF size = m_layer ? QSizeF(m_layer->size()) : QSizeF(1, 1);
    return m_zoom.value_or(Zoom{std::min(frameAt(0).width() / size.width(), height() / size.height()),
                                {size.width() / 2, size.height() / 2}});
}

QPointF ImageView::originIn(const QRect& frame) const
{
    return (QRectF(frame).center() - zoom().centre * zoom().scale).toPoint();
}

QPointF ImageView::positionOf(QPoint pixel) const
{
    return originIn(frameAt(width())) + (QPointF(pixel) + QPointF(0.5, 0.5)) * zoom().scale;
}

QPoint ImageView::pixelAt(QPointF position) const
{
    const QPointF point = (position - originIn(frameAt(position.x()))) / zoom().scale;
    const QPoint pixel(qFloor(point.x()), qFloor(point.y()));
    return m_layer && QRect({}, m_layer->size()).contains(pixel) ? pixel : QPoint(-1, -1);
}

void ImageView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), QColor(48, 50, 54));
    if (!m_layer)
        return;
    const int divide = isSideBySide() ? width() / 2 : qRound(m_wipe * width());
    const QRect right = m_reference ? QRect(divide, 0, width() - divide, height()) : rect();
    paintLayer(painter, *m_layer, frameAt(width()), right & frameAt(width()));
    if (m_reference) {
        paintLayer(painter, *m_reference, frameAt(0), QRect(0, 0, divide, height()) & frameAt(0));
        paintDivide(painter, divide);
    }
    if (hasFocus()) {
        painter.setPen(palette().highlight().color());
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }
}

void ImageView::paintDivide(QPainter& painter, int divide) const
{
    // White with a dark edge shows on any picture.
    painter.setPen(Qt::black);
    painter.setBrush(Qt::white);
    painter.drawRect(divide - 2, -1, 3, height() + 1);
    if (!isSideBySide())
        painter.drawRect(divide - 5, height() / 2 - 14, 9, 28);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(Qt::white);
    for (const bool isLeft : {true, false}) {
        const QString text = fontMetrics().elidedText(m_labels.at(isLeft ? 0 : 1), Qt::ElideRight, width() / 2 - 24);
        QRect box(0, height() - fontMetrics().height() - 10, fontMetrics().horizontalAdvance(text) + 10,
                  fontMetrics().height() + 4);
        isLeft ? box.moveRight(divide - 8) : box.moveLeft(divide + 8);
        painter.fillRect(box, QColor(0, 0, 0, 170));
        painter.drawText(box, Qt::AlignCenter, text);
    }
}

void ImageView::paintLayer(QPainter& painter, const Layer& layer, const QRect& frame, const QRect& clip) const
{
    const double ratio = devicePixelRatioF();
    const double scale = zoom().scale;
    const QRectF shown = QRectF(originIn(frame), QSizeF(layer.size()) * scale) & QRectF(clip);
    const QRect area = QRectF(shown.topLeft() * ratio, shown.size() * ratio).toRect();
    if (area.isEmpty())
        return;
    // As many samples as a frame at rest has time for.
    const int affordable = std::max(static_cast<int>(std::sqrt(4e6 / area.width() / area.height())), 1);
    const int samples = m_rest.isActive() ? 1 : std::clamp(qCeil(1 / (scale * ratio)), 1, std::min(affordable, 4));
    QImage image = ui::render(layer, area, originIn(frame) * ratio, scale * ratio, samples);
    image.setDevicePixelRatio(ratio);
    painter.save();
    painter.setClipRect(clip);
    if (image.hasAlphaChannel())
        painter.fillRect(shown, checkerboard());
    painter.drawImage(QPointF(area.topLeft()) / ratio, image);
    if (scale >= readableScale)
        paintNumbers(painter, layer, frame, shown.toAlignedRect());
    if (m_marked) {
        const QRectF cell(originIn(frame) + QPointF(*m_marked) * scale, QSizeF(scale, scale));
        painter.setPen(QPen(QColor(255, 196, 0), 2));
        painter.drawRect(cell.adjusted(-2, -2, 2, 2));
    }
    painter.restore();
}

void ImageView::paintNumbers(QPainter& painter, const Layer& layer, const QRect& frame, const QRect& clip) const
{
    const double scale = zoom().scale;
    const QPointF origin = originIn(frame);
    const QRect pixels = QRectF((clip.topLeft() - origin) / scale, QSizeF(clip.size()) / scale).toAlignedRect() &
                         QRect({}, layer.size());
    const QImage colours = ui::render(layer, pixels, {}, 1, 1);
    QFont small = font();
    small.setPixelSize(std::min(qRound(scale / 5.5), 14));
    painter.setFont(small);
    painter.setPen(QColor(128, 128, 128, 140));
    const QRectF grid(origin + QPointF(pixels.topLeft()) * scale, QSizeF(pixels.size()) * scale);
    for (int x = 0; x <= pixels.width(); ++x)
        painter.drawLine(QLineF(grid.topLeft(), grid.bottomLeft()).translated(x * scale, 0));
    for (int y = 0; y <= pixels.height(); ++y)
        painter.drawLine(QLineF(grid.topLeft(), grid.topRight()).translated(0, y * scale));
    for (int y = 0; y < pixels.height(); ++y) {
        for (int x = 0; x < pixels.width(); ++x) {
            const QPoint pixel = pixels.topLeft() + QPoint(x, y);
            const QRgb colour = colours.pixel(x, y);
            painter.setPen(qGray(colour) > 128 || qAlpha(colour) < 128 ? Qt::black : Qt::white);
            const double lineHeight = small.pixelSize() * 1.2;
            QPointF at = origin + (QPointF(pixel) + QPointF(0.12, 0.5)) * scale;
            at.ry() += lineHeight * (0.8 - static_cast<double>(layer.look.leaves.size()) / 2);
            for (const Leaf& leaf : layer.look.leaves) {
                const auto numberIn = [&](const Array& array) {
                    return load(leaf.scalar, array.at(layer.indexOf(pixel)) + leaf.offset).asReal();
                };
                const double own = numberIn(layer.array);
                const double number = layer.subtracted ? distanceBetween(own, numberIn(*layer.subtracted)) : own;
                painter.drawText(at, QString::number(number, 'g', isReal(leaf.scalar) ? 4 : 7));
                at.ry() += lineHeight;
            }
        }
    }
}

void ImageView::wheelEvent(QWheelEvent* event)
{
    const QRect frame = frameAt(event->position().x());
    const QPointF fixed = (event->position() - originIn(frame)) / zoom().scale;
    const double scale = std::clamp(zoom().scale * std::pow(1.25, event->angleDelta().y() / 120.0), 1e-4, 256.0);
    setZoom(Zoom{scale, fixed - (event->position() - QRectF(frame).center()) / scale});
}

bool ImageView::isNearWipe(QPointF position) const
{
    return m_reference && !isSideBySide() && std::abs(position.x() - m_wipe * width()) < 8;
}

void ImageView::point(const QMouseEvent& event)
{
    if (!m_layer)
        return;
    const QPointF at = (event.position() - originIn(frameAt(event.position().x()))) / zoom().scale;
    Q_EMIT pointed({qFloor(std::clamp<double>(at.x(), 0, m_layer->size().width() - 1)),
                    qFloor(std::clamp<double>(at.y(), 0, m_layer->size().height() - 1))},
                   event.buttons().testFlag(Qt::LeftButton) && !m_dragsWipe);
}

void ImageView::mousePressEvent(QMouseEvent* event)
{
    m_pressedAt = m_draggedTo = event->position();
    m_dragsWipe = isNearWipe(m_pressedAt);
    point(*event);
}

void ImageView::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF moved = event->position() - std::exchange(m_draggedTo, event->position());
    if (event->buttons() == Qt::NoButton) {
        setCursor(isNearWipe(event->position()) ? Qt::SplitHCursor : Qt::CrossCursor);
    } else if (m_dragsWipe) {
        m_wipe = std::clamp(event->position().x() / width(), 0.01, 0.99);
        setZoom(m_zoom);
    } else if (!m_leftButtonPaints || event->buttons() != Qt::LeftButton) {
        setZoom(Zoom{zoom().scale, zoom().centre - moved / zoom().scale});
    }
    point(*event);
    Q_EMIT hovered(pixelAt(event->position()));
}

void ImageView::mouseReleaseEvent(QMouseEvent* event)
{
    point(*event);
    const QPoint pixel = pixelAt(event->position());
    if ((event->position() - m_pressedAt).manhattanLength() > 2 || pixel.x() < 0 ||
        (m_leftButtonPaints && event->button() == Qt::LeftButton))
        return;
    m_marked = pixel;
    update();
    Q_EMIT picked(pixel);
    if (event->button() == Qt::RightButton)
        Q_EMIT menuWanted(pixel);
}

void ImageView::keyPressEvent(QKeyEvent* event)
{
    const auto [scale, centre] = zoom();
    const double stride = std::max(1.0, 40 / scale);
    switch (event->key()) {
    case Qt::Key_Left: setZoom(Zoom{scale, centre - QPointF(stride, 0)}); break;
    case Qt::Key_Right: setZoom(Zoom{scale, centre + QPointF(stride, 0)}); break;
    case Qt::Key_Up: setZoom(Zoom{scale, centre - QPointF(0, stride)}); break;
    case Qt::Key_Down: setZoom(Zoom{scale, centre + QPointF(0, stride)}); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: setZoom(Zoom{std::min(scale * 1.5, 256.0), centre}); break;
    case Qt::Key_Minus: setZoom(Zoom{std::max(scale / 1.5, 1e-4), centre}); break;
    case Qt::Key_BracketLeft:
    case Qt::Key_BracketRight:
        m_wipe = std::clamp(m_wipe + (event->key() == Qt::Key_BracketLeft ? -0.05 : 0.05), 0.01, 0.99);
        setZoom(m_zoom);
        break;
    default: QWidget::keyPressEvent(event); return;
    }
    Q_EMIT hovered(pixelAt(QRectF(frameAt(width())).center()));
}

void ImageView::leaveEvent(QEvent* /*event*/)
{
    Q_EMIT hovered({-1, -1});
}

} // namespace kernlathe::ui
