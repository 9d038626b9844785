#pragma once

#include "core/model/Type.h"

#include <QWidget>

namespace kernlathe::ui {

/// Draws a struct's bytes from left to right: each field in a colour, and padding hatched.
class LayoutBar : public QWidget {
    Q_OBJECT

public:
    LayoutBar(Type record, QWidget* parent);

    static QColor colourOf(size_t field);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Type m_record;
};

} // namespace kernlathe::ui
