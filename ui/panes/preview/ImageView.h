#pragma once

#include "ui/panes/preview/Rendering.h"

#include <QTimer>
#include <QWidget>

namespace kernlathe::ui {

/// Shows a layer, or two of one size. The wheel zooms at the cursor, and dragging pans.
class ImageView : public QWidget {
    Q_OBJECT

public:
    enum class Arrangement : uint8_t { SideBySide, Wipe };

    explicit ImageView(QWidget* parent = nullptr);

    /// The zoom stays if the size does. The reference goes on the left.
    void setLayers(std::optional<Layer> layer, std::optional<Layer> reference = {},
                   Arrangement arrangement = Arrangement::Wipe);

    /// What the two sides of a comparison are.
    void setLabels(const QString& reference, const QString& own);
    /// The left button then belongs to the kernel, and the others pan.
    void setLeftButtonPaints(bool paints) { m_leftButtonPaints = paints; }
    void fit();
    void showActualSize();

    /// Marks the pixel, and brings it to the middle, large enough to read.
    void goTo(QPoint pixel);

    /// Where the middle of that pixel of the layer is drawn.
    QPointF positionOf(QPoint pixel) const;

Q_SIGNALS:
    /// Outside the image, the pixel is (-1, -1).
    void hovered(QPoint pixel);
    void picked(QPoint pixel);
    /// The right button has picked it.
    void menuWanted(QPoint pixel);
    /// The pixel under the pointer, or the nearest one.
    void pointed(QPoint pixel, bool isDown);

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Zoom {
        double scale = 1;
        QPointF centre; ///< The point of the image that is in the middle of its frame.
    };

    bool isSideBySide() const { return m_reference && m_arrangement == Arrangement::SideBySide; }
    bool isNearWipe(QPointF position) const;
    QRect frameAt(double x) const;
    Zoom zoom() const;
    void setZoom(std::optional<Zoom> zoom);
    QPointF originIn(const QRect& frame) const;
    QPoint pixelAt(QPointF position) const;
    void point(const QMouseEvent& event);
    void paintDivide(QPainter& painter, int divide) const;
    void paintLayer(QPainter& painter, const Layer& layer, const QRect& frame, const QRect& clip) const;
    void paintNumbers(QPainter& painter, const Layer& layer, const QRect& frame, const QRect& clip) const;

    std::optional<Layer> m_layer;
    std::optional<Layer> m_reference;
    Arrangement m_arrangement = Arrangement::Wipe;
    std::optional<Zoom> m_zoom; ///< Unset while the image is fitted.
    std::optional<QPoint> m_marked;
    double m_wipe = 0.5;
    bool m_dragsWipe = false;
    bool m_leftButtonPaints = false;
    std::array<QString, 2> m_labels;
    QPointF m_pressedAt;
    QPointF m_draggedTo;
    QTimer m_rest; ///< While it runs the view is changing, and is drawn quickly instead of smoothly.
};

} // namespace kernlathe::ui
