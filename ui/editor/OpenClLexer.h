#pragma once

#include <Qsci/qscilexercpp.h>

namespace kernlathe::ui {

class OpenClLexer final : public QsciLexerCPP {
public:
    using QsciLexerCPP::QsciLexerCPP;

    void setColours(const QPalette& palette);

    const char* keywords(int set) const override;
    void refreshProperties() override;
};

} // namespace kernlathe::ui
