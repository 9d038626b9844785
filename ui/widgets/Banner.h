#pragma once

#include <QWidget>

#include <functional>

class QLabel;

namespace kernlathe::ui {

/// A line of plain text that stands out, with buttons. Unlike a dialog, it lets the user work on.
class Banner : public QWidget {
    Q_OBJECT

public:
    Banner(const QString& name, QWidget* parent);

    /// Empty text hides it.
    void say(const QString& text);
    QWidget* addButton(const QString& name, const QString& title, const std::function<void()>& act);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* m_text;
};

} // namespace kernlathe::ui
