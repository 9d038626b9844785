#pragma once

#include "core/model/Report.h"

#include <QTreeWidget>

namespace kernlathe::ui {

/// The times and the traffic of the last runs, the newest first.
class TimingPane : public QTreeWidget {
    Q_OBJECT

public:
    explicit TimingPane(QWidget* parent = nullptr);

    void addRun(const Report& report);

private:
    int m_runs = 0;
};

} // namespace kernlathe::ui
