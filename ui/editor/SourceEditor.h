#pragma once

#include "ui/session/Editors.h"

#include <Qsci/qsciscintilla.h>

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
    /// The text of the line's worst diagnostic, which is shown at its end.
    QString noteOn(int line) const;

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
    void setColours();
    /// Puts an error under its line, where there is no room for it at the end.
    void annotateLongLines();
    void replaceAll(std::string_view bytes);
    void replaceRange(long start, long end, std::string_view text);
    long positionOf(const Place& place) const;

    /// The user typed while the file was being saved, so Scintilla's save point is not the file's text.
    bool m_isAheadOfFile = false;
    std::string m_byteOrderMark;
    OpenClLexer* m_lexer;
    std::optional<std::vector<std::pair<Place, std::string>>> m_shown; ///< Unset once the text has changed.
    std::vector<std::pair<int, Diagnostic>> m_marked; ///< By the handle of a marker, which moves with its line.
};

} // namespace kernlathe::ui
