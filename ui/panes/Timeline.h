#pragma once

#include "core/model/Report.h"

#include <QWidget>

namespace kernlathe::ui {

/// Draws the transfers and launches of one run, with a row for each queue.
class Timeline : public QWidget {
    Q_OBJECT

public:
    explicit Timeline(QWidget* parent = nullptr);

    void setSpans(std::vector<Span> spans, double totalMs);

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    QRectF barOf(const Span& span) const;

    std::vector<Span> m_spans;
    std::map<int, int> m_rows; ///< By queue.
    double m_totalMs = 0;
};

} // namespace kernlathe::ui
