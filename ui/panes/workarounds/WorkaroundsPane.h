#pragma once

#include "ui/panes/Pane.h"

#include <QSplitter>

class QComboBox;
class QTreeWidget;
class QTreeWidgetItem;

namespace kernlathe::ui {

class TextPane;

/// Each workaround with its switch, whether it changed the last run and why, and what became of the source.
class WorkaroundsPane : public QSplitter {
    Q_OBJECT

public:
    explicit WorkaroundsPane(const Workbench& workbench);

private:
    void probe(Scheduler& scheduler);
    void showDiagnosis(const Diagnosis& diagnosis);
    void showReport(const Report& report);
    void refresh();

    Document& m_document;
    Decisions m_decisions;
    std::vector<WorkaroundUse> m_used;
    std::shared_ptr<const std::string> m_source;
    QTreeWidget* m_list;
    TextPane* m_diff;
    std::map<Workaround, std::pair<QTreeWidgetItem*, QComboBox*>> m_rows;
    Background m_background{*this};
};

} // namespace kernlathe::ui
