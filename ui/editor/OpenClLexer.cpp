#include "ui/editor/OpenClLexer.h"

#include "core/base/Text.h"
#include "core/editor/BuiltIns.h"
#include "ui/widgets/Theme.h"

#include <QFontDatabase>

namespace kernlathe::ui {

void OpenClLexer::setColours(const QPalette& palette)
{
    const auto colour = [&](QRgb light, QRgb dark, std::initializer_list<int> styles) {
        for (const int style : styles)
            setColor(colourFor(palette, light, dark), style);
    };
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setDefaultPaper(palette.base().color());
    setPaper(palette.base().color());
    setColor(palette.text().color());
    colour(0x6a737d, 0x8b949e, {Comment, CommentLine, CommentDoc, CommentLineDoc, PreProcessorComment});
    colour(0x0033b3, 0x6cb6ff, {Keyword});
    colour(0x7a1fa2, 0xd2a8ff, {KeywordSet2});
    colour(0x00627a, 0x7ee0f0, {GlobalClass});
    colour(0x00796b, 0x56d4bc, {Number});
    colour(0xa31515, 0xffa657, {DoubleQuotedString, SingleQuotedString});
    colour(0x8a6100, 0xe3b341, {PreProcessor});
}

const char* OpenClLexer::keywords(int set) const
{
    static const std::string functions = joined(namesOf(builtInSymbols()), " ");
    static const std::string words(openClKeywords());
    switch (set) {
    case 1: return words.c_str();
    case 2: return openClTypeNames().c_str();
    case 4: return functions.c_str();
    default: return nullptr;
    }
}

void OpenClLexer::refreshProperties()
{
    QsciLexerCPP::refreshProperties();
    // Scintilla knows none of the device's macros, so it would gray out the wrong branches.
    Q_EMIT propertyChanged("lexer.cpp.track.preprocessor", "0");
    Q_EMIT propertyChanged("fold.compact", "0");
}

} // namespace kernlathe::ui
