#pragma once

#include "core/base/Error.h"

#include <QTreeWidget>

namespace kernlathe::ui {

class ProblemsPane : public QTreeWidget {
    Q_OBJECT

public:
    explicit ProblemsPane(QWidget* parent = nullptr);

    void setDiagnostics(const Diagnostics& diagnostics);
    const Diagnostics& diagnostics() const { return m_diagnostics; }

    /// Chooses the next problem that has a line, starting over after the last.
    void chooseNext();

Q_SIGNALS:
    void placeChosen(const kernlathe::Place& place);
    void fixChosen(const kernlathe::Fix& fix);

private:
    void choose(QTreeWidgetItem* row);

    Diagnostics m_diagnostics;
};

} // namespace kernlathe::ui
