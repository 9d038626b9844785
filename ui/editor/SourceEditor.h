#pragma once

#include "core/model/Error.h"

#include <Qsci/qsciscintilla.h>

namespace kernlathe::ui {

/// Edits one file as bytes, so that its line ends, its byte-order mark and text in other encodings are saved as they
/// came.
class SourceEditor : public QsciScintilla {
    Q_OBJECT

public:
    /// Throws an Error if the file cannot be read as text.
    explicit SourceEditor(const std::string& path, QWidget* parent = nullptr);

    const std::string& path() const { return m_path; }
    std::string contents() const;
    /// Replaces the file whole or not at all.
    void save();

    /// Underlines those that are in this file.
    void showDiagnostics(const Diagnostics& diagnostics);
    void jumpTo(const Place& place);

private:
    long positionOf(const Place& place) const;

    std::string m_path;
    std::string m_byteOrderMark;
};

} // namespace kernlathe::ui
