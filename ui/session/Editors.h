#pragma once

#include "core/base/Error.h"
#include "core/base/Files.h"
#include "ui/session/OpenFile.h"

#include <map>

namespace kernlathe::ui {

/// A source file that is open in an editor. Its path is canonical.
class OpenSource : public OpenFile {
public:
    struct Text {
        std::string openedAs; ///< As the project or the user names it, perhaps through a link.
        std::string path;
        std::string text;
        std::optional<std::string> savedText; ///< See knownText(). It differs from `text` in work from a backup.
    };

    const std::string& path() const override { return m_path; }
    const std::string& openedAs() const { return m_openedAs; }
    /// For when the link that it was opened by leads elsewhere, or has been replaced by a file.
    void setPath(std::string path) { m_path = std::move(path); }
    Reader reader() const override { return readSource; }

    /// The file now has that text. The editor may have moved on while it was written.
    virtual void markSaved(const std::string& text) = 0;

    virtual void jumpTo(const Place& place) = 0;
    virtual void apply(const Fix& fix) = 0;
    virtual void copySelection() = 0;
    /// Whether the text has that word at each of the places.
    virtual bool hasAt(const std::vector<Place>& places, const std::string& word) const = 0;
    /// As one step to undo. The last place comes first.
    virtual void replaceAt(const std::vector<Place>& places, const std::string& word,
                           const std::string& replacement) = 0;

protected:
    explicit OpenSource(const Text& file) : m_openedAs(file.openedAs), m_path(file.path) {}

private:
    std::string m_openedAs;
    std::string m_path;
};

/// The editors, as the session needs them. Only operations of the Disk may add or close one.
class Editors {
public:
    virtual ~Editors() = default;

    virtual std::vector<OpenSource*> all() const = 0;
    /// Null if there is none.
    virtual OpenSource* current() const = 0;
    virtual void select(OpenSource& source, bool takesFocus) = 0;

    /// The new editor becomes the current one.
    virtual OpenSource& add(const OpenSource::Text& file) = 0;
    /// Drops its unsaved changes.
    virtual void close(OpenSource& source) = 0;

    /// Null if that canonical path is not open.
    OpenSource* find(const std::string& path) const;
    std::vector<OpenFile*> unsavedFiles() const;
    /// The texts of those, by canonical path.
    std::map<std::string, std::string> unsaved() const;
};

} // namespace kernlathe::ui
