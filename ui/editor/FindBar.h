#pragma once

#include <QWidget>

#include <functional>

class QLabel;
class QLineEdit;
class QToolButton;

namespace kernlathe::ui {

class SourceEditor;

/// Finds and replaces in the current editor. Escape closes it.
class FindBar : public QWidget {
    Q_OBJECT

public:
    /// `current` may give null.
    FindBar(std::function<SourceEditor*()> current, QWidget* parent);

    void open(bool toReplace);
    void findNext(bool forwards);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Sets the editor's target to the first match from `from` towards `to`.
    bool search(SourceEditor& editor, long from, long to) const;
    long replaceTarget(SourceEditor& editor) const;
    void findFrom(long position, bool forwards);
    void replaceOne();
    void replaceAll();

    std::function<SourceEditor*()> m_current;
    QLineEdit* m_wanted;
    QLineEdit* m_replacement;
    QToolButton* m_matchesCase;
    QToolButton* m_wholeWords;
    QLabel* m_outcome;
    QWidget* m_replacing;
};

} // namespace kernlathe::ui
