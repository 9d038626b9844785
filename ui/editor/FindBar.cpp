#include "ui/editor/FindBar.h"

#include "ui/editor/SourceEditor.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QKeyEvent>
#include <QLineEdit>

namespace kernlathe::ui {

FindBar::FindBar(std::function<SourceEditor*()> current, QWidget* parent)
    : QWidget(parent), m_current(std::move(current)), m_wanted(new QLineEdit(this)), m_replacement(new QLineEdit(this)),
      m_matchesCase(toolButton(this, "findCase", tr("Case"), {})),
      m_wholeWords(toolButton(this, "findWords", tr("Words"), {})), m_outcome(plainLabel(this, "findOutcome")),
      m_replacing(
          sideBySide(this, {m_replacement, toolButton(this, "replaceOne", tr("Replace"), [this] { replaceOne(); }),
                            toolButton(this, "replaceAll", tr("Replace All"), [this] { replaceAll(); })}))
{
    for (const auto& [field, name, title] :
         {std::tuple(m_wanted, "findText", tr("Find")), std::tuple(m_replacement, "replaceText", tr("Replace with"))}) {
        field->setObjectName(name);
        field->setAccessibleName(title);
        field->setPlaceholderText(title);
    }
    m_outcome->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 2, 2, 2);
    layout->setSpacing(2);
    layout->addWidget(sideBySide(this, {m_wanted, m_outcome, m_matchesCase, m_wholeWords,
                                        toolButton(
                                            this, "findUp", tr("Find previous"), [this] { findNext(false); }, "up"),
                                        toolButton(
                                            this, "findDown", tr("Find next"), [this] { findNext(true); }, "down"),
                                        toolButton(this, "findClose", tr("Close"), [this] { hide(); }, "remove")}));
    layout->addWidget(m_replacing);
    setTabOrder(m_wanted, m_replacement);
    const auto findAnew = [this] {
        if (const SourceEditor* editor = m_current())
            findFrom(editor->SendScintilla(SourceEditor::SCI_GETSELECTIONSTART), true);
    };
    for (QToolButton* option : {m_matchesCase, m_wholeWords}) {
        option->setCheckable(true);
        connect(option, &QToolButton::toggled, this, findAnew);
    }
    connect(m_wanted, &QLineEdit::textEdited, this, findAnew);
    connect(m_wanted, &QLineEdit::returnPressed, this, [this] { findNext(true); });
    connect(m_replacement, &QLineEdit::returnPressed, this, &FindBar::replaceOne);
    hide();
}

void FindBar::open(bool toReplace)
{
    if (const SourceEditor* editor = m_current();
        editor && editor->hasSelectedText() && !editor->selectedText().contains('\n'))
        m_wanted->setText(editor->selectedText());
    m_replacing->setVisible(toReplace);
    m_outcome->clear();
    show();
    m_wanted->selectAll();
    m_wanted->setFocus();
}

void FindBar::keyPressEvent(QKeyEvent* event)
{
    if (event->key() != Qt::Key_Escape) {
        QWidget::keyPressEvent(event);
        return;
    }
    hide();
    if (SourceEditor* editor = m_current())
        editor->setFocus();
}

bool FindBar::search(SourceEditor& editor, long from, long to) const
{
    const QByteArray wanted = m_wanted->text().toUtf8();
    const unsigned long flags = (m_matchesCase->isChecked() ? SourceEditor::SCFIND_MATCHCASE : 0) |
                                (m_wholeWords->isChecked() ? SourceEditor::SCFIND_WHOLEWORD : 0);
    editor.SendScintilla(SourceEditor::SCI_SETSEARCHFLAGS, flags);
    editor.SendScintilla(SourceEditor::SCI_SETTARGETRANGE, static_cast<unsigned long>(from), to);
    return !wanted.isEmpty() && editor.SendScintilla(SourceEditor::SCI_SEARCHINTARGET,
                                                     static_cast<uintptr_t>(wanted.size()), wanted.constData()) >= 0;
}

long FindBar::replaceTarget(SourceEditor& editor) const
{
    const QByteArray text = m_replacement->text().toUtf8();
    editor.SendScintilla(SourceEditor::SCI_REPLACETARGET, static_cast<uintptr_t>(text.size()), text.constData());
    return editor.SendScintilla(SourceEditor::SCI_GETTARGETEND);
}

void FindBar::findFrom(long position, bool forwards)
{
    SourceEditor& editor = *m_current();
    const long end = forwards ? editor.length() : 0;
    const bool isFound = search(editor, position, end) || search(editor, editor.length() - end, end);
    m_outcome->setText(isFound || m_wanted->text().isEmpty() ? QString() : tr("Not found"));
    if (!isFound)
        return;
    const long start = editor.SendScintilla(SourceEditor::SCI_GETTARGETSTART);
    editor.ensureLineVisible(editor.lineAt(start));
    editor.SendScintilla(SourceEditor::SCI_SETSEL, static_cast<unsigned long>(start),
                         editor.SendScintilla(SourceEditor::SCI_GETTARGETEND));
}

void FindBar::findNext(bool forwards)
{
    if (const SourceEditor* editor = m_current())
        findFrom(
            editor->SendScintilla(forwards ? SourceEditor::SCI_GETSELECTIONEND : SourceEditor::SCI_GETSELECTIONSTART),
            forwards);
}

void FindBar::replaceOne()
{
    SourceEditor* editor = m_current();
    if (editor && search(*editor, editor->SendScintilla(SourceEditor::SCI_GETSELECTIONSTART),
                         editor->SendScintilla(SourceEditor::SCI_GETSELECTIONEND)))
        findFrom(replaceTarget(*editor), true);
    else
        findNext(true);
}

void FindBar::replaceAll()
{
    SourceEditor* editor = m_current();
    if (!editor)
        return;
    int count = 0;
    editor->beginUndoAction();
    for (long from = 0; search(*editor, from, editor->length()); ++count)
        from = replaceTarget(*editor);
    editor->endUndoAction();
    m_outcome->setText(tr("%1 replaced").arg(count));
}

} // namespace kernlathe::ui
