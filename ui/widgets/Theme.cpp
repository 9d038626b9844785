#include "ui/widgets/Theme.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

namespace kernlathe::ui {
namespace {

QPalette paletteOf(bool isDark)
{
    const auto pick = [&](QRgb light, QRgb dark) { return QColor(isDark ? dark : light); };
    QPalette palette(pick(0xefefef, 0x3a3d42), pick(0xefefef, 0x2b2d31));
    palette.setColor(QPalette::Base, pick(0xffffff, 0x1e1f22));
    palette.setColor(QPalette::AlternateBase, pick(0xf3f5f8, 0x282a2e));
    palette.setColor(QPalette::Highlight, pick(0x2f74d0, 0x2f65b0));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, pick(0x0b57d0, 0x6cb6ff));
    palette.setColor(QPalette::PlaceholderText, pick(0x72777d, 0x8b9098));
    for (const QPalette::ColorRole role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, pick(0x1b1c1e, 0xdfe1e5));
        palette.setColor(QPalette::Disabled, role, pick(0x9a9da2, 0x73777e));
    }
    return palette;
}

/// Fusion takes its outlines and its disabled icons from a light palette for granted.
class ThemeStyle final : public QProxyStyle {
public:
    ThemeStyle() : QProxyStyle("fusion") {}

    QPixmap generatedIconPixmap(QIcon::Mode mode, const QPixmap& pixmap, const QStyleOption* option) const override
    {
        if (mode != QIcon::Disabled)
            return QProxyStyle::generatedIconPixmap(mode, pixmap, option);
        QPixmap faded = pixmap;
        QColor gray = QApplication::palette().color(QPalette::Disabled, QPalette::ButtonText);
        gray.setAlpha(150);
        QPainter painter(&faded);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(faded.rect(), gray);
        painter.end();
        return faded;
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element != PE_FrameLineEdit || option->state.testFlag(State_HasFocus))
            return;
        painter->save();
        painter->setPen(colourFor(QApplication::palette(), 0xb4b7bc, 0x62666e));
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

} // namespace

void applyTheme(const QString& theme)
{
    static const QPalette systems = QApplication::palette();
    // Other styles may ignore the palette.
    const bool isOwn = theme == "light" || theme == "dark";
    if (isOwn && !dynamic_cast<ThemeStyle*>(QApplication::style()))
        QApplication::setStyle(new ThemeStyle);
    QApplication::setPalette(isOwn ? paletteOf(theme == "dark") : systems);
}

QColor colourFor(const QPalette& palette, QRgb onLight, QRgb onDark)
{
    return {palette.base().color().lightness() < 128 ? onDark : onLight};
}

} // namespace kernlathe::ui
