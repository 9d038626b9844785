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
    struct Differing {
        std::string data;
        std::string device;
        uint64_t first = 0; ///< The first element that differs.
    };

    void start();
    void showMenu(QPoint position);
    /// Returns the status line.
    QString showResult(const CompareResult& comparison);
    /// Chooses the first difference, if there is one.
    void showRows(const CompareResult& comparison);

    Session& m_session;
    QTreeWidget* m_rows;
    std::map<int, Differing> m_differences; ///< By row.
};

} // namespace kernlathe::ui
