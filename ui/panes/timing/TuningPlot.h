#pragma once

#include "core/tasks/tune/Tuner.h"

#include <QWidget>

namespace kernlathe::ui {

/// Draws each choice's time, in the order in which they were tried, on a logarithmic scale. Those that are not right
/// are crosses along the top.
class TuningPlot : public QWidget {
    Q_OBJECT

public:
    explicit TuningPlot(QWidget* parent = nullptr);

    void setTuning(const TuneResult& tuning);
    void setChosen(std::optional<size_t> trial);

    /// Where that trial is drawn. Refused ones are not.
    std::optional<QPointF> pointOf(size_t trial) const;

Q_SIGNALS:
    void clicked(size_t trial);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    bool event(QEvent* event) override;

private:
    QRectF field() const;
    double heightOf(double ms) const;
    std::optional<size_t> trialAt(QPointF point) const;
    void paintScale(QPainter& painter) const;

    TuneResult m_tuning;
    std::map<size_t, size_t> m_columns; ///< By trial.
    std::optional<size_t> m_chosen;
    double m_leastMs = 1;
    double m_greatestMs = 1;
};

} // namespace kernlathe::ui
