#pragma once

#include "core/model/Error.h"

#include <Qsci/qsciscintilla.h>

namespace kernlathe::ui {

class OpenClLexer;

/// Edits one file as bytes, so that its line ends, its byte-order mark and text in other encodings are saved as they
/// came.
class SourceEditor : public QsciScintilla {
    Q_OBJECT

public:
    /// With `unsaved`, that is the text, whether or not the file is there. Throws an Error if it cannot be read as
    /// text.
    explicit SourceEditor(const std::string& path, const std::optional<std::string>& unsaved = {},
                          QWidget* parent = nullptr);

    const std::string& path() const { return m_path; }
    std::string contents() const;

    /// Replaces the file whole or not at all.
    void save();

    /// Whether the file is no longer as it was read or saved. One that is gone is not.
    bool isChangedOnDisk() const;

    /// Takes the file's text, which can be undone. Throws as the constructor does.
    void reload();

    /// Underlines those that are in this file.
    void showDiagnostics(const Diagnostics& diagnostics);

    /// Those that were shown, on that line of the text as it now is, from 0.
    Diagnostics diagnosticsOn(int line) const;

    void jumpTo(const Place& place);
    void apply(const Fix& fix);
    void toggleComment();

    /// A position counts bytes, as in Scintilla.
    long position() const { return SendScintilla(SCI_GETCURRENTPOS); }
    int lineAt(long position) const;
    std::string_view textBefore(long position) const;

protected:
    bool event(QEvent* event) override;

private:
    void setColours();
    void replaceAll(std::string_view bytes);
    void replace(long start, long end, std::string_view text);
    long positionOf(const Place& place) const;

    std::string m_path;
    std::string m_byteOrderMark;
    std::string m_onDisk;
    OpenClLexer* m_lexer;
    std::vector<std::pair<int, Diagnostic>> m_marked; ///< By the handle of a marker, which moves with its line.
};

} // namespace kernlathe::ui
