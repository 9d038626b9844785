#include "ui/widgets/TextPane.h"

#include "ui/widgets/Text.h"

#include <QFontDatabase>

namespace kernlathe::ui {

TextPane::TextPane(const QString& placeholder, QWidget* parent) : QPlainTextEdit(parent)
{
    setReadOnly(true);
    setAccessibleName(placeholder);
    setTabChangesFocus(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setPlaceholderText(placeholder);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
}

void TextPane::showText(std::string_view text)
{
    constexpr size_t longest = 64 * size_t{1024};
    const QString more = text.size() > longest ? tr("\n… and %L1 bytes more.").arg(text.size() - longest) : QString();
    setPlainText(toQt(text.substr(0, longest)) + more);
}

} // namespace kernlathe::ui
