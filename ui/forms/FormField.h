#pragma once

#include <QLineEdit>

namespace kernlathe::ui {

/// A field of a form. It leaves Undo and Redo to the window, which knows the changes to all fields.
class FormField : public QLineEdit {
    Q_OBJECT

public:
    explicit FormField(QWidget* parent);

    /// What its expression comes to, which is shown at its right end. Empty for none.
    const QString& value() const { return m_value; }
    void setValue(const QString& value);

    QSize minimumSizeHint() const override { return {24, QLineEdit::minimumSizeHint().height()}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QString shownValue() const;
    void makeRoom();

    QString m_value;
};

} // namespace kernlathe::ui
