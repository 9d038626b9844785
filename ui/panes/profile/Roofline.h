#pragma once

#include "core/tasks/profile/Profile.h"

#include <QWidget>

namespace kernlathe::ui {

/// Plots each kernel's flops a second over its flops for each byte, under the device's peaks. Both scales are
/// logarithmic. A kernel without flops has no place in it.
class Roofline : public QWidget {
    Q_OBJECT

public:
    explicit Roofline(QWidget* parent = nullptr);

    void setProfile(std::vector<KernelProfile> kernels, const std::optional<DevicePeaks>& peaks);
    void setChosen(int kernel);

    std::optional<QPointF> pointOf(size_t kernel) const;

Q_SIGNALS:
    void clicked(int kernel);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRectF field() const;
    QPointF at(double intensity, double flopRate) const;
    void paintAxes(QPainter& painter) const;
    void paintRoofs(QPainter& painter) const;

    std::vector<KernelProfile> m_kernels;
    DevicePeaks m_peaks;
    QRectF m_decades; ///< The powers of ten that the plot spans.
    int m_chosen = -1;
};

} // namespace kernlathe::ui
