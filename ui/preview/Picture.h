#pragma once

#include "core/model/Shape.h"

#include <QImage>

#include <map>

namespace kernlathe::ui {

/// Data that does not change, with its look on a screen.
struct Picture {
    Array array;
    QImage image; ///< Null if the data is no picture.
};

using PicturePtr = std::shared_ptr<const Picture>;
using Pictures = std::map<std::string, PicturePtr>;

PicturePtr pictureOf(const Array& array);
Array copyOf(const Array& array);

} // namespace kernlathe::ui
