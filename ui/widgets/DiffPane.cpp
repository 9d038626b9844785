#include "ui/widgets/DiffPane.h"

#include <QSyntaxHighlighter>

namespace kernlathe::ui {
namespace {

class DiffColours final : public QSyntaxHighlighter {
public:
    explicit DiffColours(QTextDocument* document) : QSyntaxHighlighter(document) {}

protected:
    void highlightBlock(const QString& text) override
    {
        // Translucent, so that they suit a light and a dark background.
        QTextCharFormat format;
        if (text.startsWith('+') || text.startsWith('-'))
            format.setBackground(text.startsWith('+') ? QColor(46, 160, 67, 60) : QColor(248, 81, 73, 60));
        else
            format.setForeground(QColor(128, 134, 142));
        setFormat(0, static_cast<int>(text.size()), format);
    }
};

} // namespace

DiffPane::DiffPane(const QString& placeholder, QWidget* parent) : TextPane(placeholder, parent)
{
    setLineWrapMode(QPlainTextEdit::NoWrap);
    new DiffColours(document());
}

} // namespace kernlathe::ui
