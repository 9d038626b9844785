#pragma once

#include "ui/session/Session.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace kernlathe::ui {

/// Lies over the preview, and says so when that is not the result of the project as it is: nothing has run yet, a run
/// is taking long or has failed, or the project has changed since.
class RunNotice : public QWidget {
    Q_OBJECT

public:
    /// It covers `views`, which becomes its parent.
    RunNotice(Session& session, QWidget& views);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    void place();

    Session& m_session;
    QWidget* m_card; ///< A sibling, since the veil and all its children let the mouse through.
    QLabel* m_text;
    QPushButton* m_button;
    QString m_work;
    QString m_failure;
    bool m_hasResults = false;
    bool m_offersCheck = false;
    bool m_isStale = false;
};

} // namespace kernlathe::ui
