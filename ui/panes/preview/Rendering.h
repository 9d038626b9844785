#pragma once

#include "core/model/Shape.h"

#include <QImage>

namespace kernlathe::ui {

/// How the numbers of some data become colours.
struct Look {
    std::vector<Leaf> leaves; ///< Gray; red and green; RGB; or RGBA.
    double black = 0;
    double white = 1;
};

/// Whether the data has rows, and numbers to show.
bool isPicture(const Shape& shape);

/// In colour where the element can be a pixel, and otherwise its first number. Samples of 8 and 16 bits span their
/// whole range, and all others 0 to 1.
Look usualLook(const Type& element);

/// Whether data of that range needs other black and white points than its usual look has. Plain integers have no usual
/// range, and floats far outside 0 to 1 would be all black or white.
bool wantsFitting(const Look& usual, double least, double greatest);

/// One slice of some data, as it is to be shown.
struct Layer {
    Array array;
    Look look;
    uint64_t slice = 0;
    std::optional<Array> subtracted; ///< Alike data, the distance from which is shown instead.

    QSize size() const;
    uint64_t indexOf(QPoint pixel) const;
};

constexpr QRgb nanColour = 0xffff00ff;
constexpr QRgb infinityColour = 0xff00ffff;

/// The part of the layer that falls into `area` of a screen on which its corner is at `origin`, and each of its pixels
/// `scale` wide. The cost is that of the area, however large the data: each screen pixel is the mean of `samples` by
/// `samples` of the data's, unless one of those is NaN or infinite.
QImage render(const Layer& layer, const QRect& area, QPointF origin, double scale, int samples);

} // namespace kernlathe::ui
