#pragma once

#include <QWidget>

#include <optional>

namespace kernlathe::ui {

/// Shows an image. The wheel zooms at the cursor, and dragging pans.
class ImageView : public QWidget {
    Q_OBJECT

public:
    explicit ImageView(QWidget* parent = nullptr);

    /// The zoom stays if the size does.
    void setImage(const QImage& image);
    void fit();
    void showActualSize();

    /// Where the middle of that pixel is drawn.
    QPointF positionOf(QPoint pixel) const;

Q_SIGNALS:
    /// Outside the image, the pixel is (-1, -1).
    void hovered(QPoint pixel);

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Zoom {
        double scale = 1;
        QPointF centre; ///< The point of the image that is in the middle of the widget.
    };

    Zoom zoom() const;
    QTransform transform() const;

    QImage m_image;
    std::optional<Zoom> m_zoom; ///< Unset while the image is fitted.
    QPointF m_dragStart;
};

} // namespace kernlathe::ui
