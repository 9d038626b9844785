#pragma once

#include "core/tasks/capture/Capture.h"

#include <QWidget>

class QTreeView;
class QTreeWidget;

namespace kernlathe::ui {

class Timeline;

/// The launches of a captured program, their totals and their timeline.
class CaptureListing : public QWidget {
    Q_OBJECT

public:
    explicit CaptureListing(QWidget* parent);

    /// A launch keeps the project that an earlier run of the same launches gave it.
    void showResult(const CaptureResult& result);
    void clear();

    std::vector<spool::LaunchRange> selectedLaunches() const;
    /// Empty unless one project holds just the selected launches.
    std::string selectedProject() const;

Q_SIGNALS:
    void selectionChanged();
    void activated();

private:
    class Rows;

    Rows* m_rows;
    QTreeView* m_launches;
    QTreeWidget* m_totals;
    Timeline* m_timeline;
};

} // namespace kernlathe::ui
