// What the editor shows beside its text: diagnostics, the debugger's values, and breakpoints.
#include "ui/editor/SourceEditor.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QApplication>
#include <QPainter>
#include <Qsci/qscistyle.h>

#include <set>

namespace kernlathe::ui {

void SourceEditor::showDiagnostics(const Diagnostics& diagnostics)
{
    // Every live run brings its diagnostics, and painting the text again takes longer than most kernels.
    std::vector<std::pair<Place, std::string>> own;
    for (const Diagnostic& each : diagnostics) {
        if (each.place.file == path())
            own.emplace_back(each.place, toString(each));
    }
    if (std::exchange(m_shown, own) == own)
        return;
    m_marked.clear();
    for (const int mark : {errorMark, warningMark}) {
        markerDeleteAll(mark);
        SendScintilla(SCI_SETINDICATORCURRENT, static_cast<unsigned long>(mark));
        SendScintilla(SCI_INDICATORCLEARRANGE, 0UL, static_cast<long>(length()));
    }
    for (const Diagnostic& each : diagnostics) {
        if (each.severity == Severity::Note || each.place.line == 0 || each.place.file != path())
            continue;
        long start = positionOf(each.place);
        const long end = std::max(SendScintilla(SCI_WORDENDPOSITION, static_cast<unsigned long>(start), 1L), start + 1);
        const int mark = each.severity == Severity::Error ? errorMark : warningMark;
        m_marked.emplace_back(markerAdd(lineAt(start), mark), each);
        // A missing token is reported at the end of its line, where there is nothing to underline.
        if (start == positionOf({"", each.place.line, INT_MAX}))
            start = std::max(start - 1, 0L);
        SendScintilla(SCI_SETINDICATORCURRENT, static_cast<unsigned long>(mark));
        SendScintilla(SCI_INDICATORFILLRANGE, static_cast<unsigned long>(start),
                      std::min(end, static_cast<long>(length())) - start);
    }
    annotateLongLines();
    viewport()->update();
}

void SourceEditor::annotateLongLines()
{
    constexpr int leastRoom = 170;
    static const std::array styleNumbers{QsciStyle().style(), QsciStyle().style()};
    const QPalette colours = QApplication::palette();
    const auto styleOf = [&](size_t which, const QColor& colour) {
        return QsciStyle(styleNumbers.at(which), "note", colour, colours.alternateBase().color(), QApplication::font());
    };
    const auto roomOn = [&](int line) {
        return viewport()->width() - SendScintilla(SCI_POINTXFROMPOSITION, 0UL, positionOf({"", line + 1, INT_MAX}));
    };
    clearAnnotations();
    for (const auto& [marker, diagnostic] : m_marked) {
        if (const int line = markerLine(marker); diagnostic.severity == Severity::Error && roomOn(line) < leastRoom)
            annotate(line, noteOn(line), styleOf(0, errorColour(colours)));
    }
    for (const auto& [line, text] : m_values) {
        const int wanted = QFontMetrics(QApplication::font()).horizontalAdvance(text) + 24;
        if (text.isEmpty() || roomOn(line) >= (line == m_currentLine ? wanted : std::min(wanted, leastRoom)))
            continue;
        const QString indent(2 * indentation(line) + 4, ' ');
        const QStringList parts = line == m_currentLine ? text.split("; ").mid(0, 8) : QStringList(text.left(200));
        annotate(line, indent + parts.join('\n' + indent), styleOf(1, colours.link().color()));
    }
}

QString SourceEditor::noteOn(int line) const
{
    if (const auto value = m_values.find(line); value != m_values.end() && !value->second.isEmpty())
        return value->second;
    const Diagnostics found = diagnosticsOn(line);
    return found.empty() ? QString()
                         : toQt(std::ranges::max(found, {}, &Diagnostic::severity).message).section('\n', 0, 0);
}

void SourceEditor::paintEvent(QPaintEvent* event)
{
    QsciScintilla::paintEvent(event);
    if (m_marked.empty() && m_values.empty())
        return;
    QPainter painter(viewport());
    QFont small = QApplication::font();
    small.setItalic(true);
    painter.setFont(small);
    std::set<int> lines;
    for (const auto& [marker, diagnostic] : m_marked)
        lines.insert(markerLine(marker));
    for (const auto& [line, text] : m_values) {
        if (!text.isEmpty())
            lines.insert(line);
    }
    for (const int line : lines) {
        const long end = positionOf({"", line + 1, INT_MAX});
        const auto x = static_cast<int>(SendScintilla(SCI_POINTXFROMPOSITION, 0UL, end)) + 12;
        const auto y = static_cast<int>(SendScintilla(SCI_POINTYFROMPOSITION, 0UL, end));
        QRect box(x, y, viewport()->width() - x - 2, textHeight(line));
        if (line < 0 || !box.intersects(event->rect()) ||
            SendScintilla(SCI_ANNOTATIONGETLINES, static_cast<unsigned long>(line)) > 0 ||
            SendScintilla(SCI_GETLINEVISIBLE, static_cast<unsigned long>(line)) == 0)
            continue;
        const QString note = painter.fontMetrics().elidedText(noteOn(line), Qt::ElideRight, box.width() - 8);
        box.setWidth(painter.fontMetrics().horizontalAdvance(note) + 8);
        const QPalette colours = QApplication::palette();
        QColor colour = hasErrors(diagnosticsOn(line)) ? errorColour(colours) : colourFor(colours, 0x8a6100, 0xe3b341);
        if (m_values.contains(line) && !m_values.at(line).isEmpty())
            colour = colours.link().color();
        painter.setPen(colour);
        colour.setAlpha(28);
        painter.fillRect(box, colour);
        painter.drawText(box, Qt::AlignCenter, note);
    }
}

Diagnostics SourceEditor::diagnosticsOn(int line) const
{
    Diagnostics found;
    for (const auto& [marker, diagnostic] : m_marked) {
        if (markerLine(marker) == line)
            found.push_back(diagnostic);
    }
    return found;
}

void SourceEditor::showValues(std::map<int, QString> values, std::optional<int> current)
{
    if (values == m_values && current == m_currentLine)
        return;
    m_values = std::move(values);
    m_currentLine = current;
    for (const int mark : {arrowMark, currentLineMark}) {
        markerDeleteAll(mark);
        if (current)
            markerAdd(*current, mark);
    }
    annotateLongLines();
    viewport()->update();
}

void SourceEditor::toggleBreakpoint(int line)
{
    if ((markersAtLine(line) & 1U << breakpointMark) != 0)
        markerDelete(line, breakpointMark);
    else
        markerAdd(line, breakpointMark);
}

std::vector<int> SourceEditor::breakpoints() const
{
    std::vector<int> found;
    for (int line = -1; (line = markerFindNext(line + 1, 1U << breakpointMark)) >= 0;)
        found.push_back(line);
    return found;
}

} // namespace kernlathe::ui
