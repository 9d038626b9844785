#pragma once

#include "ui/panes/preview/Plot.h"
#include "ui/session/Background.h"

#include <QWidget>

namespace kernlathe::ui {

/// Shows a plot. The wheel zooms at the pointer, dragging pans, and a double click fits. The marks are made in the
/// background, and the last ones are stretched until the new ones come.
class PlotView : public QWidget {
    Q_OBJECT

public:
    explicit PlotView(QWidget* parent = nullptr);

    /// The zoom stays if the plot is of the same kind, length and numbers.
    void setPlot(std::optional<Plot> plot);
    void fit();
    /// Marks that element of the curves, and zooms in on it if the plot is by index.
    void goTo(uint64_t index);

    /// Whether the marks on show are those of the plot and the zoom as they are now.
    bool isUpToDate() const { return m_marks && m_shown == m_asked; }
    bool hasMarks() const { return m_marks != nullptr; }
    PlotAxes axes() const;

    /// The plot as it is shown.
    QImage asImage() const;
    QByteArray asSvg() const;

Q_SIGNALS:
    /// With the element under the pointer, if there is one. A histogram has a sentence about its bin instead.
    void hovered(std::optional<quint64> element, const QString& bin);
    void menuWanted(quint64 element);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void askForMarks();
    void zoomAt(QPointF fixed, double factor);
    void panBy(QPointF pixels);
    void setZoom(AxisRange across, AxisRange up);
    void hover(QPointF position);
    void paintPage(QPainter& painter) const;
    void paintMarked(QPainter& painter) const;

    std::optional<Plot> m_plot;
    PlotZoom m_zoom;
    std::shared_ptr<const PlotMarks> m_marks;
    uint64_t m_asked = 0;
    uint64_t m_shown = 0;
    uint64_t m_firstOfPlot = 0; ///< Earlier marks are of another kind of plot.
    std::optional<uint64_t> m_marked;
    QPointF m_draggedTo;
    Background m_background{*this};
};

} // namespace kernlathe::ui
