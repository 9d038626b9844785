#pragma once

#include "core/tasks/compare/Comparison.h"

#include <QWidget>

class QTreeWidget;

namespace kernlathe::ui {

/// The last comparison: a row for each device, or for each of its outputs that differs.
class ComparisonView : public QWidget {
    Q_OBJECT

public:
    explicit ComparisonView(QWidget* parent = nullptr);

    /// Chooses the first difference, if there is one.
    void showResult(const CompareResult& comparison);

Q_SIGNALS:
    void differenceChosen(const std::string& name, const std::string& device);

private:
    QTreeWidget* m_rows;
    std::map<int, std::pair<std::string, std::string>> m_differences; ///< By row: the data and the device.
};

} // namespace kernlathe::ui
