#pragma once

#include "ui/panes/Pane.h"
#include "ui/widgets/TextPane.h"

namespace kernlathe::ui {

/// The driver's own log and the exact options. A click on an error leads to the user's line.
class BuildLogPane : public TextPane {
    Q_OBJECT

public:
    explicit BuildLogPane(const Workbench& workbench);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void showReport(const Report& report);

    Session& m_session;
    std::map<int, Place> m_places; ///< By block.
};

} // namespace kernlathe::ui
