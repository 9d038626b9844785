#pragma once

#include <QPalette>

namespace kernlathe::ui {

/// Takes "light", "dark", or anything else for the system's own colours.
void applyTheme(const QString& theme);

/// The one of the two that reads well on the palette's background.
QColor colourFor(const QPalette& palette, QRgb onLight, QRgb onDark);

inline QColor errorColour(const QPalette& palette)
{
    return colourFor(palette, 0xc62828, 0xff7b72);
}

inline QColor goodColour(const QPalette& palette)
{
    return colourFor(palette, 0x1a7f37, 0x56d364);
}

} // namespace kernlathe::ui
