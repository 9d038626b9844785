#include "ui/editor/SourceEditor.h"

#include "core/base/Text.h"
#include "ui/editor/OpenClLexer.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QApplication>
#include <Qsci/qscicommand.h>
#include <Qsci/qscicommandset.h>

namespace kernlathe::ui {

SourceEditor::SourceEditor(const Text& file, QWidget* parent)
    : QsciScintilla(parent), OpenSource(file), m_lexer(new OpenClLexer(this))
{
    rememberText(file.savedText);
    setUtf8(true);
    // Dropped files go to the window, which opens them.
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    setLexer(m_lexer);
    setAccessibleName(tr("Source editor"));
    setAutoIndent(true);
    setIndentationsUseTabs(false);
    setBackspaceUnindents(true);
    setTabWidth(4);
    setBraceMatching(SloppyBraceMatch);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setCaretLineVisible(true);
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 14);
    setMarginSensitivity(1, true);
    connect(this, &QsciScintilla::marginClicked, this, [this](int margin, int line) {
        if (margin == 1)
            toggleBreakpoint(line);
    });
    setFolding(PlainFoldStyle);
    setMarginWidth(2, 12);
    // The window's commands use these keys.
    for (const Qt::Key key : {Qt::Key_Slash, Qt::Key_Plus, Qt::Key_Minus, Qt::Key_T, Qt::Key_L, Qt::Key_BracketLeft}) {
        if (QsciCommand* command = standardCommands()->boundTo(QKeyCombination(Qt::ControlModifier, key).toCombined()))
            command->setKey(0);
    }
    for (const auto& [mark, colour] : {std::pair(errorMark, 0xe5484d), std::pair(warningMark, 0xd99a00)}) {
        indicatorDefine(SquigglePixmapIndicator, mark);
        setIndicatorForegroundColor(QColor(static_cast<QRgb>(colour)), mark);
        markerDefine(Circle, mark);
        setMarkerBackgroundColor(QColor(static_cast<QRgb>(colour)), mark);
        setMarkerForegroundColor(QColor(static_cast<QRgb>(colour)), mark);
    }
    for (const auto& [symbol, mark, colour] :
         {std::tuple(Rectangle, breakpointMark, 0xa040c8), std::tuple(RightArrow, arrowMark, 0xf0b400)}) {
        markerDefine(symbol, mark);
        setMarkerBackgroundColor(QColor(static_cast<QRgb>(colour)), mark);
        setMarkerForegroundColor(QColor(static_cast<QRgb>(colour)).darker(130), mark);
    }
    markerDefine(Background, currentLineMark);
    setMarkerBackgroundColor(QColor(255, 196, 0, 56), currentLineMark);
    indicatorDefine(TextColorIndicator, inactiveMark);
    setWrapIndentMode(WrapIndentIndented);
    setColours();
    const auto fitMargin = [this] { setMarginWidth(0, QString::number(std::max(lines(), 10) * 10)); };
    connect(this, &QsciScintilla::linesChanged, this, fitMargin);
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, fitMargin);
    connect(this, &QsciScintilla::textChanged, this, [this] { m_shown.reset(); });
    replaceAll(file.savedText.value_or(file.text));
    SendScintilla(SCI_EMPTYUNDOBUFFER);
    SendScintilla(SCI_SETSAVEPOINT);
    if (file.text != contents())
        replaceAll(file.text);
    fitMargin();
}

void SourceEditor::setColours()
{
    const QPalette colours = QApplication::palette();
    m_lexer->setColours(colours);
    setIndicatorForegroundColor(colourFor(colours, 0xb0b4ba, 0x5c6068), inactiveMark);
    setCaretForegroundColor(colours.text().color());
    setCaretLineBackgroundColor(colours.alternateBase().color());
    setSelectionBackgroundColor(colourFor(colours, 0xb8d4f8, 0x264f78));
    resetSelectionForegroundColor();
    setMarginsFont(m_lexer->font(0));
    setMarginsBackgroundColor(colours.base().color());
    setMarginsForegroundColor(colours.placeholderText().color());
    setFoldMarginColors(colours.base().color(), colours.base().color());
    for (const int marker : {SC_MARKNUM_FOLDER, SC_MARKNUM_FOLDEROPEN}) {
        SendScintilla(SCI_MARKERSETFORE, static_cast<unsigned long>(marker), colours.base().color());
        SendScintilla(SCI_MARKERSETBACK, static_cast<unsigned long>(marker), colours.placeholderText().color());
    }
    setMatchedBraceBackgroundColor(colourFor(colours, 0xcdeccd, 0x35553a));
    setMatchedBraceForegroundColor(colours.text().color());
    setUnmatchedBraceBackgroundColor(colours.base().color());
    setUnmatchedBraceForegroundColor(errorColour(colours));
    setCallTipsBackgroundColor(colours.window().color());
    setCallTipsForegroundColor(colours.text().color());
    setCallTipsHighlightColor(colours.link().color());
}

bool SourceEditor::event(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        setColours();
    return QsciScintilla::event(event);
}

void SourceEditor::replaceRange(long start, long end, std::string_view text)
{
    SendScintilla(SCI_SETTARGETRANGE, static_cast<unsigned long>(start), end);
    SendScintilla(SCI_REPLACETARGET, text.size(), std::string(text).c_str());
}

void SourceEditor::replaceAll(std::string_view bytes)
{
    const std::string_view text = withoutByteOrderMark(bytes);
    m_byteOrderMark = bytes.substr(0, bytes.size() - text.size());
    if (const size_t end = text.find_first_of("\r\n"); end != npos && text[end] == '\r')
        setEolMode(text.substr(end, 2) == "\r\n" ? EolWindows : EolMac);
    else
        setEolMode(EolUnix);
    const long caret = position();
    const int top = firstVisibleLine();
    replaceRange(0, length(), text);
    SendScintilla(SCI_GOTOPOS, static_cast<unsigned long>(caret));
    setFirstVisibleLine(top);
}

std::string_view SourceEditor::textBefore(long position) const
{
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)), static_cast<size_t>(position)};
}

std::string SourceEditor::contents() const
{
    return m_byteOrderMark + std::string(textBefore(length()));
}

void SourceEditor::markSaved(const std::string& text)
{
    rememberText(text);
    m_isAheadOfFile = text != contents();
    if (!m_isAheadOfFile)
        SendScintilla(SCI_SETSAVEPOINT);
}

void SourceEditor::take(const std::string& text)
{
    if (text != contents())
        replaceAll(text);
    m_isAheadOfFile = false;
    SendScintilla(SCI_SETSAVEPOINT);
}

int SourceEditor::lineAt(long position) const
{
    return static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, static_cast<unsigned long>(position)));
}

long SourceEditor::positionOf(const Place& place) const
{
    // Compilers count columns in bytes, as Scintilla's positions do.
    const auto line = static_cast<unsigned long>(std::clamp(place.line, 1, lines()) - 1);
    return std::min(SendScintilla(SCI_POSITIONFROMLINE, line) + std::max(place.column - 1, 0),
                    SendScintilla(SCI_GETLINEENDPOSITION, line));
}

void SourceEditor::dimLines(const std::vector<int>& lines)
{
    SendScintilla(SCI_SETINDICATORCURRENT, static_cast<unsigned long>(inactiveMark));
    SendScintilla(SCI_INDICATORCLEARRANGE, 0UL, static_cast<long>(length()));
    for (const int line : lines) {
        const long start = positionOf({"", line});
        SendScintilla(SCI_INDICATORFILLRANGE, static_cast<unsigned long>(start),
                      positionOf({"", line, INT_MAX}) - start);
    }
}

bool SourceEditor::isDimmed(int line) const
{
    return SendScintilla(SCI_INDICATORVALUEAT, static_cast<unsigned long>(inactiveMark), positionOf({"", line + 1})) !=
           0;
}

Place SourceEditor::caret() const
{
    const int line = lineAt(position()) + 1;
    return {path(), line, static_cast<int>(position() - positionOf({"", line})) + 1};
}

bool SourceEditor::hasAt(const std::vector<Place>& places, const std::string& word) const
{
    const std::string_view text = textBefore(length());
    return std::ranges::all_of(places, [&](const Place& place) {
        return text.substr(static_cast<size_t>(positionOf(place))).starts_with(word);
    });
}

void SourceEditor::replaceAt(const std::vector<Place>& places, const std::string& word, const std::string& replacement)
{
    beginUndoAction();
    for (const Place& place : places)
        replaceRange(positionOf(place), positionOf(place) + std::ssize(word), replacement);
    endUndoAction();
}

void SourceEditor::jumpTo(const Place& place)
{
    ensureLineVisible(lineAt(positionOf(place)));
    SendScintilla(SCI_GOTOPOS, static_cast<unsigned long>(positionOf(place)));
    SendScintilla(SCI_VERTICALCENTRECARET);
    setFocus();
}

void SourceEditor::apply(const Fix& fix)
{
    const long start = positionOf(fix.place);
    replaceRange(start, std::min(start + fix.length, positionOf({"", fix.place.line, INT_MAX})), fix.text);
    jumpTo(fix.place);
}

void SourceEditor::toggleComment()
{
    const long from = SendScintilla(SCI_GETSELECTIONSTART);
    const int first = lineAt(from);
    const int last = lineAt(std::max(from, SendScintilla(SCI_GETSELECTIONEND) - 1));
    // Each line that is not blank, with where its text starts.
    std::vector<std::pair<long, std::string>> starts;
    long leastIndent = LONG_MAX;
    for (int line = last; line >= first; --line) {
        const long start = positionOf({"", line + 1});
        const std::string text(textBefore(positionOf({"", line + 1, INT_MAX})).substr(static_cast<size_t>(start)));
        if (const size_t indent = text.find_first_not_of(" \t"); indent != npos) {
            starts.emplace_back(start, text);
            leastIndent = std::min(leastIndent, static_cast<long>(indent));
        }
    }
    const bool areComments =
        std::ranges::all_of(starts, [](const auto& each) { return trimmed(each.second).starts_with("//"); });
    beginUndoAction();
    for (const auto& [start, text] : starts) {
        const long at = start + (areComments ? static_cast<long>(text.find("//")) : leastIndent);
        const long slashes = trimmed(text).starts_with("// ") ? 3 : 2;
        replaceRange(at, at + (areComments ? slashes : 0), areComments ? "" : "// ");
    }
    endUndoAction();
}

} // namespace kernlathe::ui
