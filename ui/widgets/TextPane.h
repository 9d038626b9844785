#pragma once

#include <QPlainTextEdit>

namespace kernlathe::ui {

/// Plain text in a fixed font, to read and copy.
class TextPane : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit TextPane(const QString& placeholder, QWidget* parent = nullptr);

    /// Of a long text it shows the start, since laying out all of it would hold up the window.
    void showText(std::string_view text);
};

} // namespace kernlathe::ui
