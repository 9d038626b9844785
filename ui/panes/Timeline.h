#pragma once

#include "core/model/Report.h"

#include <QWidget>

namespace kernlathe::ui {

/// Draws the transfers and launches of one run, with a row for each queue. The wheel zooms, and dragging pans.
class Timeline : public QWidget {
    Q_OBJECT

public:
    explicit Timeline(QWidget* parent = nullptr);

    void setSpans(std::vector<Span> spans, double totalMs);

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    QRectF barOf(const Span& span) const;
    double msAt(double x) const;
    /// Shows so many milliseconds, with `ms` at that position.
    void showPart(double shownMs, double ms, double x);

    std::vector<Span> m_spans;
    std::map<int, int> m_rows; ///< By queue.
    double m_totalMs = 0;
    double m_startMs = 0; ///< Of the part that is shown.
    double m_shownMs = 0;
    double m_grabbedMs = 0;
};

} // namespace kernlathe::ui
