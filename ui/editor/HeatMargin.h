#pragma once

#include "ui/editor/SourceEditor.h"
#include "ui/session/Session.h"

namespace kernlathe::ui {

/// Shows the session's heat beside each line of an editor: how often it ran, its bytes and its fit. The more often, the
/// warmer its colour. The editor owns it.
class HeatMargin : public QObject {
    Q_OBJECT

public:
    static constexpr int margin = 3;

    HeatMargin(SourceEditor& editor, const Session& session);

    /// The figures of that line in words. It counts from 0.
    QString tipOn(int line) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void show();

    SourceEditor& m_editor;
    const Session& m_session;
};

} // namespace kernlathe::ui
