#pragma once

#include "ui/files/Saver.h"
#include "ui/widgets/Banner.h"

namespace kernlathe::ui {

/// Shown while an open file has been changed or deleted by another program, and could not simply be read again.
class ConflictBanner : public Banner {
    Q_OBJECT

public:
    ConflictBanner(Session& session, Saver& saver, QWidget* parent);
};

} // namespace kernlathe::ui
