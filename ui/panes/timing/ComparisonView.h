#pragma once

#include "core/tasks/compare/Comparison.h"
#include "ui/panes/Pane.h"

#include <QWidget>

class QTreeWidget;

namespace kernlathe::ui {

/// The last comparison: a row for each device, or for each of its outputs that differs.
class ComparisonView : public QWidget {
    Q_OBJECT

public:
    explicit ComparisonView(const Workbench& workbench);

Q_SIGNALS:
    void wanted();

private:
    void start();
    /// Returns the status line.
    QString showResult(const CompareResult& comparison);
    /// Chooses the first difference, if there is one.
    void showRows(const CompareResult& comparison);

    Session& m_session;
    QTreeWidget* m_rows;
    std::map<int, std::pair<std::string, std::string>> m_differences; ///< By row: the data and the device.
};

} // namespace kernlathe::ui
