#pragma once

#include "core/statistics/Statistics.h"
#include "ui/panes/preview/Rendering.h"

#include <QWidget>

namespace kernlathe::ui {

/// Draws how the numbers are spread, and dims what lies outside the black and white points.
class Histogram : public QWidget {
    Q_OBJECT

public:
    explicit Histogram(QWidget* parent = nullptr);

    void setStatistics(std::optional<Statistics> statistics, const Look& look);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<Statistics> m_statistics;
    Look m_look;
};

} // namespace kernlathe::ui
