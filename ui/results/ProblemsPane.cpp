#include "ui/results/ProblemsPane.h"

#include "ui/Text.h"

#include <QFileInfo>
#include <QHeaderView>
#include <QStyle>

namespace kernlathe::ui {

ProblemsPane::ProblemsPane(QWidget* parent) : QTreeWidget(parent)
{
    setAccessibleName(tr("Problems"));
    setColumnCount(2);
    setHeaderHidden(true);
    setRootIsDecorated(false);
    setWordWrap(true);
    header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    connect(this, &QTreeWidget::itemClicked, this, &ProblemsPane::choose);
    connect(this, &QTreeWidget::itemActivated, this, &ProblemsPane::choose);
}

void ProblemsPane::setDiagnostics(const Diagnostics& diagnostics)
{
    static constexpr std::array icons{QStyle::SP_MessageBoxInformation, QStyle::SP_MessageBoxWarning,
                                      QStyle::SP_MessageBoxCritical};
    m_diagnostics = diagnostics;
    clear();
    for (const Diagnostic& each : diagnostics) {
        QString place = QFileInfo(toQt(each.place.file)).fileName();
        if (each.place.line > 0)
            place += ":" + QString::number(each.place.line);
        auto* row = new QTreeWidgetItem(this, {place, toQt(each.message)});
        row->setIcon(0, style()->standardIcon(icons.at(static_cast<size_t>(each.severity))));
    }
}

void ProblemsPane::chooseNext()
{
    const int current = indexOfTopLevelItem(currentItem());
    for (int step = 1; step <= topLevelItemCount(); ++step) {
        const int index = (current + step) % topLevelItemCount();
        if (m_diagnostics.at(static_cast<size_t>(index)).place.line > 0) {
            setCurrentItem(topLevelItem(index));
            choose(currentItem());
            return;
        }
    }
}

void ProblemsPane::choose(QTreeWidgetItem* row)
{
    if (const Place place = m_diagnostics.at(static_cast<size_t>(indexOfTopLevelItem(row))).place; place.line > 0)
        Q_EMIT placeChosen(place);
}

} // namespace kernlathe::ui
