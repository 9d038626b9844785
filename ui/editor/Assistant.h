#pragma once

#include "core/editor/Completion.h"

#include <QObject>

namespace kernlathe::ui {

class SourceEditor;

/// Gives one editor its completion, call tips, tool tips and links. The editor owns it.
class Assistant : public QObject {
    Q_OBJECT

public:
    /// `symbols` outlives it.
    Assistant(SourceEditor& editor, const std::vector<Symbol>& symbols);

    void complete();

    /// Where the name or the #include at the caret leads.
    std::optional<Place> definition() const;

Q_SIGNALS:
    void linkClicked();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    Cursor cursorAt(long position) const;
    Cursor wordAt(long position) const;
    void typed(int character);
    void unindentAfterWholeStatement();
    void showCallTip();
    QString tipAt(QPoint point) const;

    SourceEditor& m_editor;
    const std::vector<Symbol>& m_symbols;
};

} // namespace kernlathe::ui
