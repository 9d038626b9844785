#include "ui/editor/SourceEditor.h"

#include "core/formats/DataFile.h"
#include "core/model/Files.h"
#include "core/model/Number.h"
#include "core/model/Text.h"

#include <QFontDatabase>
#include <Qsci/qscilexercpp.h>

namespace kernlathe::ui {
namespace {

constexpr int errorIndicator = 8;
constexpr int warningIndicator = 9;

class OpenClLexer final : public QsciLexerCPP {
public:
    OpenClLexer(const QPalette& palette, QObject* parent) : QsciLexerCPP(parent)
    {
        const bool isDark = palette.base().color().lightness() < 128;
        const auto colour = [&](QRgb light, QRgb dark, std::initializer_list<int> styles) {
            for (const int style : styles)
                setColor(isDark ? dark : light, style);
        };
        setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        setDefaultPaper(palette.base().color());
        setPaper(palette.base().color());
        setColor(palette.text().color());
        colour(0x6a737d, 0x8b949e, {Comment, CommentLine, CommentDoc, CommentLineDoc});
        colour(0x0033b3, 0x6cb6ff, {Keyword});
        colour(0x7a1fa2, 0xd2a8ff, {KeywordSet2});
        colour(0x00796b, 0x56d4bc, {Number});
        colour(0xa31515, 0xffa657, {DoubleQuotedString, SingleQuotedString});
        colour(0x8a6100, 0xe3b341, {PreProcessor});
    }

    const char* keywords(int set) const override
    {
        static const std::string types = [] {
            std::string words =
                "void bool size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t image1d_t image1d_array_t "
                "image1d_buffer_t image2d_t image2d_array_t image3d_t";
            for (const Scalar scalar : numericScalars) {
                for (const char* lanes : {"", "2", "3", "4", "8", "16"})
                    words.append(" ").append(nameOf(scalar)).append(lanes);
            }
            return words;
        }();
        if (set == 2)
            return types.c_str();
        return set != 1
                   ? nullptr
                   : "break case const continue default do else enum extern false for goto if inline restrict return "
                     "signed sizeof static struct switch true typedef union unsigned volatile while __attribute__ "
                     "kernel __kernel global __global local __local constant __constant private __private "
                     "read_only __read_only write_only __write_only read_write __read_write";
    }

    // Scintilla knows none of the device's macros, so it would gray out the wrong branches.
    void refreshProperties() override
    {
        QsciLexerCPP::refreshProperties();
        Q_EMIT propertyChanged("lexer.cpp.track.preprocessor", "0");
    }
};

} // namespace

SourceEditor::SourceEditor(const std::string& path, QWidget* parent)
    : QsciScintilla(parent), m_path(canonicalPath(path))
{
    const std::string bytes = readSource(path);
    const std::string_view text = withoutByteOrderMark(bytes);
    m_byteOrderMark = bytes.substr(0, bytes.size() - text.size());

    setUtf8(true);
    // Dropped files are the window's to open.
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    setLexer(new OpenClLexer(palette(), this));
    setAccessibleName(tr("Source editor"));
    setEolMode(text.find("\r\n") == std::string_view::npos ? EolUnix : EolWindows);
    setAutoIndent(true);
    setIndentationsUseTabs(false);
    setTabWidth(4);
    setBraceMatching(SloppyBraceMatch);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setCaretForegroundColor(palette().text().color());
    setCaretLineVisible(true);
    setCaretLineBackgroundColor(palette().alternateBase().color());
    setMarginsFont(lexer()->font(0));
    setMarginsBackgroundColor(palette().window().color());
    setMarginsForegroundColor(palette().placeholderText().color());
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 4);
    const auto fitMargin = [this] { setMarginWidth(0, QString::number(std::max(lines(), 10) * 10)); };
    connect(this, &QsciScintilla::linesChanged, this, fitMargin);
    for (const auto& [indicator, colour] :
         {std::pair(errorIndicator, 0xe5484d), std::pair(warningIndicator, 0xd99a00)}) {
        indicatorDefine(SquigglePixmapIndicator, indicator);
        setIndicatorForegroundColor(QColor(static_cast<QRgb>(colour)), indicator);
    }

    SendScintilla(SCI_APPENDTEXT, text.size(), text.data());
    SendScintilla(SCI_EMPTYUNDOBUFFER);
    SendScintilla(SCI_SETSAVEPOINT);
    fitMargin();
}

std::string SourceEditor::contents() const
{
    const auto* text = static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER));
    return m_byteOrderMark + std::string(text, static_cast<size_t>(length()));
}

void SourceEditor::save()
{
    writeText(m_path, contents());
    SendScintilla(SCI_SETSAVEPOINT);
}

long SourceEditor::positionOf(const Place& place) const
{
    // Compilers count columns in bytes, as Scintilla's positions do.
    const auto line = static_cast<unsigned long>(std::clamp(place.line, 1, lines()) - 1);
    return std::min(SendScintilla(SCI_POSITIONFROMLINE, line) + std::max(place.column - 1, 0),
                    SendScintilla(SCI_GETLINEENDPOSITION, line));
}

void SourceEditor::showDiagnostics(const Diagnostics& diagnostics)
{
    for (const int indicator : {errorIndicator, warningIndicator}) {
        SendScintilla(SCI_SETINDICATORCURRENT, static_cast<unsigned long>(indicator));
        SendScintilla(SCI_INDICATORCLEARRANGE, 0UL, static_cast<long>(length()));
    }
    for (const Diagnostic& each : diagnostics) {
        if (each.severity == Severity::Note || each.place.line == 0 || canonicalPath(each.place.file) != m_path)
            continue;
        long start = positionOf(each.place);
        const long end = std::max(SendScintilla(SCI_WORDENDPOSITION, static_cast<unsigned long>(start), 1L), start + 1);
        // A missing token is reported at the end of its line, where there is nothing to underline.
        if (start == positionOf({"", each.place.line, INT_MAX}))
            start = std::max(start - 1, 0L);
        SendScintilla(SCI_SETINDICATORCURRENT,
                      static_cast<unsigned long>(each.severity == Severity::Error ? errorIndicator : warningIndicator));
        SendScintilla(SCI_INDICATORFILLRANGE, static_cast<unsigned long>(start),
                      std::min(end, static_cast<long>(length())) - start);
    }
}

void SourceEditor::jumpTo(const Place& place)
{
    SendScintilla(SCI_GOTOPOS, static_cast<unsigned long>(positionOf(place)));
    SendScintilla(SCI_VERTICALCENTRECARET);
    setFocus();
}

} // namespace kernlathe::ui
