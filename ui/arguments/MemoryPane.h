#pragma once

#include "core/runner/Runner.h"
#include "ui/arguments/ValueForm.h"

namespace kernlathe::ui {

/// Each piece of data with its size, its memory mode, and its pin in elements and in bytes.
class MemoryPane : public ValueForm {
    Q_OBJECT

public:
    explicit MemoryPane(Document& document, QWidget* parent = nullptr);

    void showOutline(const Outline& outline);
};

} // namespace kernlathe::ui
