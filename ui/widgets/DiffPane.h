#pragma once

#include "ui/widgets/TextPane.h"

namespace kernlathe::ui {

/// Shows a lineDiff(), with its added and removed lines in colour.
class DiffPane : public TextPane {
    Q_OBJECT

public:
    explicit DiffPane(const QString& placeholder, QWidget* parent = nullptr);
};

} // namespace kernlathe::ui
