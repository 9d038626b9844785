#pragma once

#include "core/base/Error.h"
#include "ui/session/OpenFile.h"

#include <Qsci/qsciscintilla.h>

namespace kernlathe::ui {

class OpenClLexer;

/// Edits one file as bytes, so that its line ends, its byte-order mark and text in other encodings are saved as they
/// came.
class SourceEditor : public QsciScintilla, public OpenFile {
    Q_OBJECT

public:
    /// Unsaved work from a backup.
    struct Restored {
        std::string text;
        std::optional<std::string> savedText; ///< See knownText().
    };

    /// With `restored`, the file is not read until catchUp(). Otherwise throws an Error if it cannot be read as text.
    explicit SourceEditor(const std::string& path, const std::optional<Restored>& restored = {},
                          QWidget* parent = nullptr);

    /// It is canonical.
    const std::string& path() const override { return m_path; }
    const std::string& openedAs() const { return m_openedAs; }
    std::string contents() const override;

    /// A link that it was opened by may lead elsewhere by now, or have been replaced by a file.
    void followLinks();

    /// Call it once contents() is written.
    void markSaved();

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
    bool isEdited() const override { return isModified(); }
    std::string read() const override;
    void take(const std::string& text) override;

private:
    void setColours();
    void replaceAll(std::string_view bytes);
    void replaceRange(long start, long end, std::string_view text);
    long positionOf(const Place& place) const;

    std::string m_openedAs;
    std::string m_path;
    std::string m_byteOrderMark;
    OpenClLexer* m_lexer;
    std::vector<std::pair<int, Diagnostic>> m_marked; ///< By the handle of a marker, which moves with its line.
};

} // namespace kernlathe::ui
