#include "ui/editor/Assistant.h"

#include "core/base/Text.h"
#include "ui/editor/SourceEditor.h"
#include "ui/widgets/Text.h"

#include <QHelpEvent>
#include <QRegularExpression>
#include <QToolTip>
#include <Qsci/qscilexercpp.h>

namespace kernlathe::ui {
namespace {

using Sci = QsciScintillaBase;

size_t lengthOfLastWord(std::string_view text)
{
    return static_cast<size_t>(std::find_if_not(text.rbegin(), text.rend(), isWordCharacter) - text.rbegin());
}

} // namespace

Assistant::Assistant(SourceEditor& editor, const std::vector<Symbol>& symbols)
    : QObject(&editor), m_editor(editor), m_symbols(symbols)
{
    // Later than the editor's own slot, which closes any list and call tip that it did not open.
    connect(&editor, &Sci::SCN_CHARADDED, this, &Assistant::typed);
    editor.setCallTipsStyle(QsciScintilla::CallTipsNone);
    editor.viewport()->installEventFilter(this);
    editor.SendScintilla(Sci::SCI_AUTOCSETMAXHEIGHT, 9UL);
}

Cursor Assistant::cursorAt(long position) const
{
    constexpr size_t enough = 2000;
    const std::string_view before = m_editor.textBefore(position);
    return {m_editor.path(), m_editor.lineAt(position) + 1,
            before.substr(before.size() - std::min(before.size(), enough))};
}

Cursor Assistant::wordAt(long position) const
{
    return cursorAt(m_editor.SendScintilla(Sci::SCI_WORDENDPOSITION, static_cast<unsigned long>(position), 1L));
}

void Assistant::typed(int character)
{
    constexpr size_t shortestStart = 3;
    if (character == '\n' || character == '\r')
        unindentAfterWholeStatement();
    const long position = m_editor.position();
    m_editor.SendScintilla(Sci::SCI_COLOURISE,
                           static_cast<unsigned long>(m_editor.positionFromLineIndex(m_editor.lineAt(position), 0)),
                           position);
    switch (m_editor.SendScintilla(Sci::SCI_GETSTYLEAT, static_cast<unsigned long>(position - 1))) {
    case QsciLexerCPP::Comment:
    case QsciLexerCPP::CommentDoc:
    case QsciLexerCPP::CommentLine:
    case QsciLexerCPP::CommentLineDoc:
    case QsciLexerCPP::DoubleQuotedString:
    case QsciLexerCPP::UnclosedString:
    case QsciLexerCPP::Number: return;
    default: break;
    }
    const std::string_view before = cursorAt(position).before;
    const size_t length = lengthOfLastWord(before);
    const std::string_view lead = before.substr(0, before.size() - length);
    if (lead.ends_with('.') || lead.ends_with("->") || length >= shortestStart)
        complete();
    else if (std::string_view("(,) ").find(static_cast<char>(character)) != npos)
        showCallTip();
}

void Assistant::unindentAfterWholeStatement()
{
    // QScintilla indents after every `if`, even if the statement that it governs is on the same line.
    static const QRegularExpression whole(R"(^\s*(if|for|while|else)\b.*;\s*(//.*)?\s*$)");
    const int line = m_editor.lineAt(m_editor.position());
    if (line == 0 || !whole.match(m_editor.text(line - 1)).hasMatch() ||
        m_editor.indentation(line) <= m_editor.indentation(line - 1))
        return;
    m_editor.setIndentation(line, m_editor.indentation(line - 1));
    m_editor.SendScintilla(Sci::SCI_GOTOPOS, static_cast<unsigned long>(m_editor.SendScintilla(
                                                 Sci::SCI_GETLINEINDENTPOSITION, static_cast<unsigned long>(line))));
}

void Assistant::complete()
{
    const Cursor cursor = cursorAt(m_editor.position());
    const size_t length = lengthOfLastWord(cursor.before);
    const std::vector<std::string> names = completionsAt(cursor, m_symbols);
    // A word that is whole needs no list, which would take the next Enter for itself.
    if (names.empty() || names[0].size() == length) {
        m_editor.cancelList();
        return;
    }
    m_editor.SendScintilla(Sci::SCI_AUTOCSETSEPARATOR, static_cast<unsigned long>(' '));
    m_editor.SendScintilla(Sci::SCI_AUTOCSHOW, length, joined(names, " ").c_str());
}

void Assistant::showCallTip()
{
    const std::optional<CallTip> tip = callTipAt(cursorAt(m_editor.position()), m_symbols);
    m_editor.SendScintilla(Sci::SCI_CALLTIPCANCEL);
    if (!tip)
        return;
    m_editor.SendScintilla(Sci::SCI_CALLTIPSHOW, static_cast<uintptr_t>(m_editor.position()), tip->signature.c_str());
    m_editor.SendScintilla(Sci::SCI_CALLTIPSETHLT, tip->start, static_cast<long>(tip->end));
}

std::optional<Place> Assistant::definition() const
{
    const Cursor cursor = wordAt(m_editor.position());
    for (const Symbol& symbol : m_symbols) {
        if (symbol.kind == Symbol::Kind::Include && symbol.place.file == cursor.file &&
            symbol.place.line == cursor.line)
            return Place{symbol.name, 1};
    }
    const Symbol* symbol = symbolAt(cursor, m_symbols);
    return symbol && symbol->place.line != 0 ? std::optional(symbol->place) : std::nullopt;
}

QString Assistant::tipAt(QPoint point) const
{
    const auto x = static_cast<unsigned long>(point.x());
    const long under = m_editor.SendScintilla(Sci::SCI_POSITIONFROMPOINTCLOSE, x, static_cast<long>(point.y()));
    const long near = m_editor.SendScintilla(Sci::SCI_POSITIONFROMPOINT, x, static_cast<long>(point.y()));
    QStringList lines;
    for (const Diagnostic& each : m_editor.diagnosticsOn(m_editor.lineAt(near)))
        lines << toQt(each.message) + (each.fixes.empty() ? QString() : tr(" (Alt+Enter fixes it)"));
    if (const Symbol* symbol = under >= 0 && lines.isEmpty() ? symbolAt(wordAt(under), m_symbols) : nullptr)
        lines << toQt(symbol->detail);
    return lines.join('\n');
}

bool Assistant::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainTip(tipAt(help->pos())), &m_editor);
        return true;
    }
    if (event->type() == QEvent::MouseButtonRelease &&
        static_cast<QMouseEvent*>(event)->modifiers() == Qt::ControlModifier)
        QMetaObject::invokeMethod(this, &Assistant::linkClicked, Qt::QueuedConnection);
    return false;
}

} // namespace kernlathe::ui
