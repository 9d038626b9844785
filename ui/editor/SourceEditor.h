#pragma once

#include "ui/session/Editors.h"

#include <Qsci/qsciscintilla.h>

#include <map>

namespace kernlathe::ui {

class OpenClLexer;

/// Edits one file as bytes, so that its line ends, its byte-order mark and text in other encodings are saved as they
/// came.
class SourceEditor : public QsciScintilla, public OpenSource {
    Q_OBJECT

public:
    explicit SourceEditor(const Text& file, QWidget* parent = nullptr);

    std::string contents() const override;
    void markSaved(const std::string& text) override;

    /// Underlines those that are in this file. Their paths must be canonical.
    void showDiagnostics(const Diagnostics& diagnostics);

    /// The underlined diagnostics that are now on that line, counted from 0.
    Diagnostics diagnosticsOn(int line) const;

    /// Dims those lines of this file, counted from 1, and no others.
    void dimLines(const std::vector<int>& lines);
    /// These two count lines from 0.
    bool isDimmed(int line) const;
    /// What is shown at the line's end: the debugger's values, or else its worst diagnostic.
    QString noteOn(int line) const;

    /// For the debugger. These count lines from 0.
    void showValues(std::map<int, QString> values, std::optional<int> current);
    std::optional<int> currentLine() const { return m_currentLine; }
    void toggleBreakpoint(int line);
    std::vector<int> breakpoints() const;

    /// Where the caret is.
    Place caret() const;
    bool hasAt(const std::vector<Place>& places, const std::string& word) const override;
    void replaceAt(const std::vector<Place>& places, const std::string& word, const std::string& replacement) override;
    void jumpTo(const Place& place) override;
    void apply(const Fix& fix) override;
    void copySelection() override { copy(); }
    void toggleComment();

    /// A position counts bytes, as in Scintilla.
    long position() const { return SendScintilla(SCI_GETCURRENTPOS); }
    int lineAt(long position) const;
    std::string_view textBefore(long position) const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    bool isEdited() const override { return isModified() || m_isAheadOfFile; }
    void take(const std::string& text) override;

private:
    // The first two are the numbers of both an indicator (the underline) and a marker (the dot in the margin).
    static constexpr int errorMark = 8;
    static constexpr int warningMark = 9;
    static constexpr int inactiveMark = 10; // Only an indicator. The rest are only markers.
    static constexpr int breakpointMark = 11;
    static constexpr int arrowMark = 12;
    static constexpr int currentLineMark = 13;

    void setColours();
    /// Puts an error or values under their line, where there is no room for them at its end.
    void annotateLongLines();
    void replaceAll(std::string_view bytes);
    void replaceRange(long start, long end, std::string_view text);
    long positionOf(const Place& place) const;

    /// The user typed while the file was being saved, so Scintilla's save point is not the file's text.
    bool m_isAheadOfFile = false;
    std::string m_byteOrderMark;
    OpenClLexer* m_lexer;
    std::map<int, QString> m_values;
    std::optional<int> m_currentLine;
    std::optional<std::vector<std::pair<Place, std::string>>> m_shown; ///< Unset once the text has changed.
    std::vector<std::pair<int, Diagnostic>> m_marked; ///< By the handle of a marker, which moves with its line.
};

} // namespace kernlathe::ui
